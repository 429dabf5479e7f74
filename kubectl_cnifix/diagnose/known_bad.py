"""The matrix's known-bad rows, tried on each kind of node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.inventory import Part
from kubectl_cnifix.matrix.judge import numbered_as
from kubectl_cnifix.matrix.rows import KnownBad
from kubectl_cnifix.model.catalogue import Severity
from kubectl_cnifix.model.version import Version

Facts = dict[str, Version | str | None]


def known_bad(case: Case, parts: list[Part]) -> dict[str, KnownBad]:
    """Report each row that holds, and return those that make a component incompatible."""
    by_name = {part.name: part for part in parts}
    for each in parts:
        by_name.setdefault(numbered_as(each.name), each)
    environments = _environments(case)
    blocked = {}
    for row in case.matrix.known_bad:
        part = by_name.get(row.subject)
        hits = [
            (facts, nodes)
            for base, nodes in environments
            for facts in _combinations(row, base, by_name)
            if row.holds(facts)
        ]
        # A row with a code is reported by that code's own rule.
        is_error = bool(hits) and (row.is_certain if row.code else _report(case, row, part, hits))
        if is_error and part:
            blocked[part.name] = row
    return blocked


def _report(case: Case, row: KnownBad, part: Part | None, hits: list[tuple[Facts, list[str]]]) -> bool:
    """True if it is an error."""
    symptoms = case.take(lambda each: any(text in line for text in row.messages for line in each.lines))
    lowered: Severity | None = None
    verdict = "is known not to work"
    if not symptoms and not row.is_certain:
        lowered, verdict = "info" if row.condition else "warning", "may be affected by a known fault"
    elif not symptoms and part and install_severity(part, row.stage == "install"):
        lowered, verdict = "warning", "could not be installed afresh"
    combination = " with ".join(f"{case.matrix.title(name)} {hits[0][0][name]}" for name in row.when)
    case.report(
        "version-incompatible",
        None,
        symptoms,
        component=part.name if part else row.subject,
        summary=f"{combination} {verdict}",
        evidence=[f"Matrix row {row.id}. Source: {row.source[0]}"],
        cause=row.effect + (f" It applies if {row.condition}." if row.condition else ""),
        remedy=row.remedy,
        predicted=[] if case.target or symptoms else [name for _, names in hits for name in names],
        lowered_to=lowered,
    )
    return lowered is None


def install_severity(part: Part, install_only: bool) -> Severity | None:
    return "warning" if install_only and part.is_installed else None


def _environments(case: Case) -> list[tuple[Facts, list[str]]]:
    """The facts that rows may test, once for each kind of node."""
    control = Version.first_of(case.target) if case.target else case.cluster.version
    oldest = control if case.target else min(case.cluster.api_servers.values(), default=control)
    shared: Facts = {"kubernetes": control, "kube-apiserver": oldest, "kube_proxy_mode": case.cluster.proxy_mode}
    for install in case.installs:
        shared.update(install.settings())
    kinds = defaultdict(list)
    for node in case.snapshot.live_nodes:
        kubelet = control if case.target else node.kubelet
        traits = (kubelet, Version.parse(node.containerd), node.info("architecture"), node.info("operatingSystem"))
        kinds[traits].append(node.name)
    keys = ("kubelet", "containerd", "arch", "os")
    found = [({**shared, **dict(zip(keys, traits, strict=True))}, names) for traits, names in kinds.items()]
    return found or [(shared, [])]


def _combinations(row: KnownBad, base: Facts, parts: dict[str, Part]) -> Iterator[Facts]:
    """During a rollout a component has several versions, and any of them may be the bad one."""
    names = [name for name in row.when if name in parts and name not in base]
    for versions in product(*(parts[name].versions for name in names)):
        yield {**base, **dict(zip(names, versions, strict=True))}
