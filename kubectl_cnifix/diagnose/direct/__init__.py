"""Faults that their message proves. Each only needs its advice filled in with the cluster's own values."""

from __future__ import annotations

from kubectl_cnifix.diagnose.case import Case, grouped
from kubectl_cnifix.diagnose.direct import kernel, refusals, resources

_ADVISERS = {**kernel.ADVISERS, **refusals.ADVISERS, **resources.ADVISERS}


def direct_faults(case: Case) -> None:
    symptoms = case.take(lambda each: each.kind in _ADVISERS)
    # Two missing modules, or a bridge and a file left behind, are two causes.
    separate = ("kernel-module-missing", "stale-host-state")
    for (code, install, _), alike in grouped(
        symptoms, lambda each: (each.kind, each.install, each.kind in separate and each.variant)
    ).items():
        advice = _ADVISERS[code](case, alike[0])
        case.report(
            code,
            install,
            alike,
            summary=f"{case.title(install)} {advice.summary}",
            evidence=[advice.evidence],
            cause=advice.cause,
            remedy=advice.remedy,
            commands=advice.commands,
            intents=advice.intents,
        )
