"""Flannel, and the part of Canal that is Flannel."""

from __future__ import annotations

from typing import ClassVar

from kubectl_cnifix.cni import jsontext
from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.model import net
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.intents import Intent, NoFix, SetApiAddress, SetPodNetwork, UseInterface
from kubectl_cnifix.model.objects import Obj, dig
from kubectl_cnifix.model.workload import flag, words

NET_CONF = "net-conf.json"

_NETWORK_KEY = {4: "Network", 6: "IPv6Network"}
_INTERFACE_FLAGS = ("iface", "iface-regex", "iface-can-reach")


class Flannel(Install):
    name = "flannel"
    title = "Flannel"
    agent_names = ("kube-flannel", "flannel")
    agent_image = "flannel"
    api_clients: ClassVar[tuple[str, ...]] = ("kube-flannel",)
    plugin_types: ClassVar[tuple[str, ...]] = ("flannel",)
    ports = "8472/udp for VXLAN"
    safe_env = ("FLANNELD_IFACE", "FLANNELD_IFACE_REGEX", "FLANNELD_IFACE_CAN_REACH")
    safe_flags = (*_INTERFACE_FLAGS, "kube-subnet-mgr", "kube-api-url", "kubeconfig-file")
    safe_keys = (NET_CONF, "canal_iface")

    def tags(self) -> dict[str, list[str]]:
        plugin = self.tags_of(self.agents, ["install-cni-plugin"])
        return {**super().tags(), **({"flannel-cni-plugin": plugin} if plugin else {})}

    @property
    def net_conf(self) -> Obj | None:
        return jsontext.read_object(self.config(NET_CONF))

    def _key(self, name: str) -> str:
        """Go matches JSON keys whatever their case."""
        return next((key for key in self.net_conf or () if key.lower() == name.lower()), name)

    def _value(self, name: str) -> object:
        return dig(self.net_conf, self._key(name))

    @property
    def families(self) -> frozenset[int] | None:
        enabled = {4: self._value("EnableIPv4") is not False, 6: self._value("EnableIPv6") is True}
        return None if self.net_conf is None else frozenset(family for family in enabled if enabled[family])

    @property
    def pools(self) -> tuple[net.Network, ...]:
        return net.networks(*(str(self._value(_NETWORK_KEY[family])) for family in sorted(self.families or ())))

    @property
    def uses_node_pod_cidrs(self) -> bool:
        return not self.container.get("command") or flag(self.container, "kube-subnet-mgr") == "true"

    @property
    def pools_must_hold_pod_cidrs(self) -> bool:
        return self.uses_node_pod_cidrs

    @property
    def names_interface(self) -> bool:
        return any(flag(self.container, name) for name in _INTERFACE_FLAGS) or any(map(self.env, Flannel.safe_env))

    @property
    def has_direct_address(self) -> bool | None:
        return bool(self._own_address_flag) or super().has_direct_address

    @property
    def _own_address_flag(self) -> str | None:
        return next((name for name in ("kube-api-url", "kubeconfig-file") if flag(self.container, name)), None)

    def settings(self) -> dict[str, str]:
        agent = self.agents[0]
        return {
            "flannel_namespace": self.namespace,
            "flannel_backend": str(dig(self._value("Backend"), "Type", default="")),
            "flannel_installer": next(iter(words(agent.containers.get("install-cni", {}))), ""),
            "flannel_probe": dig(self.container, "readinessProbe", "httpGet", "path", default=""),
        }

    def chosen_addresses(self, annotations: dict[str, str]) -> list[net.Address]:
        written = (annotations.get(f"flannel.alpha.coreos.com/{key}") for key in ("public-ip", "public-ipv6"))
        return list(filter(None, map(net.address, written)))

    def edits(self, intent: Intent) -> list[Edit]:
        match intent:
            case SetApiAddress() if self._own_address_flag:
                raise NoFix(
                    f"flanneld's --{self._own_address_flag} wins over its environment. Change the address there."
                )
            case SetApiAddress():
                return [edit for agent in self.agents for edit in self.address_env(agent, self.main(agent), intent)]
            case SetPodNetwork():
                return self._network_edits(intent)
            case UseInterface() if flag(self.container, "iface") not in (None, intent.name):
                raise NoFix("flanneld's --iface argument wins over its environment. Correct it in the DaemonSet.")
            case UseInterface(name):
                return self.set_agent_env("FLANNELD_IFACE", name or "NAME")
        raise NoFix(self.advice(intent))

    def _network_edits(self, intent: SetPodNetwork) -> list[Edit]:
        ref = self.config_map_with(NET_CONF)
        if ref is None or self.families is None:
            raise NoFix(f"{NET_CONF} was not read, or is not JSON, so it cannot be edited.")
        needed = "0.15" if 4 in intent.families else "0.17"
        if 6 in intent.families and self.version and self.version.within(f"<{needed}"):
            raise NoFix(f"{net.family_words(intent.families)} needs Flannel {needed} or later. Upgrade it first.")
        changes: Obj = {}
        for family, key in _NETWORK_KEY.items():
            if (family in intent.families) != (family in self.families):
                changes[self._key(f"EnableIPv{family}")] = family in intent.families
            if family in intent.families:
                changes[self._key(key)] = str(self._range_for(family, intent))
        return self.set_key(ref, NET_CONF, jsontext.update_object(self.snapshot.data(ref)[NET_CONF], changes))

    def _range_for(self, family: int, intent: SetPodNetwork) -> net.Network:
        """The first of the present range and the cluster's that holds every node's podCIDR."""
        blocks = []
        for node in self.snapshot.nodes.values():
            block = net.of_family(node.pod_cidrs, family)
            if node.pod_cidrs and not block:
                raise NoFix(f"{node.name} has no IPv{family} podCIDR. Delete that Node and let it register again.")
            blocks += [block] if block else []
        for candidate in (*net.networks(str(self._value(_NETWORK_KEY[family]))), *intent.ranges):
            if candidate.version == family and all(net.covers(candidate, block) for block in blocks):
                return candidate
        raise NoFix(
            f"The cluster states no IPv{family} range that holds every podCIDR. "
            f"Set {_NETWORK_KEY[family]} in {NET_CONF} to the controller-manager's --cluster-cidr."
        )

    def helm_values(self, intent: Intent) -> Obj:
        if not isinstance(intent, SetPodNetwork):
            return {}
        keys = {4: "podCidr", 6: "podCidrv6"}
        return {
            key: str(self._range_for(each, intent)) if each in intent.families else "" for each, key in keys.items()
        }
