"""Calico installed from a manifest."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import ip_network
from typing import ClassVar

from kubectl_cnifix.cni import jsontext
from kubectl_cnifix.cni.base import HOST, PORT, Install, address_keys, is_true
from kubectl_cnifix.model import fields, net
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.intents import (
    BindHealthToLoopback,
    Intent,
    NoFix,
    SetApiAddress,
    SetPodNetwork,
    UseNodeAddress,
)
from kubectl_cnifix.model.objects import Obj, Ref, dig
from kubectl_cnifix.model.workload import Workload

ENDPOINT_CONFIG_MAP = "kubernetes-services-endpoint"
CNI_CONFIG = "cni_network_config"
ADDRESS_VARIABLE = {4: "IP", 6: "IP6"}

_UNIQUE_LOCAL = ip_network("fc00::/7")


class Calico(Install):
    name = "calico"
    title = "Calico"
    agent_names = ("calico-node",)
    agent_image = "calico[/-]node|hardened-calico"
    helper_names = ("calico-typha", "calico-kube-controllers")
    api_clients: ClassVar[tuple[str, ...]] = (
        "upgrade-ipam",
        "install-cni",
        "calico-node",
        "calico-typha",
        "calico-kube-controllers",
    )
    plugin_types = ("calico", "calico-ipam")
    ports = "179/tcp for BGP, 5473/tcp for Typha, and 4789/udp for VXLAN or IP protocol 4 for IPIP"
    safe_env = (
        *("IP", "IP6", "IP_AUTODETECTION_METHOD", "IP6_AUTODETECTION_METHOD", "NO_DEFAULT_POOLS", "USE_POD_CIDR"),
        *("CALICO_NETWORKING_BACKEND", "CALICO_ROUTER_ID", "CALICO_MANAGE_CNI"),
        *("FELIX_IPV6SUPPORT", "FELIX_HEALTHHOST", "FELIX_BPFENABLED", "FELIX_NFTABLESMODE"),
        *(f"CALICO_IPV{family}POOL_{part}" for family in (4, 6) for part in ("CIDR", "VXLAN", "IPIP", "NAT_OUTGOING")),
    )
    safe_keys = (CNI_CONFIG, "calico_backend")

    def wanted(self) -> list[Ref]:
        return [*super().wanted(), Ref("IPPool"), Ref("FelixConfiguration", "", "default")]

    @property
    def backend(self) -> str | None:
        declared = any(each.get("name") == "CALICO_NETWORKING_BACKEND" for each in self.container.get("env", ()))
        return self.env("CALICO_NETWORKING_BACKEND") if declared else "bird"

    @property
    def ipam(self) -> Obj | None:
        return jsontext.read_object(self.config(CNI_CONFIG), "ipam")

    @property
    def networks_pods(self) -> bool:
        return self.backend != "none"

    @property
    def uses_node_pod_cidrs(self) -> bool:
        return "usePodCidr" in str(self.ipam)

    @property
    def families(self) -> frozenset[int] | None:
        if not self.networks_pods or not self.agents or self.uses_node_pod_cidrs:
            return None
        if self.ipam is None:
            # With the CNI configuration out of sight, Felix's switch is the best sign.
            return frozenset({4}) if self.env("FELIX_IPV6SUPPORT") == "false" else None
        if self.ipam.get("type") != "calico-ipam":
            return None
        assigns = {4: self.ipam.get("assign_ipv4", "true"), 6: self.ipam.get("assign_ipv6", "false")}
        return frozenset(family for family, value in assigns.items() if is_true(value))

    @property
    def existing_pools(self) -> tuple[net.Network, ...]:
        specs = (pool.get("spec", {}) for pool in self.snapshot.all("IPPool"))
        return net.networks(*(spec.get("cidr") for spec in specs if not spec.get("disabled")))

    @property
    def pools(self) -> tuple[net.Network, ...]:
        if not self.networks_pods or self.uses_node_pod_cidrs:
            return ()
        declared = net.networks(self.env("CALICO_IPV4POOL_CIDR"), self.env("CALICO_IPV6POOL_CIDR"))
        # A fresh Calico takes the cluster's range, and failing that its own default.
        fresh = not any(agent.is_installed for agent in self.agents)
        default = net.networks("192.168.0.0/16") if fresh else ()
        return self.existing_pools or declared or self.cluster.pod_ranges or default

    def _felix(self, variable: str, setting: str) -> str:
        stored = dig(self.snapshot.objects.get(Ref("FelixConfiguration", "", "default")), "spec", setting, default="")
        return str(self.env(variable) or stored).lower()

    @property
    def replaces_kube_proxy(self) -> bool:
        return is_true(self._felix("FELIX_BPFENABLED", "bpfEnabled"))

    def settings(self) -> dict[str, str]:
        override = self.api_override(self.agents[0], self.main(self.agents[0])) if self.agents else None
        found = (
            {"calico_dataplane": "nftables"} if self._felix("FELIX_NFTABLESMODE", "nftablesMode") == "enabled" else {}
        )
        if host := override or self.cluster.api_cluster_ip:
            found["api_host"] = f"ipv{ip.version}" if (ip := net.address(str(host))) else "name"
        return found

    def chosen_addresses(self, annotations: dict[str, str]) -> list[net.Address]:
        written = (annotations.get(f"projectcalico.org/IPv{family}Address") for family in (4, 6))
        return list(filter(None, map(net.address, written)))

    def detection_method(self, family: int) -> str | None:
        return self.env(f"{ADDRESS_VARIABLE[family]}_AUTODETECTION_METHOD")

    def family_faults(self, families: frozenset[int]) -> list[str]:
        if 6 not in families or not self.networks_pods or 6 not in (self.families or {6}):
            return []
        faults = []
        if not is_true(self.env("FELIX_IPV6SUPPORT") or "true"):
            faults.append("FELIX_IPV6SUPPORT is false.")
        if not self._has_variable("IP6"):
            faults.append("IP6 is not set, so Calico finds no IPv6 node address.")
        if self.env("IP") == "none" and self.backend == "bird" and not self._has_variable("CALICO_ROUTER_ID"):
            faults.append("With IP=none, BGP has no router ID: CALICO_ROUTER_ID is not set.")
        return faults

    def _has_variable(self, name: str) -> bool:
        entry = fields.get(self.container, ("env", fields.ITEM + name)) or {}
        return "valueFrom" in entry or self.env(name) not in (None, "", "none")

    def edits(self, intent: Intent) -> list[Edit]:
        match intent:
            case SetApiAddress():
                return list(dict.fromkeys(self._address_edits(intent)))
            case SetPodNetwork():
                return self._family_edits(intent)
            case BindHealthToLoopback():
                return self.set_agent_env("FELIX_HEALTHHOST", "127.0.0.1")
            case UseNodeAddress(family) if not self.version or self.version.within(">=3.22"):
                return self.set_agent_env(f"{ADDRESS_VARIABLE[family]}_AUTODETECTION_METHOD", "kubernetes-internal-ip")
        raise NoFix(self.advice(intent))

    def advice(self, intent: Intent) -> str:
        if isinstance(intent, UseNodeAddress):
            variable = f"{ADDRESS_VARIABLE[intent.family]}_AUTODETECTION_METHOD"
            return f"Calico before 3.22 cannot take the address from Kubernetes. Set {variable} to interface=NAME."
        return "Calico picks its interface by IP_AUTODETECTION_METHOD; --interface is for Flannel and Canal."

    def address_users(self, intent: SetApiAddress) -> list[Workload]:
        # With no kube-proxy the controllers cannot count on the ClusterIP either.
        return self.workloads if self.replaces_kube_proxy and not intent.only else super().address_users(intent)

    def _address_edits(self, intent: SetApiAddress) -> Iterator[Edit]:
        for workload in self.address_users(intent):
            shared = Ref("ConfigMap", workload.ref.namespace, ENDPOINT_CONFIG_MAP)
            for container in self.clients(workload):
                sources = workload.env_sources(container)
                explicit = any(
                    each.get("name") in (HOST, PORT) for each in workload.containers[container].get("env", ())
                )
                if intent.only or explicit or shared not in sources or self._is_shadowed(shared, sources):
                    yield from self.address_env(workload, container, intent)
                else:
                    for key, value in address_keys(intent).items():
                        yield from self.set_key(shared, key, value)

    def _is_shadowed(self, shared: Ref, sources: list[Ref]) -> bool:
        return any(HOST in self.snapshot.data(later) for later in sources[sources.index(shared) + 1 :])

    def _family_edits(self, intent: SetPodNetwork) -> list[Edit]:
        v4, v6 = 4 in intent.families, 6 in intent.families
        if self.ipam is not None and self.ipam.get("type") != "calico-ipam":
            raise NoFix("This Calico does not use its own IPAM. Set the families in the CNI configuration by hand.")
        wanted = {}
        for family, variable in ADDRESS_VARIABLE.items():
            detects = self._has_variable(variable) or (family == 4 and self.env(variable) != "none")
            if detects != (family in intent.families):
                wanted[variable] = "none" if detects else "autodetect"
        if v6 or self.env("FELIX_IPV6SUPPORT"):
            wanted["FELIX_IPV6SUPPORT"] = str(v6).lower()
        if not v4 and self.backend == "bird" and not self._has_variable("CALICO_ROUTER_ID"):
            wanted["CALICO_ROUTER_ID"] = "hash"
        if v6 and not net.of_family(self.existing_pools, 6):
            wanted.update(self._ipv6_pool(intent))
        switches = {"assign_ipv4": str(v4).lower(), "assign_ipv6": str(v6).lower()}
        config = self.ipam_edits({} if self.families == intent.families else switches)
        return [*(edit for name, value in wanted.items() for edit in self.set_agent_env(name, value)), *config]

    def _ipv6_pool(self, intent: SetPodNetwork) -> dict[str, str]:
        """These variables act only while no IPv6 pool exists."""
        if is_true(self.env("NO_DEFAULT_POOLS")):
            raise NoFix("NO_DEFAULT_POOLS is set, so create an IPv6 IPPool first.")
        pool = net.of_family((*net.networks(self.env("CALICO_IPV6POOL_CIDR")), *intent.ranges), 6)
        if pool is None:
            raise NoFix("The cluster states no IPv6 pod range. Set CALICO_IPV6POOL_CIDR on calico-node first.")
        wanted = {"CALICO_IPV6POOL_CIDR": str(pool)}
        if net.covers(_UNIQUE_LOCAL, pool) and not self.env("CALICO_IPV6POOL_NAT_OUTGOING"):
            wanted["CALICO_IPV6POOL_NAT_OUTGOING"] = "true"
        if self.backend == "vxlan":
            if self.version and self.version.within("<3.23"):
                raise NoFix("VXLAN over IPv6 needs Calico 3.23 or later. Upgrade it first.")
            if self.env("CALICO_IPV4POOL_CIDR") == "none":
                raise NoFix("CALICO_IPV4POOL_CIDR=none turns VXLAN off in the IPv6 pool. Create that IPPool by hand.")
            if self.env("CALICO_IPV6POOL_VXLAN") not in ("Always", "CrossSubnet"):
                wanted["CALICO_IPV6POOL_VXLAN"] = "Always"
        return wanted

    def ipam_edits(self, changes: Obj) -> list[Edit]:
        ref = self.config_map_with(CNI_CONFIG)
        if ref is None or self.ipam is None:
            raise NoFix(f"The ipam section of {CNI_CONFIG} was not found, and the fix is not whole without it.")
        return self.set_key(
            ref, CNI_CONFIG, jsontext.update_object(self.snapshot.data(ref)[CNI_CONFIG], changes, "ipam")
        )

    def lasting_effects(self, edits: list[Edit]) -> list[str]:
        variables = {edit.path[-2].removeprefix(fields.ITEM) for edit in edits}
        if variables.isdisjoint(("IP6", "FELIX_IPV6SUPPORT", "CALICO_IPV6POOL_CIDR")) or not self.networks_pods:
            return []
        created = "Calico creates an IPv6 IPPool and" if not net.of_family(self.existing_pools, 6) else "Calico"
        return [f"{created} records addresses on each Node. Undo does not remove them."]
