"""YAML in and out, with the fast parser where PyYAML has it."""

from __future__ import annotations

from typing import Any

import yaml

Loader: type[yaml.SafeLoader] = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

MAX_DEPTH = 100
MAX_ALIASED_NODES = 1_000_000

_CONSTANTS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}


class LimitError(yaml.YAMLError):
    """A document is nested or aliased past the stated limits."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)


def dump(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=1000)


def load_untrusted(text: str) -> list[Any]:
    """Every document in `text`, as JSON-like data in which times and decimals stay text.

    Built from parser events because PyYAML's own composer recurses in C without a limit.
    """
    documents: list[Any] = []
    open_nodes: list[tuple[list[Any], str | None, int]] = []
    siblings = documents
    anchors: dict[str | None, tuple[Any, int]] = {}
    nodes = aliased = 0
    for event in yaml.parse(text, Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((siblings, event.anchor, nodes))
            siblings = []
            if len(open_nodes) > MAX_DEPTH:
                raise LimitError(f"it is nested more than {MAX_DEPTH} levels deep")
            continue
        if isinstance(event, yaml.ScalarEvent):
            value, anchor, start = event.value if event.style else _plain(event.value), event.anchor, nodes
        elif isinstance(event, yaml.CollectionEndEvent):
            value = _mapping(siblings) if isinstance(event, yaml.MappingEndEvent) else siblings
            siblings, anchor, start = open_nodes.pop()
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise LimitError("an alias refers to itself or to no anchor")
            (value, size), anchor, start = anchors[event.anchor], None, nodes
            nodes, aliased = nodes + size, aliased + size
            if aliased > MAX_ALIASED_NODES:
                raise LimitError(f"its aliases expand to more than {MAX_ALIASED_NODES:,} values")
        else:
            continue
        nodes += 1
        siblings.append(value)
        if anchor:
            anchors[anchor] = (value, nodes - start)
    return documents


def load_embedded(text: str | None) -> dict[str, Any]:
    """A mapping stored as text in a ConfigMap; empty when it is anything else."""
    try:
        documents = load_untrusted(text or "")
    except (yaml.YAMLError, UnicodeError):
        return {}
    return next((document for document in documents if isinstance(document, dict)), {})


def describe(error: Exception) -> str:
    """What is wrong and where, without quoting the file, which may hold credentials."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    return str(error).partition("\n")[0]


def _plain(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    return int(text) if len(text) < 19 and text.isascii() and text.isdigit() else text


def _mapping(flat: list[Any]) -> dict[Any, Any]:
    pairs = {key: value for key, value in zip(flat[::2], flat[1::2], strict=True) if isinstance(key, (str, int))}
    merged = pairs.pop("<<", None)
    for parent in merged if isinstance(merged, list) else [merged]:
        if isinstance(parent, dict):
            pairs = {**parent, **pairs}
    return pairs
