"""Read each failing pod of a network plugin down to one symptom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.diagnose import loglines, signatures
from kubectl_cnifix.diagnose.signatures import CONSEQUENCE, DIAL, UNEXPLAINED
from kubectl_cnifix.model.objects import Obj, Ref, dig, seconds_since
from kubectl_cnifix.model.pod import STARTUP_SECONDS, Health, LogKey, Pod
from kubectl_cnifix.model.snapshot import Skip, Snapshot, event_count
from kubectl_cnifix.model.text import count, printable
from kubectl_cnifix.model.workload import Workload

# So many failed probes mean it has been trying for a while, whatever the clock seems to say.
_PERSISTENT = 12


@dataclass(frozen=True, eq=False)
class Symptom:
    """What one pod, or one event, shows of a fault."""

    kind: str
    node: str
    where: str
    lines: tuple[str, ...]
    install: Install | None = None
    workload: Workload | None = None
    container: str = ""
    variant: str = ""
    details: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_vague(self) -> bool:
        return self.kind in (UNEXPLAINED, CONSEQUENCE)

    @property
    def in_helper(self) -> bool:
        return bool(self.install and self.workload and self.workload not in self.install.agents)

    @property
    def evidence(self) -> str:
        return "\n".join((f"{self.where}:", *self.lines)) if self.lines else self.where

    def named(self, match: loglines.Match) -> Symptom:
        signature = match.signature
        return replace(self, kind=signature.kind, variant=signature.variant, details=match.details, lines=(match.line,))


def pod_symptoms(install: Install) -> tuple[list[Symptom], list[Skip]]:
    snapshot = install.snapshot
    symptoms, skipped = [], []
    for workload in install.workloads:
        # A spare replica that fits on no node is not a network fault.
        pods = [pod for pod in snapshot.pods_of(workload) if pod.node or workload in install.agents]
        read = {pod.name: symptom_of(snapshot, pod) for pod in pods if not pod.is_summary}
        for pod in pods if not workload.on_host_network and workload not in install.agents else ():
            if (
                (symptom := read.get(pod.name))
                and (symptom.is_vague or symptom.kind == DIAL)
                and predates_agent(install, pod)
            ):
                read[pod.name] = None
        found = list(filter(None, read.values()))
        unread = defaultdict(list)
        for pod in pods:
            if pod.is_summary and pod.obj.get("trouble"):
                unread[pod.obj["trouble"]].append(pod)
        for trouble, alike in unread.items():
            rows = (snapshot.objects.get(Ref("PodSummary", workload.ref.namespace, name), {}) for name in read)
            sample = [read[row["metadata"]["name"]] for row in rows if row.get("trouble") == trouble]
            inherited, reason = _extend_sample(sample, alike, trouble)
            found += inherited
            skipped.append(Skip(f"{count(len(alike), 'more pod')} of {workload.ref.name} ({trouble})", reason))
        symptoms += [replace(each, install=install, workload=workload) for each in found]
    return symptoms, skipped


def predates_agent(install: Install, pod: Pod) -> bool:
    """A pod on the pod network that has not had a fair try since its node's agent came up."""
    agent, now = install.pods.get(pod.node), install.snapshot.now
    if agent is None or agent.is_summary or agent.health(now) is Health.FAILING:
        return False
    failures = (dig(status, "lastState", "terminated", "finishedAt") for status in pod.broken_containers(now))
    return agent.uptime(now) < min((seconds_since(each, now) for each in failures if each), default=STARTUP_SECONDS)


def _extend_sample(sample: list[Symptom | None], alike: list[Pod], trouble: str) -> tuple[list[Symptom], str]:
    """Pods that were not read take their sample's symptom only if the whole sample agrees."""
    if not sample:
        return [Symptom(UNEXPLAINED, pod.node, f"{pod.name}: {trouble}", ()) for pod in alike], "none could be read"
    opening = f"a sample of {len(sample)} was read"
    if len({each and (each.kind, each.variant) for each in sample}) > 1:
        return [], f"{opening}, and its pods differ, so these are counted under no finding"
    first = sample[0]
    return [replace(first, node=pod.node) for pod in alike if first], f"{opening}, and these are taken to be like it"


def symptom_of(snapshot: Snapshot, pod: Pod) -> Symptom | None:
    """None unless the pod is failing now."""
    events = [each for each in snapshot.events_about(pod.ref) if _concerns(each, pod)]
    health = pod.health(snapshot.now)
    persistent = any(each.get("reason") == "Unhealthy" and event_count(each) >= _PERSISTENT for each in events)
    if health is Health.HEALTHY or (health is Health.STARTING and not persistent) or _has_recovered(snapshot, pod):
        return None
    suspects = pod.suspect_containers(snapshot.now)
    sources = [source for status in suspects for source in _container_sources(snapshot, pod, status)]
    container = suspects[0].get("name", "") if suspects else ""
    latest = {each["reason"]: each for each in events if each.get("reason") in _telling_events(pod, bool(suspects))}
    sources += [(container, f"{pod.name}, {reason} event", each.get("message", "")) for reason, each in latest.items()]
    named = [
        Symptom(UNEXPLAINED, pod.node, where, (), container=name).named(match)
        for name, where, text in sources
        if (match := _decisive(text, from_probe="Unhealthy" in where))
    ]
    named.sort(key=lambda each: each.kind in (CONSEQUENCE, signatures.PEER))
    return named[0] if named else _unexplained(pod, container, sources)


def _telling_events(pod: Pod, has_containers: bool) -> tuple[str, ...]:
    """Once a container has been made, trouble making its sandbox or pulling its image is over."""
    if has_containers:
        return ("Unhealthy",)
    # On the pod network a failed sandbox is the CNI plugin speaking, which is read like any other pod's.
    sandbox = ("FailedCreatePodSandBox",) if dig(pod.obj, "spec", "hostNetwork") else ()
    return ("FailedMount", "FailedScheduling", "Failed", *sandbox)


def _decisive(text: str, *, from_probe: bool) -> loglines.Match | None:
    match = loglines.decisive(text)
    # The kubelet's own dial of a probe says only that the container is down.
    return None if match and from_probe and match.signature.kind == DIAL else match


def _container_sources(snapshot: Snapshot, pod: Pod, status: Obj) -> Iterator[tuple[str, str, str]]:
    """(container, where, text), the most telling first."""
    name = status.get("name", "")
    waiting = dig(status, "state", "waiting", default={})
    ended = dig(status, "state", "terminated") or dig(status, "lastState", "terminated", default={})
    if waiting.get("reason", "CrashLoopBackOff") != "CrashLoopBackOff":
        yield name, f"{pod.name}, {name}", printable(f"{waiting['reason']}: {waiting.get('message', '')}")
    if ended.get("reason") == "OOMKilled":
        yield name, f"{pod.name}, {name}", f"OOMKilled after {count(status.get('restartCount', 0), 'restart')}"
    for key in pod.log_keys([status]):
        if key in snapshot.logs:
            yield name, f"{pod.name}, {name}" + (", previous run" if key.previous else ""), snapshot.logs[key]
    if ended.get("message"):
        yield name, f"{pod.name}, {name}, termination message", ended["message"]


def _unexplained(pod: Pod, container: str, sources: list[tuple[str, str, str]]) -> Symptom:
    complaints = [(where, lines) for _, where, text in sources if (lines := loglines.last_complaints(text))]
    complaints.sort(key=lambda each: not any(loglines.Line("", line).complains for line in each[1]))
    where, lines = (
        complaints[0] if complaints else (f"{pod.name} is not ready after {count(pod.restarts, 'restart')}.", [])
    )
    return Symptom(UNEXPLAINED, pod.node, where, tuple(lines), container=container)


def _concerns(event: Obj, pod: Pod) -> bool:
    return dig(event, "involvedObject", "uid", default=pod.uid) == pod.uid or not pod.uid


def _has_recovered(snapshot: Snapshot, pod: Pod) -> bool:
    broken = pod.broken_containers(snapshot.now)
    logs = (snapshot.logs.get(LogKey(pod.namespace, pod.name, status.get("name", "")), "") for status in broken)
    killed = any(dig(status, "lastState", "terminated", "reason") == "OOMKilled" for status in broken)
    return pod.is_ready and not killed and all(map(signatures.SERVING.search, logs))
