"""What `apply` and `undo` are about to do."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.objects import Obj
from kubectl_cnifix.model.pod import PROOF_SECONDS
from kubectl_cnifix.model.text import count, listing, redact
from kubectl_cnifix.plan import Plan
from kubectl_cnifix.plan.keep import how_to_keep
from kubectl_cnifix.report.terminal import Terminal

_START_UP_SECONDS = 15


def changes_data(edits: Iterable[Edit]) -> list[Obj]:
    return [
        {
            **edit.ref._asdict(),
            "field": edit.label,
            "old": edit.old and redact(edit.old),
            "new": edit.new and redact(edit.new),
        }
        for edit in edits
    ]


def notes_on(plan: Plan, holds: Sequence[Edit]) -> list[tuple[str, str]]:
    """(label, sentence) pairs: all that the diff does not say."""
    notes = [("Warning", each) for each in dict.fromkeys(warning for fix in plan.fixes for warning in fix.warnings)]
    for manager, needs_force in dict.fromkeys((each.manager, each.needs_force) for each in plan.takeovers):
        labels = listing((each.edit.label for each in plan.takeovers if each.manager == manager), 6)
        notes.append(
            ("Conflict", f"{manager} set {labels}.")
            if needs_force
            else ("Owner", f"Takes over {labels} from {manager}.")
        )
    if holds:
        settings = listing(dict.fromkeys(f"{'.'.join(each.path[1:])}={each.new}" for each in holds))
        notes.append(("Meanwhile", f"{settings} hold the rollout, and are put back afterwards."))
    notes.append(("Restarts", restarts_of(plan)))
    notes += [("No undo", each) for each in plan.install.lasting_effects(list(plan.edits))]
    return notes


def restarts_of(plan: Plan) -> str:
    snapshot = plan.install.snapshot
    agents = [each for each in plan.restarts if each in plan.install.agents]
    helpers = [each for each in plan.restarts if each not in agents]
    waves = sum(len(snapshot.pods_of(each)) for each in helpers)
    parts = [f"The pods of {listing(each.ref.name for each in helpers)}."] if helpers else []
    if plan.is_operated:
        parts.append("The operator, not apply, replaces Calico's pods and sets the pace; apply waits for the first.")
        waves += 1
    elif agents and plan.first_nodes:
        rest = len(set(plan.install.pods) - plan.excused_nodes - set(plan.first_nodes))
        size = agents[0].max_unavailable(len(plan.install.pods))
        later = f" After {PROOF_SECONDS} s of health, {count(rest, 'more pod')}, {size} at a time." if rest else ""
        parts.insert(
            0, f"First {listing(f'{plan.install.pods[node].name} on {node}' for node in plan.first_nodes)}.{later}"
        )
        waves += 1 + math.ceil(rest / size)
    if agents and plan.excused_nodes:
        parts.append(f"Not waited for: {listing(sorted(plan.excused_nodes))}, failing for another reason.")
    minutes = math.ceil(waves * (PROOF_SECONDS + _START_UP_SECONDS) / 60)
    return (
        " ".join([*parts, f"About {count(minutes, 'minute')}."])
        if waves
        else "No running pod was seen, so none can prove the change."
    )


def write_plan(out: Terminal, plan: Plan, diff: str, notes: Sequence[tuple[str, str]]) -> None:
    for fix in plan.fixes:
        out.line()
        if fix.finding:
            out.headline(fix.finding.severity, fix.finding.summary, fix.finding.code)
        out.field("Fix" if fix.finding else "Asked for", fix.description)
    out.line()
    out.diff(diff)
    out.line()
    for label, sentence in notes:
        out.field(label, sentence)
    sentence, snippet = how_to_keep(plan)
    out.field("To keep", sentence, verbatim=snippet.splitlines())
