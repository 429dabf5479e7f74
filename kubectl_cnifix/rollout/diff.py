"""A unified diff of objects before and after, from the server's dry run or worked out locally."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from difflib import unified_diff
from typing import Any

from kubectl_cnifix.collect.trim import SAFE_ENV, SAFE_KEYS
from kubectl_cnifix.model import fields, yamlio
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.objects import Obj, Ref
from kubectl_cnifix.model.text import redact
from kubectl_cnifix.plan import edited
from kubectl_cnifix.rollout.writer import Writer

_HIDDEN = "(not shown)"


def diff_of(
    edits: Sequence[Edit], objects: Mapping[Ref, Obj | None], rehearser: Writer | None, doomed: Sequence[Ref] = ()
) -> str:
    """`doomed` ConfigMaps are deleted if the edits leave them empty."""
    lines: list[str] = []
    for ref, own in edited(edits).items():
        before = objects.get(ref)
        if before is None and (ref.kind != "ConfigMap" or all(edit.new is None for edit in own)):
            continue
        before, after = rehearser.rehearse(ref, own) if rehearser else (before, _locally(ref, before, own))
        gone = ref in doomed and not after.get("data")
        name = "/".join(ref)
        lines += unified_diff(
            _display(ref, before),
            _display(ref, None if gone else after),
            f"live/{name}",
            f"planned/{name}",
            lineterm="",
        )
    return "\n".join(lines)


def _locally(ref: Ref, before: Obj | None, edits: Sequence[Edit]) -> Obj:
    after = deepcopy(before) or ref.skeleton()
    for edit in edits:
        if edit.new is not None:
            fields.put(after, edit.path, edit.new)
        elif edit.path[-2].startswith(fields.ITEM) and (variable := fields.get(after, edit.path[:-1])):
            fields.get(after, edit.path[:-2]).remove(variable)
        else:
            (fields.get(after, edit.path[:-1]) or {}).pop(edit.path[-1], None)
    return after


def _display(ref: Ref, obj: Obj | None) -> list[str]:
    if obj is None:
        return []
    shown = ref.skeleton()
    if labels := obj["metadata"].get("labels"):
        shown["metadata"]["labels"] = labels
    if data := obj.get("data"):
        shown["data"] = {key: value if key in SAFE_KEYS else _HIDDEN for key, value in data.items()}
    if "spec" in obj:
        shown["spec"] = _masked(obj["spec"])
    return redact(yamlio.dump(shown)).splitlines()


def _masked(value: Any) -> Any:
    """A diff's context lines must not print the credential next door."""
    if isinstance(value, list):
        return [_masked(each) for each in value]
    if not isinstance(value, dict):
        return value
    if "name" in value and "value" in value and value["name"] not in SAFE_ENV:
        return {**value, "value": _HIDDEN}
    return {key: _HIDDEN if key in ("args", "command", "annotations") else _masked(each) for key, each in value.items()}
