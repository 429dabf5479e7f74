"""One `apply`, with all that is needed to finish it or take it back from any machine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from kubectl_cnifix.model import fields
from kubectl_cnifix.model.fields import Edit, Path
from kubectl_cnifix.model.objects import Obj, Ref
from kubectl_cnifix.model.pod import PROOF_SECONDS, Pod

State = Literal["applying", "applied", "reverting"]

_STRATEGY = ("spec", "updateStrategy", "type")
_MIN_READY = ("spec", "minReadySeconds")
_PAUSED = ("spec", "paused")


@dataclass(frozen=True)
class Change(Edit):
    """An edit, with the `managedFields` entries (less their fields) that owned the value before it."""

    owners: tuple[Obj, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, edit: Edit, live: Obj | None) -> Change:
        entries = fields.owners(live, edit.path)
        headers = tuple({key: value for key, value in each.items() if key != "fieldsV1"} for each in entries)
        return cls(edit.ref, edit.path, edit.new, edit.old, headers)

    @property
    def reverse(self) -> Edit:
        return Edit(self.ref, self.path, self.old, self.new)


@dataclass
class Record:
    state: State
    started_at: str
    codes: list[str]
    # The --api-server and --interface it was asked for.
    request: str
    changes: list[Change]
    # Temporary settings that keep controllers from rolling pods by themselves.
    holds: list[Change]
    created: list[Ref]
    restarts: list[Ref]
    # Helpers that must be healthy before the agents can be.
    restart_first: list[Ref]
    # Rolled by an operator, which is itself restarted on undo.
    operated: list[Ref]
    operator: list[Ref]
    first_nodes: list[str]
    failing_nodes: list[str]
    excused_nodes: list[str]
    # Fingerprints of the pods that ran before; one that still matches has the old settings.
    old_pods: list[str]
    written_at: str = ""

    def encode(self) -> Obj:
        plain = dict(vars(self))
        for key in ("changes", "holds"):
            plain[key] = [vars(change) for change in plain[key]]
        return plain

    @classmethod
    def decode(cls, plain: Obj) -> Record:
        plain = dict(plain)
        for key in ("changes", "holds"):
            plain[key] = [
                Change(Ref(*each["ref"]), tuple(each["path"]), each["new"], each["old"], tuple(each["owners"]))
                for each in plain[key]
            ]
        for key in ("created", "restarts", "restart_first", "operated", "operator"):
            plain[key] = [Ref(*each) for each in plain[key]]
        return cls(**plain)


def fingerprint(pod: Pod) -> str:
    """Changes when a container restarts, because a restart rereads ConfigMaps."""
    return f"{pod.uid[:8]}:{pod.restarts}"


def holds_for(edits: Iterable[Edit], objects: Mapping[Ref, Obj | None]) -> list[Change]:
    """Only a changed template starts a rollout, so only then is there one to hold."""
    holds = []
    for ref in sorted({edit.ref for edit in edits if edit.ref.kind != "ConfigMap"}):
        live = objects.get(ref)
        wanted: dict[Path, Any] = {_PAUSED: True}
        if ref.kind == "DaemonSet":
            # minReadySeconds is a backstop, in case a re-applied manifest ends OnDelete early.
            wanted = {_STRATEGY: "OnDelete", _MIN_READY: max(PROOF_SECONDS, fields.get(live, _MIN_READY) or 0)}
        edits_needed = (Edit(ref, path, value, fields.get(live, path)) for path, value in wanted.items())
        holds += [Change.of(edit, live) for edit in edits_needed if live and edit.new != edit.old]
    return holds
