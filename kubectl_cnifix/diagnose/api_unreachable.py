"""Failed dials of the API server that nothing in the cluster explains."""

from __future__ import annotations

from kubectl_cnifix.diagnose.api_access import contrast, direct_address, headline
from kubectl_cnifix.diagnose.case import Case, grouped
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model.text import command

_UNREACHABLE = {
    "unknown": (
        "Nothing in the cluster's objects explains it. A firewall or a wrong route between the node and the API "
        "server is likely. A direct API address may or may not help.",
        "Compare the two paths. On {nodes}:",
    ),
    "refused": (
        "The ClusterIP refuses connections, so the likely cause is that no API server is ready behind it. A direct "
        "address would not help.",
        "Check the API servers, and kube-proxy's view of them. On {nodes}:",
    ),
    "direct": (
        "It already dials the API server's own address, so the likely cause is a firewall on the way or a server that "
        "is down.",
        "Open the API server's port to the node. To test, on {nodes}:",
    ),
    "pod-network": (
        "The agents reach the API server from the hosts; only pods cannot. The likely cause is a host firewall that "
        "drops forwarded traffic, or missing outgoing NAT.",
        "Check forwarding and the firewall for the pod range. To confirm that the host gets through, on {nodes}:",
    ),
}


def hosts_cannot_dial(case: Case) -> None:
    _unreachable(case, case.take(lambda each: each.kind == "api-unreachable" and each.variant != "pod-network"))


def pods_cannot_dial(case: Case) -> None:
    """Runs late, because almost any fault of the network cuts pods off from the API server."""
    symptoms = case.take(lambda each: each.kind == "api-unreachable")
    if not (case.explained or any(not each.in_helper for each in case.open)):
        _unreachable(case, symptoms)


def _unreachable(case: Case, dials: list[Symptom]) -> None:
    for (install, variant), symptoms in grouped(dials, lambda each: (each.install, each.variant)).items():
        cause, remedy = _UNREACHABLE[variant]
        targets = dict.fromkeys((symptoms[0].details["target"], *map(str, case.cluster.api_members[:1])))
        case.report(
            "api-unreachable",
            install,
            symptoms,
            summary=headline(case, install),
            evidence=[contrast(case, install, symptoms)],
            cause=cause,
            remedy=remedy,
            commands=[command("curl -gk -m 5 {}", f"https://{target}/version") for target in targets],
            intents=direct_address(symptoms) if variant == "unknown" else [],
        )
