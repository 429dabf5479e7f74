"""The working state of one diagnosis: the symptoms still open, and the findings so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from kubectl_cnifix.cni import recognise
from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.builtin import built_in_network
from kubectl_cnifix.diagnose.sandboxes import sandbox_symptoms
from kubectl_cnifix.diagnose.symptoms import Symptom, pod_symptoms
from kubectl_cnifix.diagnose.witnesses import dns_symptoms
from kubectl_cnifix.matrix.rows import Matrix
from kubectl_cnifix.model.catalogue import Severity
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.finding import Finding
from kubectl_cnifix.model.intents import Intent
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.objects import dig
from kubectl_cnifix.model.pod import PROOF_SECONDS, Health
from kubectl_cnifix.model.snapshot import Skip, Snapshot
from kubectl_cnifix.model.text import listing
from kubectl_cnifix.model.version import Minor

Key = TypeVar("Key", bound=Hashable)


class Case:
    """Rules run in order. Each takes the symptoms it can explain, so no symptom is reported twice."""

    def __init__(self, snapshot: Snapshot, matrix: Matrix, target: Minor | None) -> None:
        self.snapshot, self.matrix, self.target = snapshot, matrix, target
        self.cluster = Cluster(snapshot)
        self.installs = recognise(snapshot)
        self.findings: list[Finding] = []
        self.skipped: list[Skip] = list(snapshot.skipped)
        self.open: list[Symptom] = []
        for install in self.installs:
            symptoms, skipped = pod_symptoms(install)
            self.open += symptoms
            self.skipped += skipped
        self._failing = {(each.install, each.node) for each in self.open if not each.in_helper}
        speaking = {(each.install, each.node) for each in self.open if not (each.in_helper or each.is_vague)}
        for each in sandbox_symptoms(snapshot, self.installs):
            # Sandboxes fail wherever the agent does. They add something only if the agent itself gave no reason.
            adds_a_reason = (each.install, each.node) not in speaking and not _follows_from_agent(each)
            if adds_a_reason or not self.is_failing(each.install, each.node):
                self.open.append(each)
        self.open += dns_symptoms(self.cluster, self.installs)
        self.symptoms = tuple(self.open)

    @property
    def kubernetes(self) -> Minor | None:
        """The minor that versions are judged against."""
        return self.target or (self.cluster.version.line if self.cluster.version else None)

    @property
    def active(self) -> list[Install]:
        return [install for install in self.installs if not install.is_idle]

    def take(self, wanted: Callable[[Symptom], object]) -> list[Symptom]:
        taken: list[Symptom] = []
        left: list[Symptom] = []
        for symptom in self.open:
            (taken if wanted(symptom) else left).append(symptom)
        self.open = left
        return taken

    def take_kind(self, kind: str, install: Install | None) -> list[Symptom]:
        return self.take(lambda each: each.kind == kind and each.install is install)

    def is_failing(self, install: Install | None, node: str) -> bool:
        return (install, node) in self._failing

    def is_proven(self, install: Install, node: str) -> bool:
        """Its agent there has worked for long enough to overrule a prediction that it cannot start."""
        pod, now = install.pods.get(node), self.snapshot.now
        if not install.pods:
            # Its pods are out of sight, so the DaemonSet's own count has to do.
            return any(
                each.desired and dig(each.obj, "status", "numberReady") == each.desired for each in install.agents
            )
        return bool(pod and pod.health(now) is Health.HEALTHY and pod.uptime(now) >= PROOF_SECONDS)

    def nodes_of(self, install: Install) -> list[Node]:
        """The nodes that are up and that its agent is meant for."""
        return [
            node
            for node in self.snapshot.live_nodes
            if node.name in install.pods
            or (node.info("operatingSystem") != "windows" and any(agent.may_run_on(node) for agent in install.agents))
        ]

    @property
    def explained(self) -> set[str]:
        return {node for finding in self.findings if finding.severity == "error" for node in finding.nodes}

    def title(self, install: Install | None) -> str:
        return install.title if install else "The network plugin"

    def report(
        self,
        code: str,
        install: Install | None,
        symptoms: Sequence[Symptom],
        *,
        summary: str,
        cause: str,
        remedy: str,
        evidence: Iterable[str] = (),
        commands: Iterable[str] = (),
        predicted: Iterable[str] = (),
        intents: Iterable[Intent] = (),
        lowered_to: Severity | None = None,
        component: str | None = None,
    ) -> None:
        """Add a finding. `{nodes}` in the summary or the remedy stands for the nodes concerned."""
        nodes = {*(each.node for each in symptoms), *predicted} - {""}
        if not lowered_to:
            # A failure with no message of its own, on a node where a cause is known, is put down to that cause.
            symptoms = [
                *symptoms,
                *self.take(lambda each: each.is_vague and each.node in nodes and install in (None, each.install)),
            ]
        names = listing(sorted(nodes)) or "every node"
        provided = built_in_network(self.snapshot) if not (install or component) else None
        self.findings.append(
            Finding(
                code=code,
                component=component or (install.name if install else provided[0] if provided else "cni"),
                summary=summary.replace("{nodes}", names),
                cause=cause,
                remedy=remedy.replace("{nodes}", names),
                evidence=(*(each.evidence for each in symptoms[:1]), *filter(None, evidence)),
                commands=tuple(commands),
                nodes=tuple(sorted(nodes)),
                broken=frozenset(each.node for each in symptoms),
                intents=tuple(intents),
                lowered_to=lowered_to,
            )
        )


def _follows_from_agent(symptom: Symptom) -> bool:
    own_binary = bool(symptom.install and symptom.details.get("plugin") in symptom.install.plugin_types)
    return symptom.is_vague or own_binary


def grouped(symptoms: Iterable[Symptom], key: Callable[[Symptom], Key]) -> dict[Key, list[Symptom]]:
    groups = defaultdict(list)
    for symptom in symptoms:
        groups[key(symptom)].append(symptom)
    return groups
