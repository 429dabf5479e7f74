"""Faults of the node itself that look like the network plugin's."""

from __future__ import annotations

import json
from collections import defaultdict

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.direct.advice import restart_runtime
from kubectl_cnifix.diagnose.signatures import DIAL
from kubectl_cnifix.model.objects import dig, seconds_since
from kubectl_cnifix.model.pod import STARTUP_SECONDS, Health, Pod
from kubectl_cnifix.model.snapshot import event_count, event_node, event_subject, event_time
from kubectl_cnifix.model.text import command, listing

_NOT_ON_EDGE = {"matchExpressions": [{"key": "node-role.kubernetes.io/edge", "operator": "DoesNotExist"}]}


def cgroup_driver(case: Case) -> None:
    snapshot = case.snapshot
    recreated: dict[str, dict[str, int]] = defaultdict(dict)
    for event in snapshot.all("Event"):
        recent = not 600 < seconds_since(event_time(event), snapshot.now) < float("inf")
        if event.get("reason") == "SandboxChanged" and recent:
            subject = event_subject(event)
            pod = snapshot.objects.get(subject)
            if dig(pod, "spec", "hostNetwork", default=pod is None and subject.name.startswith(("kube-", "etcd"))):
                counts = recreated[dig(pod, "spec", "nodeName") or event_node(event)]
                counts[subject.name] = counts.get(subject.name, 0) + event_count(event)
    # A reboot recreates every sandbox once. Here it happens over and over, and to more than the network plugin.
    restarting = defaultdict(list)
    for each in map(Pod, snapshot.all("Pod") if recreated else ()):
        if dig(each.obj, "spec", "hostNetwork") and each.restarts >= 3 and each.node not in snapshot.down_nodes:
            restarting[each.node].append(each)
    struck = {
        node: repeated
        for node, counts in recreated.items()
        if (repeated := [name for name, times in counts.items() if times >= 3])
        and len({*repeated, *(each.name for each in restarting[node])}) > 1
        and any(each.health(snapshot.now) is not Health.HEALTHY for each in restarting[node])
        and not any(each.node == node and not (each.is_vague or each.kind == DIAL) for each in case.open)
    }
    if not struck:
        return
    first = min(struck)
    case.report(
        "cgroup-driver-mismatch",
        None,
        case.take(lambda each: each.node in struck),
        component="containerd",
        summary="The runtime keeps killing pods on {nodes}",
        evidence=[f"SandboxChanged repeats for {listing(sorted(struck[first]))}."],
        cause=(
            "Host-network pods of several kinds restart with nothing wrong in their logs. The likely cause is that "
            "containerd and the kubelet use different cgroup drivers. The network plugin needs no change."
        ),
        remedy="Set SystemdCgroup = true in /etc/containerd/config.toml. Then, on {nodes}:",
        commands=["sudo systemctl restart containerd"],
        predicted=struck,
    )


def kubeedge_nodes(case: Case) -> None:
    edge = {node.name for node in case.snapshot.live_nodes if node.is_kubeedge}
    for install in case.active if edge else ():
        symptoms = case.take(
            lambda each: (
                each.install is install
                and each.node in edge
                and (each.is_vague or each.kind in (DIAL, "api-override-invalid"))
            )
        )
        exposed = [
            node.name for node in case.nodes_of(install) if node.name in edge and not case.is_proven(install, node.name)
        ]
        if not (symptoms or exposed):
            continue
        affinity = {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [_NOT_ON_EDGE]}}
        }
        patch = json.dumps({"spec": {"template": {"spec": {"affinity": affinity}}}}, separators=(",", ":"))
        case.report(
            "edge-node-unsupported",
            install,
            symptoms,
            summary=f"{install.title} is scheduled on KubeEdge nodes: {{nodes}}",
            evidence=[f"Their kubelet is {case.snapshot.nodes[min(edge)].info('kubeletVersion')}."],
            cause="KubeEdge gives pods no path to the API server unless its metadata server is turned on.",
            remedy=(
                "Turn on metaServer in edgecore.yaml, or keep the plugin and kube-proxy off those nodes. This "
                "replaces any node affinity it has:"
            ),
            commands=[
                command("kubectl patch daemonset -n {} {} -p {}", *each.ref[1:], patch) for each in install.agents[:1]
            ],
            predicted=[] if symptoms else exposed,
            lowered_to=None if symptoms else "warning",
        )


def config_not_loaded(case: Case) -> None:
    now, explained = case.snapshot.now, case.explained
    waiting = [node for node in case.snapshot.live_nodes if node.awaits_network]
    for install in (each for each in case.active if each.networks_pods):
        stuck = [
            node
            for node in waiting
            if node.name not in explained
            and (pod := install.pods.get(node.name))
            and pod.health(now) is Health.HEALTHY
            and pod.uptime(now) >= STARTUP_SECONDS
        ]
        if not stuck:
            continue
        case.report(
            "cni-config-not-loaded",
            install,
            [],
            summary="The runtime on {nodes} has not loaded the CNI configuration",
            evidence=[
                f"{stuck[0].name}, Ready condition:\n{stuck[0].readiness['message']}",
                f"{install.title} has been healthy there for minutes.",
            ],
            cause=(
                "The likely cause is that the runtime stopped watching /etc/cni/net.d, as it does when that directory "
                "is deleted and made again, or that it reads another directory."
            ),
            remedy=f"Restart the runtime; {install.title} needs no reinstall. On {{nodes}}:",
            commands=dict.fromkeys(map(restart_runtime, stuck)),
            predicted=[node.name for node in stuck],
        )
        explained |= {node.name for node in stuck}
