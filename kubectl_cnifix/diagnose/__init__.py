"""Pure rules from a Snapshot to Findings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.builtin import built_in_network
from kubectl_cnifix.diagnose import (
    api_access,
    api_dial,
    api_override,
    api_unreachable,
    direct,
    families,
    kubelet,
    nodes,
    peers,
    presence,
    ranges,
    skew,
    versions,
)
from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.inventory import Part, inventory
from kubectl_cnifix.matrix.rows import Matrix
from kubectl_cnifix.matrix.upgrade import Upgrade, plan_upgrade
from kubectl_cnifix.model.catalogue import SEVERITIES
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.finding import Component, Finding
from kubectl_cnifix.model.objects import Ref
from kubectl_cnifix.model.snapshot import Skip, Snapshot
from kubectl_cnifix.model.text import listing
from kubectl_cnifix.model.version import Minor

Rule = Callable[[Case], None]

# In order: a cause that breaks a whole node comes before those it would mimic.
CAUSES: tuple[Rule, ...] = (
    presence.missing_agents,
    kubelet.services_unsynced,
    nodes.cgroup_driver,
    nodes.kubeedge_nodes,
    families.refine_family_symptoms,
    ranges.refine_pod_cidr_symptoms,
    api_dial.classify_dials,
    direct.direct_faults,
    ranges.pod_cidr_missing,
    ranges.pod_cidr_mismatch,
    api_override.api_override,
    api_access.api_access,
    api_unreachable.hosts_cannot_dial,
    families.family_mismatch,
    peers.wrong_node_address,
    ranges.cidr_overlap,
)
# These speak only of what the causes, and the versions, left unexplained.
REMAINDERS: tuple[Rule, ...] = (
    presence.not_installed,
    presence.multiple_plugins,
    nodes.config_not_loaded,
    peers.peer_unreachable,
    api_unreachable.pods_cannot_dial,
    presence.unhealthy,
    presence.unfinished_repair,
)


@dataclass(frozen=True)
class Diagnosis:
    cluster: Cluster
    installs: tuple[Install, ...]
    components: tuple[Component, ...]
    findings: tuple[Finding, ...]
    skipped: tuple[Skip, ...]
    # The nodes, or the plugin's DaemonSet or pods, were out of sight.
    is_blind: bool
    upgrade: Upgrade | None

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def diagnose(snapshot: Snapshot, matrix: Matrix, target: Minor | None = None) -> Diagnosis:
    case = Case(snapshot, matrix, target)
    parts = list(inventory(case.cluster, case.installs))
    for rule in CAUSES:
        rule(case)
    skew.skew(case, parts)
    components = versions.judge_versions(case, parts)
    versions.end_of_life(case, parts)
    for rule in REMAINDERS:
        rule(case)
    if down := sorted(snapshot.down_nodes):
        case.skipped.append(
            Skip(f"Pods on {listing(down)}", "the node is down, which no network plugin causes; check its kubelet")
        )
    return Diagnosis(
        cluster=case.cluster,
        installs=tuple(case.installs),
        components=tuple(components),
        findings=tuple(sorted(case.findings, key=_precedence)),
        skipped=tuple(case.skipped),
        is_blind=_is_blind(case),
        upgrade=_upgrade(case, parts, target) if target else None,
    )


def _precedence(finding: Finding) -> tuple[int, bool, bool, bool]:
    """What is seen to be broken comes before what is predicted, and a named cause before an unknown one."""
    unfinished, unknown = finding.code == "repair-incomplete", finding.code == "cni-unhealthy"
    return SEVERITIES.index(finding.severity), not unfinished, unknown, not finding.broken


def _is_blind(case: Case) -> bool:
    snapshot = case.snapshot
    if not (snapshot.nodes or snapshot.knows(Ref("Node"))):
        return True
    if not any(each.agents and each.networks_pods for each in case.installs):
        return not (built_in_network(snapshot) or snapshot.knows(Ref("DaemonSet")))
    return not all(map(presence.sees_pods, case.installs))


def _upgrade(case: Case, parts: list[Part], target: Minor) -> Upgrade | None:
    current = min(case.cluster.api_servers.values(), default=case.cluster.version)
    if current is None:
        return None
    if target.major != current.line.major or not current.line <= target <= current.line.plus(30):
        raise UserError(f"--target-version {target} is not an upgrade from {current.line}; name a later minor")
    # The rest are upgraded as part of something else.
    own = [
        each
        for each in parts
        if not each.provider and each.name not in ("kube-proxy", "flannel-cni-plugin", "tigera-operator")
    ]
    oldest = min(
        (node.kubelet for node in case.snapshot.nodes.values() if node.kubelet and not node.is_kubeedge), default=None
    )
    return plan_upgrade(case.matrix, {part.name: part.oldest for part in own}, oldest, current.line, target)
