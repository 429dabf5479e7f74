"""Collect from an API server in narrowing stages, so the cost follows the CNI and not the workload."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, zip_longest

from kubectl_cnifix.cni import recognise
from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.calico_operator import OPERATOR, OperatedCalico
from kubectl_cnifix.collect.reader import Reader
from kubectl_cnifix.kube.client import Client
from kubectl_cnifix.kube.transport import MAX_CONNECTIONS
from kubectl_cnifix.model import cluster
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.objects import Ref, dig
from kubectl_cnifix.model.pod import Health, LogKey, Pod
from kubectl_cnifix.model.snapshot import SANDBOX_REASONS, Snapshot, event_node, event_subject, event_time
from kubectl_cnifix.model.workload import Workload

# Up to this many pods of one workload, or of one way of failing, are read in full.
SAMPLE = 20
LOG_BUDGET_SECONDS = 15

_SYSTEM = "kube-system"
_USUAL_NAMESPACES = (_SYSTEM, "kube-flannel", "calico-system")

Task = Callable[[], object]


def collect_live(client: Client, namespace: str | None = None) -> Snapshot:
    pool = ThreadPoolExecutor(MAX_CONNECTIONS)
    try:
        return _Collection(Reader(client), pool, namespace).run()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Collection:
    def __init__(self, reader: Reader, pool: ThreadPoolExecutor, namespace: str | None) -> None:
        self.reader, self.pool, self.namespace = reader, pool, namespace

    def run(self) -> Snapshot:
        reader = self.reader
        reader.version()
        # The slowest read, and nothing needs it until pods are sampled.
        nodes = self.pool.submit(reader.read, Ref("Node"))
        self._all(self._foundations())
        self._all(self._helpers(recognise(reader.snapshot(without="Node"))))
        self._all(self._plugin_objects(reader.snapshot(without="Node")))
        nodes.result()
        snapshot = reader.snapshot()
        troubled = [*self._sample(snapshot), *_failing_dns(snapshot)]
        self._all(chain(self._details(snapshot, troubled), self._surroundings(snapshot, troubled)))
        self._all(self._witnesses(reader.snapshot(without="Node"), troubled))
        self._all(self._logs(reader.snapshot(without="PodSummary")))
        return reader.snapshot()

    def _all(self, tasks: Iterable[Task]) -> None:
        for future in [self.pool.submit(task) for task in tasks]:
            future.result()

    def _foundations(self) -> Iterator[Task]:
        reader = self.reader
        yield self._daemon_sets
        yield self._api_endpoints
        for ref in (cluster.API_SERVICE, cluster.KUBEADM_CONFIG, cluster.KUBE_PROXY_CONFIG, cluster.CLUSTER_INFO):
            yield partial(reader.read, ref)
        control_plane = "component in (kube-apiserver,kube-controller-manager)"
        yield partial(reader.few, Ref("Pod", _SYSTEM), control_plane)
        yield partial(reader.few, Ref("Pod", _SYSTEM), "k8s-app in (kube-dns,yurt-hub,yurthub)")
        yield partial(reader.search, Ref("Deployment", _SYSTEM), fieldSelector="metadata.name=yurt-manager", quiet=True)
        for reason in SANDBOX_REASONS:
            yield partial(reader.first_page, Ref("Event"), fieldSelector=f"reason={reason}")

    def _daemon_sets(self) -> None:
        reader = self.reader
        if self.namespace:
            reader.read(Ref("DaemonSet", self.namespace))
            reader.read(Ref("DaemonSet", _SYSTEM, "kube-proxy"))
        elif not reader.read(Ref("DaemonSet")):
            for namespace in _USUAL_NAMESPACES:
                reader.search(Ref("DaemonSet", namespace), complete=True, quiet=True)
        operated = any(isinstance(each, OperatedCalico) for each in recognise(reader.snapshot()))
        scope = Ref("Deployment", "" if operated else self.namespace or "")
        if not reader.search(scope, fieldSelector=f"metadata.name={OPERATOR}", quiet=True) and operated:
            reader.read(Ref("Deployment", OPERATOR, OPERATOR))
        if self.namespace and not operated and Ref("Deployment", self.namespace, OPERATOR) in reader.objects:
            reader.read(Ref("DaemonSet", "calico-system"))

    def _api_endpoints(self) -> None:
        self.reader.read(cluster.API_SLICE)
        if cluster.API_SLICE not in self.reader.objects:
            self.reader.read(cluster.API_ENDPOINTS)

    def _helpers(self, installs: list[Install]) -> Iterator[Task]:
        for namespace in {agent.ref.namespace for each in installs if each.helper_names for agent in each.agents}:
            yield partial(self.reader.read, Ref("Deployment", namespace))

    def _plugin_objects(self, snapshot: Snapshot) -> Iterator[Task]:
        installs = recognise(snapshot)
        for workload in (workload for each in installs for workload in each.workloads):
            yield partial(self._pods, workload)
        for ref in {ref for each in installs for ref in (*each.wanted(), each.journal)}:
            yield partial(self.reader.read, ref)

    def _pods(self, workload: Workload) -> None:
        scope = Ref("Pod", workload.ref.namespace)
        if workload.ref.kind != "DaemonSet" or (workload.desired or 0) <= SAMPLE:
            self.reader.few(scope, workload.selector, complete=True)
            return
        self.reader.summaries(workload)
        if dig(workload.obj, "status", "updatedNumberScheduled", default=0) < (workload.desired or 0):
            # Rows show no image, so fetch one pod that a rollout has not reached.
            older = f"{workload.selector},pod-template-generation!={dig(workload.obj, 'metadata', 'generation')}"
            self.reader.first_page(scope, 1, labelSelector=older)

    def _sample(self, snapshot: Snapshot) -> list[Pod]:
        """The plugins' pods that may be in trouble: up to SAMPLE for each way of failing."""
        ways: dict[object, list[Pod]] = defaultdict(list)
        for workload in (workload for each in recognise(snapshot) for workload in each.workloads):
            for pod in snapshot.pods_of(workload):
                waiting = pod.node in snapshot.nodes and snapshot.nodes[pod.node].awaits_network
                if waiting or pod.health(snapshot.now) is not Health.HEALTHY:
                    ways[workload.ref, pod.obj.get("trouble")].append(pod)
        return [pod for pods in ways.values() for pod in _varied(pods, snapshot)]

    def _details(self, snapshot: Snapshot, troubled: list[Pod]) -> Iterator[Task]:
        """The sampled pods in full, and a sample of the pods whose sandboxes failed."""
        reader = self.reader
        yield from (partial(reader.read, pod.ref) for pod in troubled if pod.is_summary)
        latest: dict[tuple[str, str], Ref] = {}
        for event in sorted(snapshot.all("Event"), key=event_time, reverse=True):
            latest.setdefault((event_node(event), event.get("message", "")[-30:]), event_subject(event))
        yield from (partial(reader.read, ref) for ref in list(dict.fromkeys(latest.values()))[:SAMPLE])

    def _surroundings(self, snapshot: Snapshot, troubled: list[Pod]) -> Iterator[Task]:
        """Warnings and kube-proxy, which matter only when something is wrong."""
        reader, kube_proxy, installs = self.reader, Cluster(snapshot).kube_proxy, recognise(snapshot)
        is_unwell = troubled or snapshot.all("Event") or any(node.awaits_network for node in snapshot.live_nodes)
        at_risk = any(each.replaces_kube_proxy and each.has_direct_address is False for each in installs)
        if not kube_proxy and (is_unwell or at_risk):
            # Some distributions run it as static pods.
            for label in ("component", "k8s-app"):
                yield partial(reader.search, Ref("Pod", _SYSTEM), labelSelector=f"{label}=kube-proxy")
        if not is_unwell:
            return
        for namespace in {workload.ref.namespace for each in installs for workload in each.workloads}:
            yield partial(self._warnings, namespace, [pod for pod in troubled if pod.namespace == namespace])
        for namespace in {_SYSTEM, *(pod.namespace for pod in troubled)}:
            yield partial(reader.first_page, Ref("Event", namespace), fieldSelector="reason=SandboxChanged")
        if kube_proxy:
            yield partial(self._pods, kube_proxy)

    def _warnings(self, namespace: str, troubled: list[Pod]) -> None:
        scope = Ref("Event", namespace)
        if self.reader.first_page(scope, fieldSelector="type=Warning"):
            # A crash explains itself in the log; a failing probe only in its event.
            for pod in [pod for pod in troubled if "crashing" not in pod.obj.get("trouble", "")][:5]:
                self.reader.first_page(scope, fieldSelector=f"type=Warning,involvedObject.name={pod.name}")

    def _witnesses(self, snapshot: Snapshot, troubled: list[Pod]) -> Iterator[Task]:
        """kube-proxy on a few of the failing nodes, the unready ones first."""
        by_node = Cluster(snapshot).kube_proxy_pods if troubled else {}
        beside = sorted((by_node[pod.node] for pod in troubled if pod.node in by_node), key=lambda pod: pod.is_ready)
        yield from (partial(self.reader.read, pod.ref) for pod in beside[:3] if pod.is_summary)

    def _logs(self, snapshot: Snapshot) -> Iterator[Task]:
        now, deadline = snapshot.now, time.monotonic() + LOG_BUDGET_SECONDS
        installs = recognise(snapshot)
        pods = [pod for each in installs for workload in each.workloads for pod in snapshot.pods_of(workload)]
        pods += _failing_dns(snapshot)
        # An operator that has made nothing says why only in its log.
        for operator in (each.operator for each in installs if isinstance(each, OperatedCalico) and not each.agents):
            for pod in snapshot.pods_of(operator) if operator else ():
                yield partial(self._read_logs, pod.log_keys(pod.statuses)[:1], deadline)
        failing = [pod for pod in pods if not pod.is_summary and pod.health(now) is Health.FAILING]
        for pod in failing:
            yield partial(self._read_logs, pod.log_keys(pod.suspect_containers(now)), deadline)
        by_node = Cluster(snapshot).kube_proxy_pods if failing else {}
        for proxy in filter(None, map(by_node.get, {pod.node for pod in failing})):
            yield partial(self._read_logs, proxy.log_keys(proxy.statuses), deadline)

    def _read_logs(self, keys: list[LogKey], deadline: float) -> None:
        for key in keys:
            if time.monotonic() > deadline:
                self.reader.skip(f"logs of {key.pod}", f"reading logs had already taken {LOG_BUDGET_SECONDS} s")
                return
            if not self.reader.log(key):
                return


def _failing_dns(snapshot: Snapshot) -> list[Pod]:
    return [pod for pod in Cluster(snapshot).dns_pods if pod.node and pod.health(snapshot.now) is Health.FAILING][:2]


def _varied(pods: list[Pod], snapshot: Snapshot) -> list[Pod]:
    """Draw from every kind of node in turn, and evenly within each, so a second cause is likely to be seen."""
    kinds: dict[object, list[Pod]] = defaultdict(list)
    for pod in sorted(pods, key=lambda pod: pod.node):
        node = snapshot.nodes.get(pod.node)
        traits = node and (
            node.is_control_plane,
            bool(node.obj.get("spec")),
            node.info("kubeletVersion"),
            node.info("kernelVersion"),
        )
        kinds[traits].append(pod)
    spread = (group[:: -(-len(group) // SAMPLE)] for group in kinds.values())
    return list(filter(None, chain.from_iterable(zip_longest(*spread))))[:SAMPLE]
