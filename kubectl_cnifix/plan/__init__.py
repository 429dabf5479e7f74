"""Pure: the intents on Findings become one Plan, which the preview, the dry run and the real run all use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.calico_operator import OperatedCalico
from kubectl_cnifix.cni.owners import owner_of
from kubectl_cnifix.model import fields
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.finding import Finding
from kubectl_cnifix.model.intents import SetApiAddress
from kubectl_cnifix.model.objects import Ref
from kubectl_cnifix.model.pod import Health
from kubectl_cnifix.model.workload import Workload
from kubectl_cnifix.plan.fix import Fix, Request, fix_for


@dataclass(frozen=True)
class Takeover:
    """An edit to a value that someone else set."""

    edit: Edit
    manager: str
    needs_force: bool


@dataclass(frozen=True)
class Plan:
    install: Install
    fixes: tuple[Fix, ...]
    # The errors that it leaves alone.
    others: tuple[Finding, ...]

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        # Where two fixes rewrite one JSON value, the family fix includes the other.
        ordered = sorted(self.fixes, key=lambda fix: bool(fix.finding and fix.finding.code == "ip-family-mismatch"))
        merged = {(edit.ref, edit.path): edit for fix in ordered for edit in fix.edits}
        return tuple(sorted(merged.values(), key=lambda edit: edit.ref))

    @property
    def findings(self) -> list[Finding]:
        return [fix.finding for fix in self.fixes if fix.finding]

    @property
    def operator(self) -> Workload | None:
        return self.install.operator if isinstance(self.install, OperatedCalico) else None

    @property
    def is_operated(self) -> bool:
        return isinstance(self.install, OperatedCalico)

    @cached_property
    def restarts(self) -> list[Workload]:
        """The workloads whose pods `apply` replaces."""
        if self.is_operated:
            return [self.operator] if self.operator and self.is_failing(self.operator) else []
        return [each for each in self.install.workloads if any(_reaches(edit, each) for edit in self.edits)]

    def is_failing(self, workload: Workload) -> bool:
        snapshot = self.install.snapshot
        return any(pod.node and pod.health(snapshot.now) is Health.FAILING for pod in snapshot.pods_of(workload))

    @cached_property
    def excused_nodes(self) -> set[str]:
        """Broken by something this plan does not cure, so they can prove nothing about it."""
        asked_outright = any(fix.finding is None for fix in self.fixes)
        incurable = (each for each in self.others if not (asked_outright and each.code in _CURABLE_ON_REQUEST))
        return {node for each in incurable for node in each.broken if node in self.install.pods}

    @cached_property
    def failing_nodes(self) -> set[str]:
        now, broken = (
            self.install.snapshot.now,
            {node for each in (*self.findings, *self.others) for node in each.broken},
        )
        return {
            node for node, pod in self.install.pods.items() if node in broken and pod.health(now) is not Health.HEALTHY
        }

    @cached_property
    def first_nodes(self) -> list[str]:
        """The failing nodes. With none, one node: a worker, since a control-plane node can hide a wrong address."""
        if failing := self.failing_nodes - self.excused_nodes:
            return sorted(failing)
        nodes, named = self.install.snapshot.nodes, {node for each in self.findings for node in each.nodes}
        candidates = sorted(
            set(self.install.pods) - self.excused_nodes,
            key=lambda name: (name in nodes and nodes[name].is_control_plane, name not in named, name),
        )
        return candidates[:1]

    @cached_property
    def takeovers(self) -> list[Takeover]:
        found = []
        for edit in self.edits:
            obj = self.install.snapshot.objects.get(edit.ref, {})
            entries = fields.owners(obj, edit.path)
            managers = sorted({each.get("manager", "") for each in entries} - {fields.MANAGER})
            if edit.old is None or (entries and not managers):
                continue
            owner = owner_of(obj)
            standing = [name for name in managers if not name.startswith(("kubectl", "before-first-apply"))]
            # Several live managers work through `kubectl apply`, so only a hand edit is surely not theirs.
            by_hand = bool(managers) and set(managers) <= {"kubectl-edit", "kubectl-patch", "kubectl-set"}
            if owner.is_live and not by_hand:
                found.append(Takeover(edit, owner.name, True))
            else:
                found.append(Takeover(edit, next(iter(standing or managers), "the manifest"), bool(standing)))
        return found


# An address or interface that the user names may cure these, so their nodes go first and must recover.
_CURABLE_ON_REQUEST = (
    *("api-override-invalid", "api-unreachable", "cni-unhealthy", "kube-proxy-unavailable"),
    *("route-missing", "service-cidr-in-pod-cidr", "wrong-node-address"),
)


def fixes_for(installs: Sequence[Install], findings: Iterable[Finding], request: Request) -> dict[Finding, Fix]:
    """What `apply` would do about each finding that asks for something."""
    asking = [finding for finding in findings if finding.intents]
    # One address serves a whole plan, so none may be one that any finding saw fail.
    avoid = frozenset(
        each for one in asking for intent in one.intents if isinstance(intent, SetApiAddress) for each in intent.avoid
    )
    fixes = {}
    for finding in asking:
        named = [each for each in installs if each.name == finding.component and not each.is_idle]
        install = max(named, key=lambda each: len(set(finding.nodes) & set(each.pods)), default=None)
        intents = (replace(each, avoid=avoid) if isinstance(each, SetApiAddress) else each for each in finding.intents)
        if install:
            fixes[finding] = fix_for(install, finding, intents, request)
    return fixes


def make_plan(installs: Sequence[Install], findings: Sequence[Finding], request: Request) -> Plan | None:
    """The plan for the first plugin that has something to change."""
    wanted = [each for each in findings if (each.code in request.only if request.only else each.severity == "error")]
    fixes = [fix for fix in fixes_for(installs, wanted, request).values() if fix.edits]
    if request.explicit:
        candidates = sorted(installs, key=lambda each: (not each.networks_pods, each.is_idle))
        install = fixes[0].install if fixes else next(iter(candidates), None)
        if install is None:
            raise UserError("no network plugin was found to change; run `kubectl cnifix check`")
        asked = fix_for(install, None, request.explicit, request)
        if asked.refusal:
            raise UserError(f"cannot do that to {install.title}. {asked.refusal}")
        if not set(asked.edits) <= {edit for fix in fixes for edit in fix.edits}:
            fixes.append(asked)
    if not fixes:
        return None
    chosen = tuple(fix for fix in fixes if fix.install is fixes[0].install)
    covered = {fix.finding for fix in chosen}
    return Plan(
        chosen[0].install, chosen, tuple(each for each in findings if each.severity == "error" and each not in covered)
    )


def _reaches(edit: Edit, workload: Workload) -> bool:
    keys = workload.config_maps.get(edit.ref, ())
    return edit.ref == workload.ref or "*" in keys or edit.path[-1] in keys


def edited(edits: Iterable[Edit]) -> dict[Ref, list[Edit]]:
    """By object. ConfigMaps sort first, which is also the order to write in."""
    by_object: dict[Ref, list[Edit]] = {}
    for edit in sorted(edits, key=lambda edit: edit.ref):
        by_object.setdefault(edit.ref, []).append(edit)
    return by_object
