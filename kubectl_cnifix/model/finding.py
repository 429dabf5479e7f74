"""What `check` concludes."""

from __future__ import annotations

from dataclasses import dataclass

from kubectl_cnifix.model.catalogue import Severity, catalogue
from kubectl_cnifix.model.intents import Intent


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One root cause, however many nodes share it."""

    code: str
    component: str
    summary: str
    cause: str
    remedy: str
    evidence: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    nodes: tuple[str, ...] = ()
    # The nodes where it shows now; on the others it is predicted.
    broken: frozenset[str] = frozenset()
    intents: tuple[Intent, ...] = ()
    # Set where this case is milder than the catalogue's.
    lowered_to: Severity | None = None

    @property
    def severity(self) -> Severity:
        return self.lowered_to or catalogue()[self.code].severity


@dataclass(frozen=True)
class Component:
    """One row of the report's table."""

    name: str
    version: str | None
    compatibility: str
    detail: str
    ready: str = ""
    installed_by: str = ""
