"""The rows of plugins.yaml. Each keeps upstream's own kind of claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from kubectl_cnifix.model.version import Minor, Version

STALE_AFTER_DAYS = 183

# What a known-bad row may test besides the components' versions.
CLUSTER_PARTS = ("kubernetes", "kube-apiserver", "kubelet", "kube-proxy")
SETTINGS = (
    "api_host",
    "arch",
    "calico_dataplane",
    "flannel_backend",
    "flannel_installer",
    "flannel_namespace",
    "flannel_probe",
    "kube_proxy_mode",
    "os",
)


class Span(NamedTuple):
    first: Minor
    last: Minor

    def has(self, minor: Minor) -> bool:
        return self.first <= minor <= self.last

    def __str__(self) -> str:
        return f"{self.first} to {self.last}" if self.first != self.last else str(self.first)


@dataclass(frozen=True, kw_only=True)
class Row:
    source: tuple[str, ...]
    evidence: str = "upstream"
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Release(Row):
    release: Minor
    patches: str = ""
    tested: Span | None = None
    supported: Span | None = None
    floor: Minor | None = None
    install_floor: Minor | None = None
    advised_floor: Minor | None = None
    ceiling: Minor | None = None
    verified_to: Minor | None = None
    any_kubernetes: bool = False
    ships: Minor | None = None
    eol: str = ""

    @property
    def key(self) -> tuple[Minor, str]:
        return self.release, self.patches

    @property
    def claim(self) -> str:
        """The Kubernetes versions it is for, in words; empty where upstream says nothing."""
        if span := self.tested or self.supported:
            return str(span)
        lowest, highest = self.floor or self.install_floor or self.advised_floor, self.ceiling or self.verified_to
        if highest:
            return f"{lowest} to {highest}" if lowest else f"up to {highest}"
        if lowest:
            return f"{lowest} and later"
        return "any version" if self.any_kubernetes else ""

    def has_ended(self, today: date) -> bool:
        # A bare month lasts to its end.
        return bool(self.eol) and today.isoformat()[: len(self.eol)] > self.eol


@dataclass(frozen=True, kw_only=True)
class Recommendation(Row):
    """For projects that list their own versions under each Kubernetes minor."""

    kubernetes: Minor
    at_least: Version | None = None
    lines: tuple[Version, ...] = ()

    @property
    def key(self) -> Minor:
        return self.kubernetes

    @property
    def claim(self) -> str:
        return f"{self.at_least} or later" if self.at_least else ", ".join(f"{oldest}+" for oldest in self.lines)


@dataclass(frozen=True, kw_only=True)
class Skew(Row):
    component: str
    against: str
    newer: int
    older: int
    versions: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.component, self.against, self.versions


@dataclass(frozen=True, kw_only=True)
class KnownBad(Row):
    id: str
    when: Mapping[str, tuple[str, ...]]
    effect: str
    remedy: str
    stage: str = "runtime"
    confirmed: bool = True
    # Something else that must hold, and that the API cannot show.
    condition: str = ""
    messages: tuple[str, ...] = ()
    # Set where a rule of its own reports this row.
    code: str = ""

    @property
    def key(self) -> str:
        return self.id

    @property
    def subject(self) -> str:
        return next((name for name in self.when if name not in (*CLUSTER_PARTS, *SETTINGS)), next(iter(self.when)))

    @property
    def is_certain(self) -> bool:
        return self.confirmed and not self.condition

    def holds(self, facts: Mapping[str, Version | str | None]) -> bool:
        """A fact that is not known never matches."""
        for name, accepted in self.when.items():
            fact = facts.get(name)
            if not (any(map(fact.within, accepted)) if isinstance(fact, Version) else fact in accepted):
                return False
        return True


@dataclass(frozen=True, kw_only=True)
class Project:
    title: str = ""
    note: str = ""
    follows: str = ""
    releases: tuple[Release, ...] = ()
    recommended: tuple[Recommendation, ...] = ()

    def release_of(self, version: Version) -> Release | None:
        rows = (row for row in self.releases if row.release == version.line and version.within(row.patches))
        return max(rows, key=lambda row: bool(row.patches), default=None)


@dataclass(frozen=True, kw_only=True)
class Matrix:
    format: int
    updated: str = ""
    kubernetes: tuple[Release, ...] = ()
    skew: tuple[Skew, ...] = ()
    components: Mapping[str, Project] = field(default_factory=dict)
    known_bad: tuple[KnownBad, ...] = ()

    @property
    def newest_kubernetes(self) -> Minor:
        return max(row.release for row in self.kubernetes)

    def is_stale(self, today: date) -> bool:
        return (today - date.fromisoformat(self.updated)).days > STALE_AFTER_DAYS

    def title(self, name: str) -> str:
        return (self.components[name].title if name in self.components else "") or name
