"""Replace pods, and wait until their successors have proved themselves."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from kubectl_cnifix.collect.trim import trim_page
from kubectl_cnifix.kube.client import Client
from kubectl_cnifix.kube.errors import KubeError, StatusError
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.objects import Obj, Ref, dig
from kubectl_cnifix.model.pod import Pod
from kubectl_cnifix.model.text import listing
from kubectl_cnifix.model.workload import Workload
from kubectl_cnifix.rollout import timing

# Up to this many nodes are asked about one by one; beyond it one list is cheaper.
_FEW = 3


class Unhealthy(Exception):
    """Health did not come. The message says where, and how it failed to."""


@dataclass(frozen=True)
class Wave:
    """`need` pods of these workloads, other than the `old` ones, must become healthy."""

    workloads: Sequence[Workload]
    old: Collection[str]
    need: int
    nodes: Collection[str] | None = None

    def __str__(self) -> str:
        return self.workloads[0].ref.name + (f" on {listing(sorted(self.nodes))}" if self.nodes else "")


class Pods:
    def __init__(self, client: Client, timeout: float, say: Callable[[str], None]) -> None:
        self.client, self.timeout, self.say = client, timeout, say
        self.proved = False

    def workloads(self, refs: Iterable[Ref]) -> list[Workload]:
        return [Workload(obj) for ref in refs if (obj := self.client.find(ref.url))]

    def of(self, workloads: Iterable[Workload], nodes: Collection[str] | None = None) -> list[Pod]:
        return [
            pod
            for each in workloads
            for query in _queries(nodes)
            for pod in map(Pod, self._list(Ref("Pod", each.ref.namespace), labelSelector=each.selector, **query))
            if each.owns(pod) and pod.node and not pod.is_leaving and (nodes is None or pod.node in nodes)
        ]

    def live_nodes(self, names: Collection[str]) -> set[str]:
        if len(names) > _FEW:
            nodes = self._list(Ref("Node"))
        else:
            nodes = [obj for name in names for obj in self._list(Ref("Node"), fieldSelector=f"metadata.name={name}")]
        return {node.name for node in map(Node, nodes) if not node.is_down} & set(names)

    def on_live_nodes(self, pods: Sequence[Pod]) -> list[Pod]:
        live = self.live_nodes({pod.node for pod in pods})
        return [pod for pod in pods if pod.node in live]

    def await_controllers(self, refs: Sequence[Ref]) -> None:
        """A pod deleted before its controller sees the new template would come back with the old one."""
        deadline = time.monotonic() + timing.CONTROLLER
        while time.monotonic() < deadline and any(
            dig(each.obj, "status", "observedGeneration", default=0) < each.obj["metadata"]["generation"]
            for each in self.workloads(refs)
        ):
            time.sleep(timing.POLL / 4)

    def delete(self, pods: Sequence[Pod]) -> None:
        if pods:
            self.say(f"Restarting {listing(f'{pod.name} on {pod.node}' for pod in pods)}.")
        for pod in pods:
            try:
                self.client.write("DELETE", pod.ref.url, {"preconditions": {"uid": pod.uid}})
            except StatusError as error:
                if error.status not in (404, 409):
                    raise

    def await_health(self, waves: Sequence[Wave], proof: float) -> None:
        """Raises Unhealthy on a crash loop, or after `timeout` with no progress."""
        waves = [wave for wave in waves if wave.need]
        watch, deadline, last_said = _Watch(), time.monotonic() + self.timeout, ""
        while waves:
            started = time.monotonic()
            try:
                seen = [self._successors(wave) for wave in waves]
            except KubeError:
                # The path to the API server may itself run through the network being restarted.
                if started > deadline:
                    raise
                time.sleep(timing.POLL)
                continue
            if watch.observe([pod for pods in seen for pod in pods]):
                deadline = time.monotonic() + self.timeout
            pairs = list(zip(waves, seen, strict=True))
            waiting = [wave for wave, pods in pairs if watch.ready_for(pods, 0) < wave.need]
            if all(watch.ready_for(pods, proof) >= wave.need for wave, pods in pairs):
                self.say(f"Healthy: {listing(waves)}.")
                self.proved = True
                return
            if waiting and time.monotonic() > deadline:
                raise Unhealthy(f"{listing(waiting)} made no progress for {self.timeout:.0f} s")
            status = f"Waiting for {listing(waiting)}." if waiting else f"Ready. Watching for {proof:.0f} s more."
            if status != last_said:
                self.say(last_said := status)
            # Never spend more than a quarter of the time asking.
            time.sleep(max(timing.POLL, 3 * (time.monotonic() - started)))

    def _successors(self, wave: Wave) -> list[Pod]:
        return [pod for pod in self.of(wave.workloads, wave.nodes) if pod.uid not in wave.old]

    def _list(self, scope: Ref, **selectors: str) -> list[Obj]:
        return self.client.pages(scope.url, lambda page: trim_page(scope.kind, page), **selectors)


class _Watch:
    """What has been seen of some new pods over time."""

    def __init__(self) -> None:
        self._ready_since: dict[tuple[str, int], float] = {}
        self._milestones: set[object] = set()

    def observe(self, pods: Sequence[Pod]) -> bool:
        """True if some pod has got further than before. A restart, or a lapse in readiness, resets its clock."""
        for pod in filter(_is_looping, pods):
            raise Unhealthy(f"{pod.name} on {pod.node} keeps crashing")
        ready = [(pod.uid, pod.restarts) for pod in pods if pod.is_ready]
        self._ready_since = {run: self._ready_since.get(run, time.monotonic()) for run in ready}
        known = len(self._milestones)
        for pod in pods:
            self._milestones.add(
                (pod.node, pod.owner.get("name"), sum(bool(each.get("ready")) for each in pod.statuses))
            )
        return len(self._milestones) > known

    def ready_for(self, pods: Sequence[Pod], seconds: float) -> int:
        """How many of them have been ready for that long."""
        cutoff = time.monotonic() - seconds
        return sum(self._ready_since[pod.uid, pod.restarts] <= cutoff for pod in pods if pod.is_ready)


def _is_looping(pod: Pod) -> bool:
    """One crash may be a race with a neighbour that is restarting too."""
    backing_off = any(dig(status, "state", "waiting", "reason") == "CrashLoopBackOff" for status in pod.statuses)
    return pod.restarts >= 2 or backing_off


def _queries(nodes: Collection[str] | None) -> list[dict[str, str]]:
    """Polling a few nodes goes to the server's cache, where it costs nothing; etcd would scan the namespace."""
    if nodes is None or len(nodes) > _FEW:
        return [{}]
    return [{"fieldSelector": f"spec.nodeName={node}", "resourceVersion": "0"} for node in nodes]
