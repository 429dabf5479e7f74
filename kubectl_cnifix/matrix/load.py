"""Read and validate matrix files. Every error names its row."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields, replace
from datetime import date
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from kubectl_cnifix.matrix import rows
from kubectl_cnifix.model import yamlio
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.version import Minor, Version

FORMAT = 1

T = TypeVar("T")
Keyed = TypeVar("Keyed", rows.Release, rows.Recommendation, rows.Skew, rows.KnownBad)


class Invalid(Exception):
    """Gathers the path to the bad value on its way up."""


def load_matrix(extensions: Iterable[str] = ()) -> rows.Matrix:
    matrix = _built_in()
    for path in extensions:
        try:
            matrix = _parse(Path(path).read_bytes(), path, matrix)
        except OSError as error:
            raise UserError(f"cannot read matrix {path}: {error.strerror}; check --matrix") from None
    return matrix


@cache
def _built_in() -> rows.Matrix:
    return _parse(files("kubectl_cnifix").joinpath("plugins.yaml").read_bytes(), "plugins.yaml", None)


def _parse(content: bytes, origin: str, base: rows.Matrix | None) -> rows.Matrix:
    try:
        if base:
            yamlio.load_untrusted(content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"))
        document = yaml.load(content, yamlio.Loader)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise Invalid(f"it must have `format: {FORMAT}`, the only format this release reads")
        matrix = _build(rows.Matrix, document)
        matrix = _extend(base, matrix) if base else matrix
        _check_names(matrix)
    except (Invalid, yaml.YAMLError, ValueError) as error:
        raise UserError(f"{origin}: {yamlio.describe(error)}") from None
    return matrix


def _extend(base: rows.Matrix, extra: rows.Matrix) -> rows.Matrix:
    components = dict(base.components)
    for name, added in extra.components.items():
        known = components.get(name, added)
        components[name] = rows.Project(
            title=added.title or known.title,
            note=added.note or known.note,
            follows=added.follows or known.follows,
            releases=tuple(sorted(_overlay(known.releases, added.releases), key=lambda row: row.key)),
            recommended=_overlay(known.recommended, added.recommended),
        )
    return replace(
        base,
        updated=max(base.updated, extra.updated),
        kubernetes=_overlay(base.kubernetes, extra.kubernetes),
        skew=_overlay(base.skew, extra.skew),
        components=components,
        known_bad=_overlay(base.known_bad, extra.known_bad),
    )


def _overlay(old: tuple[Keyed, ...], new: tuple[Keyed, ...]) -> tuple[Keyed, ...]:
    by_key: dict[object, Keyed] = {row.key: row for row in old + new}
    return tuple(by_key.values())


def _check_names(matrix: rows.Matrix) -> None:
    known = (*matrix.components, *rows.CLUSTER_PARTS, *rows.SETTINGS)
    for row in matrix.known_bad:
        for name in set(row.when) - set(known):
            raise Invalid(f"known_bad: row {row.id}: when: {_unknown(name, known)}")
    for name, project in matrix.components.items():
        followed = matrix.components.get(project.follows)
        if project.follows and (not followed or followed.follows):
            raise Invalid(f"components: {name}: follows: name a component that has rows of its own")


def _build(shape: type[T], raw: Any) -> T:
    if not isinstance(raw, dict):
        raise Invalid("expected keys and values, such as {release: ..., source: ...}")
    declared = {each.name: each for each in fields(shape)}  # type: ignore[arg-type]
    for key in raw:
        if key not in declared:
            raise Invalid(_unknown(str(key), declared))
    for name, each in declared.items():
        if name not in raw and each.default is MISSING and each.default_factory is MISSING:
            raise Invalid(f"`{name}` is missing; add it")
    readers = {**_READERS, "kubernetes": _rows(rows.Release) if shape is rows.Matrix else _minor}
    return shape(**{key: _at(key, readers.get(key, _text), value) for key, value in raw.items()})


def _at(place: object, read: Callable[[Any], T], value: Any) -> T:
    try:
        return read(value)
    except Invalid as error:
        raise Invalid(f"{place}: {error}") from None


def _unknown(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), 1)
    return f"`{name}` is not known here; " + (f"did you mean `{close[0]}`?" if close else "remove it")


def _rows(shape: type[Keyed]) -> Callable[[Any], tuple[Keyed, ...]]:
    def read(raw: Any) -> tuple[Keyed, ...]:
        if not isinstance(raw, list):
            raise Invalid("expected a list of rows, each starting with `- `")
        built: dict[object, Keyed] = {}
        for number, entry in enumerate(raw, 1):
            label = f"row {number}" + (f" ({next(iter(entry.values()))})" if entry and isinstance(entry, dict) else "")
            row = _at(label, lambda value: _build(shape, value), entry)
            if built.setdefault(row.key, row) is not row:
                raise Invalid(f"{label}: it repeats an earlier row; remove one")
        return tuple(built.values())

    return read


def _text(raw: Any) -> str:
    if isinstance(raw, float):
        raise Invalid(f'YAML read this as the number {raw}, as it would {raw}0; put it in quotes, like "1.30"')
    if not isinstance(raw, str) or not raw:
        raise Invalid("expected text in quotes")
    return raw


def _texts(raw: Any) -> tuple[str, ...]:
    return tuple(map(_text, raw if isinstance(raw, list) and raw else [raw]))


def _version(raw: Any) -> Version:
    if version := Version.parse(_text(raw)):
        return version
    raise Invalid(f'"{raw}" is not a version; write it like "1.30"')


def _minor(raw: Any) -> Minor:
    if not re.fullmatch(r"v?\d+\.\d+", _text(raw)):
        raise Invalid(f'"{raw}" is not a minor version; write it like "1.30"')
    return _version(raw).line


def _span(raw: Any) -> rows.Span:
    first, _, last = _text(raw).replace(" ", "").partition("-")
    span = rows.Span(_minor(first), _minor(last or first))
    if span.first > span.last:
        raise Invalid(f'"{raw}" runs backwards; write it like "1.30-1.33"')
    return span


def _range(raw: Any) -> str:
    try:
        SpecifierSet(_text(raw))
    except InvalidSpecifier:
        raise Invalid(f'"{raw}" is not a version range; write it like ">=1.6.0,<1.7"') from None
    return str(raw)


def _date(raw: Any, month_will_do: bool = False) -> str:
    text = str(raw)
    try:
        if re.fullmatch(r"\d{4}-\d\d(-\d\d)?", text):
            date.fromisoformat(text + "-01" if month_will_do and len(text) == 7 else text)
            return text
    except ValueError:
        pass
    raise Invalid(f'"{raw}" is not a date; write it like "2026-10-27"')


def _of_type(kind: type[T], expected: str) -> Callable[[Any], T]:
    def read(raw: Any) -> T:
        if type(raw) is not kind:
            raise Invalid(f"expected {expected}")
        return raw

    return read


def _one_of(*choices: str) -> Callable[[Any], str]:
    def read(raw: Any) -> str:
        if raw not in choices:
            raise Invalid(f"expected one of {', '.join(choices)}")
        return str(raw)

    return read


def _when(raw: Any) -> dict[str, tuple[str, ...]]:
    if not isinstance(raw, dict) or not raw:
        raise Invalid('expected conditions, such as {calico: "<3.23", kubernetes: ">=1.25"}')
    return {
        str(name): _at(name, _texts if name in rows.SETTINGS else lambda each: tuple(map(_range, _texts(each))), value)
        for name, value in raw.items()
    }


def _projects(raw: Any) -> dict[str, rows.Project]:
    entries = _of_type(dict, "a name for each component")(raw).items()
    return {str(name): _at(name, lambda value: _build(rows.Project, value), entry) for name, entry in entries}


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("release", "floor", "install_floor", "advised_floor", "ceiling", "verified_to", "ships"), _minor),
    **dict.fromkeys(("tested", "supported"), _span),
    **dict.fromkeys(("source", "messages"), _texts),
    **dict.fromkeys(("patches", "versions"), _range),
    **dict.fromkeys(("format", "newer", "older"), _of_type(int, "a whole number")),
    **dict.fromkeys(("confirmed", "any_kubernetes"), _of_type(bool, "true or false")),
    "updated": _date,
    "eol": lambda raw: _date(raw, month_will_do=True),
    "evidence": _one_of("upstream", "derived", "reported", "secondary"),
    "stage": _one_of("runtime", "install"),
    "at_least": _version,
    "lines": lambda raw: tuple(map(_version, _texts(raw))),
    "when": _when,
    "skew": _rows(rows.Skew),
    "components": _projects,
    "releases": _rows(rows.Release),
    "recommended": _rows(rows.Recommendation),
    "known_bad": _rows(rows.KnownBad),
}
