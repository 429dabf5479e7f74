"""Why a dial of the API server failed. The message is much the same for every cause, so the cluster's state decides."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import cached_property

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.diagnose import loglines
from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.ranges import hosts_inside_ranges
from kubectl_cnifix.diagnose.signatures import DIAL, UNEXPLAINED
from kubectl_cnifix.diagnose.symptoms import Symptom, symptom_of
from kubectl_cnifix.model import net
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.objects import Ref
from kubectl_cnifix.model.pod import LogKey

# VirtualBox gives every guest this address on its NAT interface.
_SHARED_NAT_ADDRESS = "10.0.2.15"


def classify_dials(case: Case) -> None:
    """Give each failed dial the code of its cause."""
    judge = _Judge(case)
    for symptom in case.take(lambda each: each.kind == DIAL):
        kind, variant = judge.cause(symptom)
        case.open.append(
            replace(symptom, kind=kind, variant=variant, details={**symptom.details, "dial": symptom.variant})
        )


def swallowing_range(cluster: Cluster, cluster_ip: net.Address | None) -> net.Network | None:
    """The pod range that holds the ClusterIP, where that makes IPVS send requests with an unanswerable source."""
    if cluster.proxy_mode not in ("ipvs", None) or cluster_ip is None:
        return None
    return next((network for network in cluster.unmasqueraded_ranges if cluster_ip in network), None)


def endpoints_in_other_family(cluster: Cluster) -> bool:
    families = {ip.version for member in cluster.api_members or cluster.advertised if (ip := member.address)}
    return bool(families and cluster.api_cluster_ip and cluster.api_cluster_ip.version not in families)


def lacks_kube_proxy(case: Case) -> bool:
    cluster = case.cluster
    seen = case.snapshot.knows(Ref("DaemonSet", "kube-system", "kube-proxy"))
    return seen and not _has_kube_proxy(cluster)


def _has_kube_proxy(cluster: Cluster) -> bool:
    scheduled = cluster.kube_proxy is not None and cluster.kube_proxy.desired != 0
    return scheduled or bool(cluster.kube_proxy_pods) or cluster.embeds_kube_proxy


def kube_proxy_trouble(case: Case, node: str) -> str | None:
    """Evidence that kube-proxy is not doing its job on a node."""
    cluster = case.cluster
    pod = cluster.kube_proxy_pods.get(node)
    if pod is None:
        others_seen = cluster.kube_proxy and cluster.kube_proxy_pods
        return f"kube-proxy has no pod on {node}." if others_seen else None
    if pod.is_summary:
        return None if pod.is_ready else f"{pod.name} is not ready ({pod.obj.get('trouble')})."
    if symptom := symptom_of(case.snapshot, pod):
        return symptom.evidence
    if not pod.is_ready:
        return f"{pod.name} has not started."
    # It shows Ready even when it has never reached the API server, or cannot write its rules.
    recent = list(loglines.lines(case.snapshot.logs.get(LogKey(pod.namespace, pod.name, "kube-proxy"), "")))[:5]
    stuck = [line.text for line in recent if line.complains and _is_stuck(line.text)]
    return f"{pod.name}:\n{stuck[0]}" if len(stuck) >= min(3, len(recent)) > 0 else None


def _is_stuck(line: str) -> bool:
    match = loglines.match_line(line)
    kinds = (DIAL, "token-rejected", "api-certificate-rejected")
    return (
        "Failed to execute iptables-restore" in line
        or "Sync failed" in line
        or bool(match and match.signature.kind in kinds)
    )


class _Judge:
    def __init__(self, case: Case) -> None:
        self.case, self.cluster = case, case.cluster

    def cause(self, symptom: Symptom) -> tuple[str, str]:
        target = net.Endpoint.parse(symptom.details.get("target"))
        if target is None:
            return "api-override-invalid", "malformed"
        if self._is_cluster_ip(symptom, target):
            return self._through_service(symptom, target)
        if not self._is_api(symptom, target):
            return UNEXPLAINED, ""
        if target not in self.cluster.api_members:
            return "api-override-invalid", "loopback" if target.is_loopback else symptom.variant
        return ("route-missing" if symptom.variant == "no-route" else "api-unreachable"), "direct"

    def _is_cluster_ip(self, symptom: Symptom, target: net.Endpoint) -> bool:
        if self.cluster.api_cluster_ip:
            return target.address == self.cluster.api_cluster_ip and target.port == 443
        return target.port == 443 and bool(target.address) and not target.is_loopback and not self._override(symptom)

    def _override(self, symptom: Symptom) -> str | None:
        install, workload = symptom.install, symptom.workload
        return install.api_override(workload, symptom.container) if install and workload else None

    def _is_api(self, symptom: Symptom, target: net.Endpoint) -> bool:
        """Agents also dial etcd, their controllers and their own health ports."""
        paths = any(part in symptom.lines[0] for part in ("/api/", "/apis/", "/version"))
        return (
            target.host == self._override(symptom) or target.port == 6443 or (paths and "https://" in symptom.lines[0])
        )

    def _through_service(self, symptom: Symptom, target: net.Endpoint) -> tuple[str, str]:
        case, install = self.case, symptom.install
        on_pod_network = symptom.workload is not None and not symptom.workload.on_host_network
        if on_pod_network and case.is_failing(install, symptom.node):
            return UNEXPLAINED, ""
        if endpoints_in_other_family(self.cluster):
            return "api-family-mismatch", ""
        if symptom.variant == "no-route" and not on_pod_network:
            return "route-missing", "service"
        replaced = not _has_kube_proxy(self.cluster) and install is not None and install.replaces_kube_proxy
        if replaced and install and not (on_pod_network and install.has_direct_address):
            return "kube-proxy-unavailable", "replaced"
        # The agent gets through, and the binary that the runtime starts is connected to something that then hangs up.
        if symptom.variant == "cut-off" and symptom.workload is None and not case.is_failing(install, symptom.node):
            return "http-proxy-intercepts", "likely"
        if kube_proxy_trouble(case, symptom.node):
            return "kube-proxy-unavailable", "broken"
        node = case.snapshot.nodes.get(symptom.node)
        remote = not on_pod_network and not (node and node.is_control_plane and len(self.cluster.api_members) < 2)
        if symptom.variant == "timeout" and remote and swallowing_range(self.cluster, target.address):
            return "service-cidr-in-pod-cidr", "ipvs"
        if lacks_kube_proxy(case) and not replaced:
            return "kube-proxy-unavailable", "absent"
        if symptom.variant == "refused":
            return "api-unreachable", "refused"
        # A host's request never meets the plugin's pools; it meets kube-proxy's idea of the pod range.
        if install and (self._hosts_in_pools[install] if on_pod_network else self._hosts_in_cluster_ranges):
            return "cidr-overlap", "dial"
        if remote and self._shares_nat_address:
            return "service-cidr-in-pod-cidr", "two-interfaces"
        return "api-unreachable", "pod-network" if on_pod_network else "unknown"

    @cached_property
    def _hosts_in_pools(self) -> dict[Install, list[str]]:
        return {install: hosts_inside_ranges(self.case, install.pools) for install in self.case.installs}

    @cached_property
    def _hosts_in_cluster_ranges(self) -> list[str]:
        return hosts_inside_ranges(self.case, self.cluster.pod_ranges)

    @cached_property
    def _shares_nat_address(self) -> bool:
        nodes = (node for node in self.case.snapshot.live_nodes if not node.is_openyurt_edge)
        uses = Counter(address for node in nodes for address in node.addresses)
        hosts = {*map(str, uses), *(each.host for each in self.cluster.api_members)}
        return max(uses.values(), default=0) > 1 or _SHARED_NAT_ADDRESS in hosts
