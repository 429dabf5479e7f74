"""Weave Net, and the fork that continues it."""

from __future__ import annotations

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.model import net
from kubectl_cnifix.model.workload import Workload


class Weave(Install):
    name = "weave-net"
    title = "Weave Net"
    agent_names = ("weave",)
    agent_image = "weave-kube"
    api_clients = ("weave", "weave-npc")
    plugin_types = ("weave-net",)
    ports = "6783/tcp and 6783-6784/udp"
    safe_env = ("IPALLOC_RANGE",)

    @property
    def pools(self) -> tuple[net.Network, ...]:
        return net.networks(self.env("IPALLOC_RANGE") or "10.32.0.0/12")


class WeaveFork(Weave):
    name = "weave-net-rajch-fork"

    @classmethod
    def is_agent(cls, workload: Workload) -> bool:
        return super().is_agent(workload) and any(
            "rajchaudhuri" in each.get("image", "") for each in workload.containers.values()
        )
