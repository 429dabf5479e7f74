"""Rewrite `managedFields` so that restored values belong to whoever had them.

Otherwise cnifix would still own them, and its next apply would blank them.
"""

from __future__ import annotations

from collections.abc import Sequence

from kubectl_cnifix.model import fields
from kubectl_cnifix.model.objects import Obj
from kubectl_cnifix.rollout.record import Change


def restored(entries: list[Obj], changes: Sequence[Change]) -> list[Obj]:
    for change in changes:
        keys = [fields.managed_key(step) for step in change.path]
        if not any(map(fields.is_ours, change.owners)):
            for entry in filter(fields.is_ours, entries):
                _remove(entry["fieldsV1"], keys)
        for header in change.owners:
            owner = next((each for each in entries if _identity(each) == _identity(header)), None)
            if owner is None:
                entries.append(owner := {**header, "fieldsV1": {}})
            _add(owner["fieldsV1"], keys)
    return [entry for entry in entries if entry.get("fieldsV1")]


def _identity(entry: Obj) -> tuple[object, ...]:
    return tuple(entry.get(key) for key in ("manager", "operation", "subresource"))


def _add(tree: Obj, keys: Sequence[str]) -> None:
    for key in keys:
        # An empty node stands for the field itself, which takes a dot once it has children.
        if tree.get(key) == {} and key != keys[-1]:
            tree[key]["."] = {}
        tree = tree.setdefault(key, {})


def _remove(tree: Obj, keys: Sequence[str]) -> None:
    """Take a leaf out, with any list items and parents that were owned only to reach it."""
    below = tree.get(keys[0])
    if below is None:
        return
    if len(keys) > 1:
        _remove(below, keys[1:])
    if len(keys) == 1 or not set(below) - ({".", "f:name"} if keys[0].startswith("k:") else {"."}):
        del tree[keys[0]]
