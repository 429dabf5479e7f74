"""Symptoms that show on ordinary pods, when the runtime calls the CNI plugin for them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kubectl_cnifix.cni import PLUGINS
from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.builtin import built_in_network
from kubectl_cnifix.diagnose import loglines
from kubectl_cnifix.diagnose.signatures import UNEXPLAINED
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model.objects import Obj, Ref, dig, seconds_since
from kubectl_cnifix.model.pod import Health, Pod
from kubectl_cnifix.model.snapshot import SANDBOX_REASONS, Snapshot, event_node, event_subject, event_time
from kubectl_cnifix.model.text import printable

# The kubelet retries within seconds, but reports a repeating event only every few minutes.
_FRESH_SECONDS = 360

_ABOUT_NETWORK = re.compile(
    r"(?i)network for (?:sandbox|pod)|networkPlugin|network sandbox|\bcni\b|plugin type=|pod \S+ network"
)
_PLUGIN_TYPE = re.compile(r'plugin type=\\*"([\w-]+)')
_TELLTALES = {
    "calico": "ClusterInformation|/var/lib/calico",
    "flannel": "subnet.env",
    "weave-net": ":6784",
    "cilium-cni": "[Cc]ilium",
}


def sandbox_symptoms(snapshot: Snapshot, installs: Sequence[Install]) -> Iterator[Symptom]:
    latest: dict[Ref, Obj] = {}
    for event in sorted(snapshot.all("Event"), key=event_time):
        if event.get("reason") in SANDBOX_REASONS and _ABOUT_NETWORK.search(event.get("message", "")):
            latest[event_subject(event)] = event
    seen = [(_symptom(snapshot, installs, event), _is_stuck(snapshot, event), event) for event in latest.values()]
    confirmed = {symptom.kind for symptom, stuck, _ in seen if stuck}
    disproved = {symptom.kind for symptom, stuck, _ in seen if stuck is False} - confirmed
    for symptom, stuck, event in seen:
        age = seconds_since(event_time(event), snapshot.now)
        presumed = stuck is None and age < _FRESH_SECONDS and symptom.kind not in disproved
        node = snapshot.nodes.get(symptom.node)
        if (stuck or presumed) and not (node and node.is_down) and not _awaits_agent(symptom, age):
            yield symptom


def _is_stuck(snapshot: Snapshot, event: Obj) -> bool | None:
    """None when the pod itself was not read."""
    ref = event_subject(event)
    if ref not in snapshot.objects:
        return False if ref in snapshot.complete or Ref("Pod") in snapshot.complete else None
    pod = Pod(snapshot.objects[ref])
    if pod.uid and dig(event, "involvedObject", "uid", default=pod.uid) != pod.uid:
        return False
    if event["reason"] == "FailedKillPod":
        return "deletionTimestamp" in pod.obj["metadata"] or not pod.is_ready
    running = pod.is_ready or any("running" in status.get("state", ()) for status in pod.statuses)
    return not (running or pod.is_leaving or dig(pod.obj, "status", "podIP"))


def _awaits_agent(symptom: Symptom, age: float) -> bool:
    """The node's agent is still starting, or has started since: the next attempt may well succeed."""
    agent = symptom.install.pods.get(symptom.node) if symptom.install else None
    if not agent or not symptom.install or agent.is_summary:
        return False
    now = symptom.install.snapshot.now
    health = agent.health(now)
    return health is Health.STARTING or (health is Health.HEALTHY and agent.uptime(now) < age + 10 < float("inf"))


def _symptom(snapshot: Snapshot, installs: Sequence[Install], event: Obj) -> Symptom:
    ref, text = event_subject(event), printable(event.get("message", ""))
    node = dig(snapshot.objects.get(ref), "spec", "nodeName") or event_node(event)
    # What comes before is the sandbox's ID, twice.
    line = re.sub(r'^.*network for sandbox \\*"\w+\\*": ', "", text)[: loglines.LONGEST_LINE]
    symptom = Symptom(
        UNEXPLAINED, node, f"{ref.namespace}/{ref.name}, {event['reason']} event", (line,), container="install-cni"
    )
    if match := loglines.match_line(line):
        symptom = symptom.named(match)
    named = [*_PLUGIN_TYPE.findall(text), symptom.details.get("plugin", "")]
    named += [name for name, telltale in _TELLTALES.items() if re.search(telltale, text)]
    # Multus names itself first and the plugin that failed last.
    plugin = next((name for name in reversed(named) if any(name in each.plugin_types for each in PLUGINS)), None)
    networks = [each for each in installs if each.networks_pods]
    owner = next((each for each in installs if plugin in each.plugin_types), None)
    if plugin and not owner and (networks or (snapshot.knows(Ref("DaemonSet")) and not built_in_network(snapshot))):
        symptom = replace(symptom, kind="stale-host-state", variant="configuration", details={"plugin": plugin})
    return replace(symptom, install=owner or next(iter(networks), None))
