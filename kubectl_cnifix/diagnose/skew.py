"""Kubernetes' own version skew policy."""

from __future__ import annotations

from collections import defaultdict

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.inventory import Part
from kubectl_cnifix.matrix.judge import skew_breach
from kubectl_cnifix.model.text import listing


def skew(case: Case, parts: list[Part]) -> None:
    servers = set(case.cluster.api_servers.values())
    reported = {node for each in case.findings if each.code == "kubelet-services-unsynced" for node in each.nodes}
    kubelets = defaultdict(list)
    for node in case.snapshot.nodes.values():
        if node.kubelet and not node.is_kubeedge and node.name not in reported:
            kubelets[node.kubelet].append(node.name)
    proxies = [version for part in parts if part.name == "kube-proxy" for version in part.versions if version]
    pairs = [
        *(("kube-apiserver", min(servers), "kube-apiserver", each) for each in servers),
        *(("kubelet", version, "kube-apiserver", each) for version in kubelets for each in servers),
        *(("kube-proxy", version, "kube-apiserver", each) for version in proxies for each in servers),
        *(("kube-proxy", version, "kubelet", each) for version in proxies for each in kubelets),
    ]
    breaches = defaultdict(list)
    for name, version, against, other in sorted(pairs):
        # A kubelet that is itself out of skew is the one to move.
        if (rule := skew_breach(case.matrix, name, version, against, other.line)) and not (
            against == "kubelet" and "kubelet" in breaches
        ):
            breaches[name].append((version, other, rule))
    for name, found in breaches.items():
        version, other, rule = found[0]
        case.report(
            "version-skew",
            None,
            [],
            component=name,
            summary=(
                f"{name} {listing(dict.fromkeys(each[0] for each in found))} is out of skew with {rule.against} {other}"
            ),
            evidence=[f"Source: {rule.source[0]}"],
            cause=f"Kubernetes supports it up to {rule.older} minors older and {rule.newer} newer.",
            remedy=f"Upgrade {name if version < other else rule.against}, one minor at a time. API servers go first.",
            predicted=[node for each in found for node in kubelets.get(each[0], ())] if name == "kubelet" else [],
        )
