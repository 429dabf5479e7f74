"""Edit JSON that is stored as text, changing one object's keys and leaving the rest as it was written."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from kubectl_cnifix.model.objects import Obj


def read_object(text: str | None, key: str | None = None) -> Obj | None:
    """The whole document, or the object under the first `key`. The text around that need not be valid JSON."""
    found = _locate(text or "", key)
    return found[0] if found else None


def update_object(text: str, changes: Mapping[str, Any], key: str | None = None) -> str:
    """Set keys in the object that `read_object` finds. None removes one."""
    found = _locate(text, key)
    if found is None:
        raise ValueError("no such object")
    old, start, end = found
    new = {name: value for name, value in {**old, **changes}.items() if value is not None or name not in changes}
    if new == old:
        return text
    line = text[text.rfind("\n", 0, start) + 1 : start]
    margin = line[: len(line) - len(line.lstrip())]
    inner = re.match(r"\{ *\r?\n( *)", text[start:])
    step = max(len(inner[1]) - len(margin), 1) if inner else None
    return text[:start] + json.dumps(new, indent=step, ensure_ascii=False).replace("\n", "\n" + margin) + text[end:]


def _locate(text: str, key: str | None) -> tuple[Obj, int, int] | None:
    opening = re.search(rf'"{key}"\s*:\s*(?=\{{)' if key else r"\A\s*(?=\{)", text)
    if not opening:
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text, opening.end())
    except (ValueError, RecursionError):
        return None
    return value, opening.end(), end
