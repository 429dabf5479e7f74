"""Findings from versions alone: the matrix's verdicts, known-bad rows, skew and end of life."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.inventory import Part
from kubectl_cnifix.matrix.judge import Verdict, judge, skew_breach
from kubectl_cnifix.matrix.rows import KnownBad
from kubectl_cnifix.matrix.upgrade import good_releases
from kubectl_cnifix.model.catalogue import Severity
from kubectl_cnifix.model.finding import Component
from kubectl_cnifix.model.objects import dig
from kubectl_cnifix.model.text import listing
from kubectl_cnifix.model.version import Minor, Version

Facts = dict[str, Version | str | None]


def judge_versions(case: Case, parts: list[Part]) -> list[Component]:
    kubernetes = case.target or (case.cluster.version.line if case.cluster.version else None)
    blocked = _known_bad(case, parts, kubernetes)
    components = []
    for part in parts:
        if part.name == "kube-proxy":
            verdict = _kube_proxy_verdict(case, part)
        elif part.provider:
            verdict = Verdict("unknown", f"built into {part.provider}")
        elif part.name in blocked:
            verdict = Verdict("incompatible", f"known bad: {blocked[part.name].id}")
        else:
            verdict = _by_matrix(case, part, kubernetes)
        version = ", ".join(filter(None, part.tags)) or None
        components.append(
            Component(part.name, version, verdict.compatibility, verdict.reason, _ready(case, part), part.installed_by)
        )
    return components


def _ready(case: Case, part: Part) -> str:
    statuses = [each.obj["status"] for each in part.workloads if each.obj.get("status")]
    if not statuses or part.name == "flannel-cni-plugin":
        return ""
    ready = sum(each.get("numberReady", each.get("readyReplicas", 0)) for each in statuses)
    pods = part.install.pods if part.install and part.install.name == part.name else {}
    if any(case.is_failing(part.install, node) for node in pods):
        # A doomed pod can show Ready, and the DaemonSet counts it.
        ready = sum(pod.is_ready and not case.is_failing(part.install, node) for node, pod in pods.items())
    return f"{ready}/{sum(each.desired or 0 for each in part.workloads)}"


def _by_matrix(case: Case, part: Part, kubernetes: Minor | None) -> Verdict:
    version, verdict = max(
        ((each, judge(case.matrix, part.name, each, kubernetes)) for each in part.versions),
        key=lambda pair: pair[1].rank,
    )
    title = f"{case.matrix.title(part.name)} {version or ''}".strip()
    # The operator's verdict only repeats Calico's.
    repeats = part.install is not None and part.install.name != part.name and bool(part.install.agents)
    if verdict.is_good or verdict.unstated or repeats or kubernetes is None:
        return verdict
    newer = good_releases(case.matrix, part.name, [kubernetes], since=version)
    fitting = listing(newer or good_releases(case.matrix, part.name, [kubernetes])[-4:], 4)
    remedy = (
        f"Releases for Kubernetes {kubernetes}: {fitting}."
        if fitting
        else f"The matrix has no release for Kubernetes {kubernetes}; ask upstream."
    )
    evidence = [f"Source: {source}" for source in verdict.sources[:1]]
    if verdict.compatibility == "unknown":
        code, summary, lowered = (
            "version-unknown",
            f"Whether {title} fits Kubernetes {kubernetes} is unknown: {verdict.reason}",
            None,
        )
        cause, remedy = (
            "The matrix has no answer, which means neither fine nor broken.",
            "Pin a release tag, or add a row with --matrix.",
        )
    elif verdict.compatibility == "untested":
        code, summary, lowered = "version-untested", f"{title} is untested on Kubernetes {kubernetes}", None
        cause = f"U{verdict.reason[1:]}. Untested does not mean broken."
    else:
        code, summary = "version-incompatible", f"{title} does not support Kubernetes {kubernetes}"
        cause, lowered = f"Upstream says it {verdict.reason}.", _install_severity(part, verdict.install_only)
    case.report(
        code,
        None,
        [],
        component=part.name,
        summary=summary,
        evidence=evidence,
        cause=cause,
        remedy=remedy,
        lowered_to=lowered,
    )
    return verdict


def _install_severity(part: Part, install_only: bool) -> Severity | None:
    return "warning" if install_only and part.is_installed else None


def _known_bad(case: Case, parts: list[Part], kubernetes: Minor | None) -> dict[str, KnownBad]:
    """Report each row that holds, and return those that make a component incompatible."""
    by_name = {part.name: part for part in parts}
    if "canal" in by_name:
        by_name.setdefault("calico", by_name["canal"])
    environments = _environments(case, kubernetes)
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
        symptoms = case.take(lambda each, row=row: any(text in line for text in row.messages for line in each.lines))  # type: ignore[misc]
        lowered: Severity | None = (
            None if symptoms else "info" if row.condition else None if row.confirmed else "warning"
        )
        lowered = lowered or (_install_severity(part, row.stage == "install") if part and not symptoms else None)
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


def _environments(case: Case, kubernetes: Minor | None) -> list[tuple[Facts, list[str]]]:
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


def _kube_proxy_verdict(case: Case, part: Part) -> Verdict:
    if case.target:
        return Verdict("supported", "once upgraded with it")
    if not part.oldest or not case.cluster.api_servers:
        return Verdict("unknown", "no version to compare")
    breached = any(finding.code == "version-skew" and finding.component == part.name for finding in case.findings)
    return Verdict("incompatible", "outside the skew policy") if breached else Verdict("supported", "within skew")


def skew(case: Case, parts: list[Part]) -> None:
    servers = set(case.cluster.api_servers.values())
    reported = {node for each in case.findings if each.code == "kubelet-services-unsynced" for node in each.nodes}
    kubelets = defaultdict(list)
    for node in case.snapshot.nodes.values():
        if node.kubelet and not node.is_kubeedge and node.name not in reported:
            kubelets[node.kubelet].append(node.name)
    proxies = [version for part in parts if part.name == "kube-proxy" for version in part.versions if version]
    pairs = [
        *(("kube-apiserver", min(servers), "kube-apiserver", each) for each in servers),
        *(("kubelet", version, "kube-apiserver", each) for version in kubelets for each in servers),
        *(("kube-proxy", version, "kube-apiserver", each) for version in proxies for each in servers),
        *(("kube-proxy", version, "kubelet", each) for version in proxies for each in kubelets),
    ]
    breaches = defaultdict(list)
    for name, version, against, other in sorted(pairs):
        # A kubelet that is itself out of skew is the one to move.
        if (rule := skew_breach(case.matrix, name, version, against, other.line)) and not (
            against == "kubelet" and "kubelet" in breaches
        ):
            breaches[name].append((version, other, rule))
    for name, found in breaches.items():
        version, other, rule = found[0]
        case.report(
            "version-skew",
            None,
            [],
            component=name,
            summary=(
                f"{name} {listing(dict.fromkeys(each[0] for each in found))} is out of skew with {rule.against} {other}"
            ),
            evidence=[f"Source: {rule.source[0]}"],
            cause=f"Kubernetes supports it up to {rule.older} minors older and {rule.newer} newer.",
            remedy=f"Upgrade {name if version < other else rule.against}, one minor at a time. API servers go first.",
            predicted=[node for each in found for node in kubelets.get(each[0], ())] if name == "kubelet" else [],
        )


def end_of_life(case: Case, parts: list[Part]) -> None:
    today, matrix = case.snapshot.now.date(), case.matrix
    kubernetes = case.target or (case.cluster.version.line if case.cluster.version else None)
    ended = [("kubernetes", "Kubernetes", row) for row in matrix.kubernetes if row.release == kubernetes]
    for part in parts:
        project = dig(dict(matrix.components), part.name)
        rows = {project.release_of(version) for version in part.versions if project and version}
        ended += [
            (part.name, matrix.title(part.name), row) for row in sorted(filter(None, rows), key=lambda row: row.key)
        ]
    for name, title, row in ended:
        if row.has_ended(today):
            case.report(
                "version-eol",
                None,
                [],
                component=name,
                summary=f"{title} {row.release} reached its end of life ({row.eol})",
                evidence=[f"Source: {row.source[0]}"],
                cause="Upstream no longer publishes fixes for it, though a vendor may.",
                remedy="Plan a move to a maintained release.",
            )
