"""The matrix's known-bad rows, tried on each kind of node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.inventory import Part
from kubectl_cnifix.matrix.rows import KnownBad
from kubectl_cnifix.model.catalogue import Severity
from kubectl_cnifix.model.version import Version

Facts = dict[str, Version | str | None]


def known_bad(case: Case, parts: list[Part]) -> dict[str, KnownBad]:
    """Report each row that holds, and return those that make a component incompatible."""
    by_name = {part.name: part for part in parts}
    if "canal" in by_name:
        by_name.setdefault("calico", by_name["canal"])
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
        if not hits or (part is None and row.code):
            continue
        if part and row.code and row.is_certain:
            blocked[part.name] = row
        if row.code:
            continue
        nodes = {name for _, names in hits for name in names}
        symptoms = case.take(lambda each: any(text in line for text in row.messages for line in each.lines))
        lowered: Severity | None = (
            None if symptoms else "info" if row.condition else None if row.confirmed else "warning"
        )
        lowered = lowered or (install_severity(part, row.stage == "install") if part and not symptoms else None)
        if part and not lowered:
            blocked[part.name] = row
        pair = " with ".join(f"{case.matrix.title(name)} {hits[0][0][name]}" for name in row.when)
        case.report(
            "version-incompatible",
            None,
            symptoms,
            component=part.name if part else row.subject,
            summary=f"{pair} "
            + (
                "could not be installed afresh"
                if lowered == "warning" and row.stage == "install"
                else "may be affected by a known fault"
                if lowered
                else "is known not to work"
            ),
            evidence=[f"Matrix row {row.id}. Source: {row.source[0]}"],
            cause=row.effect + (f" It applies if {row.condition}." if row.condition else ""),
            remedy=row.remedy,
            predicted=[] if case.target or symptoms else nodes,
            lowered_to=lowered,
        )
    return blocked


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
        kinds[kubelet, Version.parse(node.containerd), node.info("architecture"), node.info("operatingSystem")].append(
            node.name
        )
    keys = ("kubelet", "containerd", "arch", "os")
    return [({**shared, **dict(zip(keys, kind, strict=True))}, names) for kind, names in kinds.items()] or [
        (shared, [])
    ]


def _combinations(row: KnownBad, base: Facts, parts: dict[str, Part]) -> Iterator[Facts]:
    """During a rollout a component has several versions, and any of them may be the bad one."""
    names = [name for name in row.when if name in parts and name not in base]
    for versions in product(*(parts[name].versions for name in names)):
        yield {**base, **dict(zip(names, versions, strict=True))}
