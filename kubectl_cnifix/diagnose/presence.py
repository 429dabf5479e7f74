"""Whether there is one network plugin, whole and on every node, and what is left when no other rule applies."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.builtin import built_in_network, unrecognised_plugins
from kubectl_cnifix.cni.calico_operator import OperatedCalico
from kubectl_cnifix.diagnose import loglines
from kubectl_cnifix.diagnose.case import Case, grouped
from kubectl_cnifix.diagnose.signatures import UNEXPLAINED
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.objects import Ref, dig, seconds_since
from kubectl_cnifix.model.pod import STARTUP_SECONDS
from kubectl_cnifix.model.snapshot import Skip
from kubectl_cnifix.model.text import command, listing, printable


def sees_pods(install: Install) -> bool:
    namespaces = {agent.ref.namespace for agent in install.agents}
    return bool(install.pods) or install.is_idle or all(install.snapshot.knows(Ref("Pod", each)) for each in namespaces)


def missing_agents(case: Case) -> None:
    """Open a symptom for each node that waits for an agent which never came."""
    waiting = [node for node in case.snapshot.live_nodes if node.awaits_network and _is_settled(case, node)]
    networks = [each for each in case.installs if each.networks_pods]
    for install in networks:
        complaint = _controller_complaint(install)
        is_new = any(
            0 <= seconds_since(each.obj["metadata"].get("creationTimestamp"), case.snapshot.now) < 30
            for each in install.workloads
        )
        if not install.agents and complaint:
            stalled = [node.name for node in waiting] or ([] if complaint.is_vague else [""])
            case.open += [replace(complaint, node=name) for name in stalled]
        elif (
            any(each.is_installed for each in install.workloads)
            and sees_pods(install)
            and not is_new
            and (install.agents or case.snapshot.knows(Ref("DaemonSet")))
        ):
            if complaint and complaint.kind == "pod-cidr-mismatch" and "Degraded" in complaint.where:
                case.open.append(complaint)
            bare = [node for node in waiting if not any(node.name in each.pods for each in networks)]
            absent = Symptom(UNEXPLAINED, "", f"{install.title} has no pod there.", (), install)
            case.open += [replace(complaint or absent, node=node.name) for node in bare]


def _is_settled(case: Case, node: Node) -> bool:
    age = seconds_since(node.obj["metadata"].get("creationTimestamp"), case.snapshot.now)
    return not (node.is_kubeedge or node.info("operatingSystem") == "windows" or 0 < age < STARTUP_SECONDS)


def _controller_complaint(install: Install) -> Symptom | None:
    """Why its pods are not being made, in the words of whatever should make them."""
    snapshot = install.snapshot
    said = [
        (f"{agent.ref}, FailedCreate event", event.get("message", ""))
        for agent in install.agents
        for event in snapshot.events_about(agent.ref)
        if event.get("reason") == "FailedCreate"
    ]
    if isinstance(install, OperatedCalico):
        said += [
            (f"{Ref.of(obj)}, Degraded", f"{each.get('reason', '')}: {each.get('message', '')}")
            for obj in (*snapshot.all("TigeraStatus"), *snapshot.all("Installation"))
            for each in dig(obj, "status", "conditions", default=())
            if (each.get("type"), each.get("status")) == ("Degraded", "True")
            and obj["metadata"]["name"] in ("calico", "ippools", "default")
        ]
        logs = ((key.pod, text) for key, text in snapshot.logs.items() if key.container == "tigera-operator")
        said += [(pod, match.line) for pod, text in logs if (match := loglines.decisive(text))]
        if not install.installation and snapshot.knows(Ref("Installation")):
            said.append(("The operator", "has no Installation named default, so it installs nothing"))
    symptoms = [Symptom(UNEXPLAINED, "", where, (printable(text),), install) for where, text in said]
    named = (each.named(match) for each in symptoms if (match := loglines.match_line(each.lines[0])))
    return next(named, None) or next(iter(symptoms), None)


def not_installed(case: Case) -> None:
    snapshot = case.snapshot
    if (
        any(each.networks_pods for each in case.installs)
        or built_in_network(snapshot)
        or not snapshot.knows(Ref("DaemonSet"))
    ):
        return
    waiting = [node for node in snapshot.live_nodes if node.awaits_network]
    others = [
        each
        for each in unrecognised_plugins(snapshot)
        if not any(each in install.workloads for install in case.installs)
    ]
    if others or (not waiting and any(node.is_ready for node in snapshot.live_nodes)):
        reason = (
            f"{listing(each.ref.name for each in others)} is not one that cnifix knows"
            if others
            else "none was recognised, but nodes are Ready, so something provides one"
        )
        case.skipped.append(Skip("The network plugin", reason))
        case.open += [
            Symptom(UNEXPLAINED, node.name, f"{node.name}, Ready condition", (node.readiness["message"],))
            for node in waiting
        ]
        return
    ranges = listing(case.cluster.pod_ranges)
    case.report(
        "cni-not-installed",
        None,
        [],
        summary="No network plugin is installed",
        evidence=[
            *(f"{node.name}, Ready condition:\n{node.readiness['message']}" for node in waiting[:1]),
            "No DaemonSet in any namespace provides a pod network.",
        ],
        cause="Kubernetes ships no pod network, and nodes stay NotReady until one is installed.",
        remedy=(
            f"Install one{f' for the pod range {ranges}' if ranges else ''}. `kubectl cnifix matrix` shows which "
            "releases fit."
        ),
        predicted=[node.name for node in waiting],
        lowered_to=None if waiting else "warning",
    )


def multiple_plugins(case: Case) -> None:
    def nodes(install: Install) -> set[str]:
        return set(install.pods) or {node.name for node in case.nodes_of(install)}

    for first, second in combinations([each for each in case.active if each.networks_pods], 2):
        if not (shared := nodes(first) & nodes(second)):
            continue
        symptoms = case.take(lambda each: each.is_vague and each.node in shared)
        case.report(
            "multiple-cnis",
            None,
            symptoms,
            component=first.name,
            summary=f"{first.title} and {second.title} both provide the pod network on {{nodes}}",
            evidence=[f"{each.agents[0].ref} is scheduled there." for each in (first, second) if each.agents],
            cause="The runtime uses whichever configuration sorts first, while both write routes and firewall rules.",
            remedy=(
                "Unless one is chained behind Multus on purpose, remove one, and its file in /etc/cni/net.d on each "
                "node."
            ),
            predicted=shared,
            lowered_to=None if symptoms else "warning",
        )


def unfinished_repair(case: Case) -> None:
    for install in case.installs:
        if state := case.snapshot.data(install.journal).get("unfinished"):
            case.report(
                "repair-incomplete",
                None,
                [],
                component=install.name,
                summary=f"A repair of {install.title} has not finished",
                evidence=[f"{install.journal} records {state}."],
                cause="It was interrupted, or is running now. Until it ends, the DaemonSet's own rollouts may be held.",
                remedy="Run `kubectl cnifix apply` to finish it, or `kubectl cnifix undo` to take it back.",
            )


def unhealthy(case: Case) -> None:
    """Whatever is still open, unless it follows from something that is explained."""
    explained = case.explained
    errors = {
        finding.component
        for finding in case.findings
        if finding.severity == "error" and finding.code != "repair-incomplete"
    }
    for install, symptoms in grouped(
        case.take(lambda each: each.node not in explained), lambda each: each.install
    ).items():
        helpers = [
            each
            for each in case.symptoms
            if each.install is install and each.in_helper and each.workload and each.workload.on_host_network
        ]
        # Agents wait for a failing controller, and a pod-network controller waits for any broken agent.
        if any(each.node in explained and not each.is_vague for each in helpers):
            continue
        if explained or (install and install.name in errors):
            symptoms = [each for each in symptoms if each.node and not (each.in_helper and each.is_vague)]
        if not symptoms:
            continue
        symptoms.sort(key=lambda each: (each not in helpers, each.in_helper, not each.lines))
        first = symptoms[0]
        pod = (
            next((each for each in case.snapshot.pods_of(first.workload) if each.node == first.node), None)
            if first.workload
            else None
        )
        case.report(
            "cni-unhealthy",
            install,
            symptoms,
            summary=f"{case.title(install)} is failing on {{nodes}}",
            cause="Not known: the evidence fits no cause in the catalogue.",
            remedy="Start from the lines above" + (", and from the pod's events:" if pod else "."),
            commands=[command("kubectl describe pod -n {} {}", pod.namespace, pod.name)] if pod else [],
        )
