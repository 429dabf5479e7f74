"""The two directions of a repair. Every step can be repeated, so either can resume from any interruption."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from kubectl_cnifix.kube.client import Client
from kubectl_cnifix.model import fields
from kubectl_cnifix.model.objects import Ref, format_time
from kubectl_cnifix.model.pod import Health, Pod
from kubectl_cnifix.model.workload import Workload
from kubectl_cnifix.plan import edited
from kubectl_cnifix.rollout import timing
from kubectl_cnifix.rollout.journal import Journal
from kubectl_cnifix.rollout.pods import Pods, Unhealthy, Wave
from kubectl_cnifix.rollout.prepare import read_objects
from kubectl_cnifix.rollout.record import Change, fingerprint
from kubectl_cnifix.rollout.writer import Writer

# Finished records pile up in one ConfigMap, which holds a mebibyte.
_MOST_NODES_REMEMBERED = 500


class Run:
    """Acts on the journal's newest record. The caller has claimed the journal."""

    def __init__(self, client: Client, journal: Journal, timeout: float, say: Callable[[str], None]) -> None:
        self.client, self.journal, self.say = client, journal, say
        self.record = journal.records[-1]
        self.writer = Writer(client, journal.renew)
        self.pods = Pods(client, timeout, say)

    def forward(self) -> None:
        """Write, then restart the first nodes, then the rest. Raises Unhealthy with the holds still in place."""
        record = self.record
        for ref in edited(record.changes):
            self.say(f"Patching {ref}.")
            self.writer.apply(ref, _on(ref, record.changes), "stop", _on(ref, record.holds))
        if not record.written_at:
            record.written_at = format_time(self.client.now())
            self.journal.save()
        self.pods.await_controllers(record.restarts)
        agents, helpers = self._restarted()
        urgent = [each for each in helpers if each.ref in record.restart_first]
        first = self._first_wave(agents)
        waves = [wave for each in urgent for wave in self._helper_waves(each, all_at_once=True)]
        self.pods.await_health([*waves, first, self._operated_wave()], timing.PROOF)
        spared = {*record.excused_nodes, *(first.nodes or ())}
        rest = sorted((pod for pod in self.pods.of(agents) if pod.node not in spared), key=lambda pod: pod.node)
        for batch in self._batches(agents, rest):
            self.pods.await_health([self._replace(agents, batch)], timing.PROOF)
        for helper in (each for each in helpers if each not in urgent):
            for wave in self._helper_waves(helper, all_at_once=False):
                self.pods.await_health([wave], timing.PROOF)

    def commit(self) -> None:
        record = self.record
        self._release_all()
        record.state, record.holds, record.old_pods, record.first_nodes = "applied", [], [], []
        del record.failing_nodes[_MOST_NODES_REMEMBERED:], record.excused_nodes[_MOST_NODES_REMEMBERED:]
        self.journal.finish()

    def backward(self, *, overwrite: bool = False) -> list[Change]:
        """Restore the values, replace the pods that have the new ones, and hand the fields back.

        Returns the changes that stayed, because another manager has come to own them too.
        """
        record = self.record
        for ref in reversed(edited(record.changes)):
            self.say(f"Restoring {ref}.")
            back = [change.reverse for change in _on(ref, record.changes)]
            holds = _on(ref, record.holds) if ref.kind == "DaemonSet" else []
            self.writer.apply(ref, back, "overwrite" if overwrite else "skip", holds)
        for ref in record.created:
            self.writer.delete_if_empty(ref)
        try:
            self._restore_pods()
        except Unhealthy as failure:
            self.say(f"With the old settings back, {failure}. No more pods are restarted.")
        self._release_all()
        for ref in edited(record.changes):
            self.writer.return_ownership(ref, _on(ref, record.changes))
        objects = read_objects(self.client, record.changes)
        self.journal.records.pop()
        self.journal.finish()
        return [each for each in record.changes if fields.get(objects[each.ref], each.path) == each.new]

    def _restarted(self) -> tuple[list[Workload], list[Workload]]:
        workloads = self.pods.workloads(self.record.restarts)
        return [each for each in workloads if each.ref.kind == "DaemonSet"], [
            each for each in workloads if each.ref.kind != "DaemonSet"
        ]

    def _is_stale(self, pod: Pod) -> bool:
        """Times are in whole seconds, so a pod from the very second of the last write counts as stale."""
        return str(pod.obj["metadata"]["creationTimestamp"]) <= self.record.written_at

    def _first_wave(self, agents: list[Workload]) -> Wave:
        """Also takes in the pods that an interrupted run replaced but never saw prove themselves."""
        pods = [pod for pod in self.pods.of(agents) if pod.node not in self.record.excused_nodes]
        begun = {pod.node for pod in pods if not self._is_stale(pod)}
        nodes = self.pods.live_nodes({*self.record.first_nodes, *begun}) if agents else set()
        stale = [pod for pod in pods if pod.node in nodes and self._is_stale(pod)]
        self._delete(stale)
        return Wave(agents, {pod.uid for pod in stale}, len(nodes), nodes)

    def _operated_wave(self) -> Wave:
        """The operator replaces these pods at its own pace; the first to be replaced are the proof."""
        agents = self.pods.workloads(self.record.operated)
        pods = self.pods.on_live_nodes(self.pods.of(agents))
        failing = {pod.node for pod in pods} & set(self.record.failing_nodes) - set(self.record.excused_nodes)
        # It can act within the second, so age says nothing here.
        before = {each.partition(":")[0] for each in self.record.old_pods}
        old = {pod.uid for pod in pods if pod.uid[:8] in before}
        return Wave(agents, old, len(failing) or min(len(pods), 1), failing or None)

    def _helper_waves(self, helper: Workload, *, all_at_once: bool) -> Iterator[Wave]:
        pods = self.pods.on_live_nodes(self.pods.of([helper]))
        if changes := _on(helper.ref, self.record.changes):
            # A new template: the Deployment's own strategy replaces the pods.
            self._release(helper.ref)
            old = {pod.uid for pod in pods if not _carries(pod, changes)}
            yield Wave([helper], old, min(len(pods), helper.obj["spec"]["replicas"]))
            return
        stale = [pod for pod in pods if self._is_stale(pod)]
        for batch in [stale] if all_at_once else ([pod] for pod in stale):
            before = {pod.uid for pod in self.pods.of([helper])}
            self._delete(batch)
            yield Wave([helper], before, len(batch))

    def _batches(self, agents: list[Workload], pods: list[Pod]) -> Iterator[list[Pod]]:
        """At the DaemonSet's own pace, leaving out nodes that are down by the time their turn comes."""
        size = min((each.max_unavailable(each.desired or 0) for each in agents if each.desired), default=1)
        for start in range(0, len(pods), size):
            yield self.pods.on_live_nodes(pods[start : start + size])

    def _replace(self, agents: list[Workload], batch: list[Pod]) -> Wave:
        self._delete(batch)
        nodes = {pod.node for pod in batch}
        return Wave(agents, {pod.uid for pod in batch}, len(nodes), nodes)

    def _delete(self, pods: list[Pod]) -> None:
        if pods:
            self.journal.renew()
            self.pods.delete(pods)

    def _restore_pods(self) -> None:
        record, untouched = self.record, set(self.record.old_pods)
        agents, helpers = self._restarted()
        for helper in helpers:
            self._release(helper.ref)
        self.pods.await_controllers(record.restarts)
        reread = [each for each in helpers if not _on(each.ref, record.changes) and each.ref not in record.operator]
        touched = [pod for pod in self.pods.of(reread) if fingerprint(pod) not in untouched]
        # The operator remembers an address whose ConfigMap is gone until it restarts.
        self._delete(self.pods.on_live_nodes([*touched, *self.pods.of(self.pods.workloads(record.operator))]))
        touched = self.pods.on_live_nodes([pod for pod in self.pods.of(agents) if fingerprint(pod) not in untouched])
        was_failing = {*record.failing_nodes, *record.excused_nodes}
        now = self.client.now()
        broken = [pod for pod in touched if pod.health(now) is not Health.HEALTHY]
        self._delete([pod for pod in broken if pod.node in was_failing])
        self.pods.await_health([self._replace(agents, [pod for pod in broken if pod.node not in was_failing])], 0)
        # Nodes that failed before go last, since they may well fail again; the very last are not waited for.
        serving = [pod for pod in touched if pod.health(now) is Health.HEALTHY]
        serving.sort(key=lambda pod: (pod.node in was_failing, pod.node))
        for batch in self._batches(agents, serving):
            wave = self._replace(agents, batch)
            if not (batch and batch[-1] is serving[-1] and batch[-1].node in was_failing):
                self.pods.await_health([wave], 0)

    def _release_all(self) -> None:
        for ref in edited(self.record.holds):
            self._release(ref)

    def _release(self, ref: Ref) -> None:
        holds = _on(ref, self.record.holds)
        self.writer.apply(ref, [hold.reverse for hold in holds], "skip")
        self.writer.return_ownership(ref, holds)


def _on(ref: Ref, changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.ref == ref]


def _carries(pod: Pod, changes: Sequence[Change]) -> bool:
    return all(fields.get({"spec": {"template": pod.obj}}, change.path) == change.new for change in changes)
