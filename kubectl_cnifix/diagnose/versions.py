"""Each component's verdict from the matrix, and its end of life."""

from __future__ import annotations

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.inventory import Part
from kubectl_cnifix.diagnose.known_bad import install_severity, known_bad
from kubectl_cnifix.matrix.judge import Verdict, judge
from kubectl_cnifix.matrix.upgrade import good_releases
from kubectl_cnifix.model.finding import Component
from kubectl_cnifix.model.text import listing
from kubectl_cnifix.model.version import Minor


def judge_versions(case: Case, parts: list[Part]) -> list[Component]:
    kubernetes = case.kubernetes
    blocked = known_bad(case, parts)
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
        cause, lowered = f"Upstream says it {verdict.reason}.", install_severity(part, verdict.install_only)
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


def _kube_proxy_verdict(case: Case, part: Part) -> Verdict:
    if case.target:
        return Verdict("supported", "once upgraded with it")
    if not part.oldest or not case.cluster.api_servers:
        return Verdict("unknown", "no version to compare")
    breached = any(finding.code == "version-skew" and finding.component == part.name for finding in case.findings)
    return Verdict("incompatible", "outside the skew policy") if breached else Verdict("supported", "within skew")


def end_of_life(case: Case, parts: list[Part]) -> None:
    today, matrix = case.snapshot.now.date(), case.matrix
    kubernetes = case.kubernetes
    ended = [("kubernetes", "Kubernetes", row) for row in matrix.kubernetes if row.release == kubernetes]
    for part in parts:
        project = matrix.components.get(part.name)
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
