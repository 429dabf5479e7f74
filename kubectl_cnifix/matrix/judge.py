"""What the matrix says about one version on one Kubernetes minor."""

from __future__ import annotations

from dataclasses import dataclass

from kubectl_cnifix.matrix.rows import KnownBad, Matrix, Project, Recommendation, Release, Skew
from kubectl_cnifix.model.version import Minor, Version

# From best to worst.
RANKING = ("tested", "supported", "unknown", "untested", "incompatible")


@dataclass(frozen=True)
class Verdict:
    compatibility: str
    reason: str
    sources: tuple[str, ...] = ()
    # The limit binds a fresh install, not a component that already runs.
    install_only: bool = False
    # Unknown because upstream is silent, which no newer matrix would change.
    unstated: bool = False

    @property
    def is_good(self) -> bool:
        return self.compatibility in ("tested", "supported")

    @property
    def rank(self) -> int:
        return RANKING.index(self.compatibility)


def judge(matrix: Matrix, name: str, version: Version | None, kubernetes: Minor | None) -> Verdict:
    project = matrix.components.get(name)
    if version is None:
        return Verdict("unknown", "its version cannot be read")
    if kubernetes is None:
        return Verdict("unknown", "no Kubernetes version seen")
    if project is None:
        return Verdict("unknown", "not in the matrix")
    if kubernetes > matrix.newest_kubernetes:
        return Verdict("unknown", f"{kubernetes} is newer than the matrix")
    if project.recommended:
        return _by_recommendation(project, version, kubernetes)
    row = effective_release(matrix, project, version)
    if row is None:
        newer = all(version.line > each.release for each in project.releases)
        return Verdict("unknown", "newer than the matrix" if newer else "not in the matrix")
    return _by_release(row, kubernetes)


def effective_release(matrix: Matrix, project: Project, version: Version) -> Release | None:
    row = project.release_of(version)
    if not project.follows:
        return row
    followed = Version.first_of(row.ships) if row and row.ships else version
    return matrix.components[project.follows].release_of(followed)


def _by_release(row: Release, kubernetes: Minor) -> Verdict:
    for floor in (row.floor, row.install_floor):
        if floor and kubernetes < floor:
            return Verdict("incompatible", f"needs {floor} or later", row.source, install_only=floor is not row.floor)
    if row.ceiling and kubernetes > row.ceiling:
        return Verdict("incompatible", f"supports up to {row.ceiling}", row.source)
    if not row.claim:
        return Verdict("unknown", "upstream does not say", row.source, unstated=True)
    if row.tested and row.tested.has(kubernetes):
        return Verdict("tested", row.claim, row.source)
    span = row.supported or row.tested
    outside = (
        (span and not span.has(kubernetes))
        or (row.verified_to and kubernetes > row.verified_to)
        or (row.advised_floor and kubernetes < row.advised_floor)
    )
    if outside:
        return Verdict("untested", f"upstream lists {row.claim}", row.source)
    return Verdict("supported", row.claim, row.source)


def recommendation_for(project: Project, kubernetes: Minor) -> Recommendation | None:
    return next((row for row in project.recommended if row.kubernetes == kubernetes), None)


def _by_recommendation(project: Project, version: Version, kubernetes: Minor) -> Verdict:
    row = recommendation_for(project, kubernetes)
    if row is None:
        return Verdict("unknown", f"no advice for {kubernetes}")
    oldest = row.at_least or next((each for each in row.lines if each.line == version.line), None)
    if oldest and version.within(f">={oldest.line}.{oldest.patch}"):
        return Verdict("supported", f"{oldest} or later", row.source)
    if not oldest and all(version.line > each.line for each in row.lines):
        return Verdict("unknown", "newer than the advice", row.source, unstated=True)
    return Verdict("untested", f"upstream advises {row.claim}", row.source)


def skew_rule(matrix: Matrix, component: str, version: Version, against: str) -> Skew | None:
    rules = (row for row in matrix.skew if (row.component, row.against) == (component, against))
    return next((row for row in rules if version.within(row.versions)), None)


def skew_breach(matrix: Matrix, component: str, version: Version, against: str, other: Minor) -> Skew | None:
    rule = skew_rule(matrix, component, version, against)
    allowed = not rule or other.plus(-rule.older) <= version.line <= other.plus(rule.newer)
    return None if allowed else rule


def numbered_as(name: str) -> str:
    """The component whose version numbers, and so whose known-bad rows, this one shares."""
    return "calico" if name == "canal" else name


def known_bad_for(matrix: Matrix, name: str) -> list[KnownBad]:
    return [row for row in matrix.known_bad if name in row.when or numbered_as(name) in row.when]
