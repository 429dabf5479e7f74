"""Antrea."""

from __future__ import annotations

from types import MappingProxyType

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.model.intents import Intent, SetApiAddress
from kubectl_cnifix.model.objects import Obj
from kubectl_cnifix.model.yamlio import load_embedded


class Antrea(Install):
    name = "antrea"
    title = "Antrea"
    agent_names = ("antrea-agent",)
    agent_image = "antrea-agent-ubuntu"
    helper_names = ("antrea-controller",)
    api_clients = ("antrea-agent", "antrea-controller")
    plugin_types = ("antrea",)
    ports = "6081/udp for Geneve and 10349/tcp for the controller"
    safe_settings = MappingProxyType({"antrea-agent.conf": ("trafficEncapMode", "kubeAPIServerOverride")})

    @property
    def _agent_config(self) -> Obj:
        return load_embedded(self.config("antrea-agent.conf"))

    @property
    def networks_pods(self) -> bool:
        return str(self._agent_config.get("trafficEncapMode")).lower() != "networkpolicyonly"

    @property
    def uses_node_pod_cidrs(self) -> bool:
        return self.networks_pods and self.config("antrea-agent.conf") is not None

    @property
    def has_direct_address(self) -> bool | None:
        return bool(self._agent_config.get("kubeAPIServerOverride")) or super().has_direct_address

    def advice(self, intent: Intent) -> str:
        if isinstance(intent, SetApiAddress):
            url = f"https://{intent.endpoint or 'HOST:PORT'}"
            return f'Set kubeAPIServerOverride: "{url}" in both .conf keys of antrea-config, or as that Helm value.'
        return super().advice(intent)
