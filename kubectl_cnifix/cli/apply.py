"""`apply`."""

from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import suppress
from typing import NoReturn

from kubectl_cnifix.cli.exit_codes import Exit
from kubectl_cnifix.cli.session import NEXT_STEP, Session, Stop
from kubectl_cnifix.cli.undo import newest_journal, revert
from kubectl_cnifix.kube.errors import StatusError
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.finding import Finding
from kubectl_cnifix.model.objects import Obj, Ref
from kubectl_cnifix.model.text import count, listing
from kubectl_cnifix.plan import Plan, edited, make_plan
from kubectl_cnifix.plan.fix import Request
from kubectl_cnifix.plan.keep import how_to_keep, kustomize_patch
from kubectl_cnifix.report.plan import notes_on, restarts_of, write_plan
from kubectl_cnifix.report.terminal import Terminal
from kubectl_cnifix.rollout import prepare
from kubectl_cnifix.rollout.journal import Busy, Journal
from kubectl_cnifix.rollout.pods import Pods, Unhealthy
from kubectl_cnifix.rollout.writer import Drift

_UNFINISHED = "repair-incomplete"


def run(options: Namespace) -> Exit:
    if options.dry_run == "none" and (options.sources or options.output == "patch"):
        raise UserError(f"{'--from' if options.sources else '-o patch'} changes nothing; add --dry-run")
    session = Session(options, Request(tuple(options.only), options.api_server, options.interface))
    try:
        if options.output != "patch":
            session.introduce()
            _settle_unfinished(session)
        _carry_out(session, _plan(session))
    except Stop as stop:
        return session.conclude(stop)


def _asked_for(request: Request) -> str:
    return " ".join(str(each) for each in (request.api_server, request.interface) if each)


def _remaining(session: Session) -> list[Finding]:
    """The errors that count against this run."""
    only = session.request.only
    return [each for each in session.diagnosis.errors if not only or each.code in only]


def _settle_unfinished(session: Session) -> None:
    """Finish an interrupted apply. One that was being reverted, or is now asked for differently, is reverted first."""
    if session.is_offline or not any(each.code == _UNFINISHED for each in session.diagnosis.findings):
        return
    journal = newest_journal(session)
    if journal is None or (record := journal.unfinished) is None:
        raise Busy
    if record.state == "reverting" or _asked_for(session.request) not in ("", record.request):
        revert(session, journal)
        session.say("The unfinished repair has been reverted.")
        session.edits, session.details["reverted"] = (), True
        return
    if not session.is_dry_run:
        journal.wait_until_abandoned(session.say)
    session.edits = record.changes
    objects = prepare.read_objects(session.client, record.changes)
    session.out.line()
    session.out.paragraph(
        f"Finishes the apply of {record.started_at}: {listing((each.label for each in record.changes), 8)}."
    )
    session.out.diff(session.rehearse(record, journal, [*record.changes, *record.holds], objects))
    session.stop_if_dry_run(Exit.OK)
    session.confirm(
        f"Finish it, restarting the pods of {listing(ref.name for ref in record.restarts) or 'no workload'},"
    )
    _roll_out(session, journal)


def _plan(session: Session) -> Plan:
    diagnosis = session.diagnosis
    plan = make_plan(diagnosis.installs, diagnosis.findings, session.request)
    if plan and any(fix.needs_interface for fix in plan.fixes):
        session.findings(_remaining(session)).write(session.out)
        how = "`ip -br address` on a node lists them"
        raise Stop(
            "unchanged",
            Exit.FINDINGS,
            f"Nothing was changed: the fix needs the nodes' interface. Add --interface NAME; {how}.",
        )
    if session.options.output == "patch":
        patch = kustomize_patch(diagnosis.installs, plan.edits if plan else ())
        for line in patch.splitlines():
            Terminal(sys.stdout).line(line)
        left = set(_remaining(session)) - set(plan.findings if plan else ())
        raise Stop(
            "planned",
            Exit.FINDINGS if left else Exit.OK,
            "Nothing was changed." if patch else "There is nothing to patch.",
        )
    if plan:
        return plan
    if remaining := _remaining(session):
        session.findings(remaining).write(session.out)
        raise Stop(
            "unchanged",
            Exit.FINDINGS,
            f"Nothing was changed: no patch cures {listing(dict.fromkeys(each.code for each in remaining))}.",
        )
    if diagnosis.is_blind and not session.is_offline:
        gap = next((f"{each.what}: {each.reason}" for each in diagnosis.skipped), "it is not in that namespace")
        raise UserError(f"cannot see the network plugin, so nothing was changed ({gap})")
    raise Stop("unchanged", Exit.OK, "Nothing to do" + (" in what these files show." if diagnosis.is_blind else "."))


def _carry_out(session: Session, plan: Plan) -> NoReturn:
    journal = None if session.is_offline else Journal(session.client, plan.install.journal)
    if journal and journal.unfinished:
        raise Busy
    objects, request = _objects(session, plan), _asked_for(session.request)
    record = prepare.outline(plan, request, objects)
    session.edits = plan.edits
    diff, notes = session.rehearse(record, journal, [*plan.edits, *record.holds], objects), notes_on(plan, record.holds)
    session.details.update(
        notes=[*(fix.description for fix in plan.fixes), *(text for _, text in notes)],
        keep="\n".join(how_to_keep(plan)).strip(),
    )
    write_plan(session.out, plan, diff, notes)
    left = [each for each in _remaining(session) if each not in plan.findings]
    session.findings(left).write(session.out)
    managers = dict.fromkeys(each.manager for each in plan.takeovers if each.needs_force)
    if managers and not session.options.force_conflicts:
        message = (
            f"Nothing was changed: {listing(managers)} set some of these values. Change them there, or pass "
            "--force-conflicts."
        )
        raise Stop("unchanged", Exit.FINDINGS, message)
    session.stop_if_dry_run(Exit.FINDINGS if left else Exit.OK)
    session.confirm("Apply this", restarts_of(plan))
    assert journal is not None
    # The prompt may have waited a long while, so read everything once more.
    record = prepare.outline(plan, request, _objects(session, plan))
    prepare.note_old_pods(Pods(session.client, session.options.timeout, session.say), record)
    journal.records.append(record)
    _roll_out(session, journal)


def _objects(session: Session, plan: Plan) -> dict[Ref, Obj | None]:
    if session.is_offline:
        return {ref: plan.install.snapshot.objects.get(ref) for ref in edited(plan.edits)}
    return prepare.read_objects(session.client, plan.edits)


def _roll_out(session: Session, journal: Journal) -> NoReturn:
    with session.running(journal) as rollout:
        record = rollout.record
        try:
            rollout.forward()
            session.say("Checking again.")
            session.check_again()
            for each in session.diagnosis.errors:
                if each.code in record.codes and not (each.nodes and set(each.nodes) <= set(record.excused_nodes)):
                    raise Unhealthy(f"{each.code} is still reported")
        except (Unhealthy, Drift, StatusError) as failure:
            session.say(f"The fix did not work: {failure}.")
            session.check_again()
            evidence = session.findings([each for each in session.diagnosis.errors if each.code != _UNFINISHED])
            session.details["failure"] = {"reason": str(failure), "findings": evidence.data()}
            with suppress(OSError):
                evidence.write(session.progress)
            if session.options.no_rollback:
                raise Stop("incomplete", Exit.PART_WAY, f"The failed fix is still in place. {NEXT_STEP}") from None
            session.say("Rolling back.")
            record.state = "reverting"
            journal.save()
            rollout.backward()
            session.refresh()
            raise Stop("rolled-back", Exit.FINDINGS, "Rolled back: the settings are as they were.") from None
        rollout.commit()
    session.forget(_UNFINISHED)
    remaining = _remaining(session)
    session.findings(remaining).write(session.out)
    proved = "Applied and verified." if rollout.pods.proved else "Applied. No pod was running to verify it."
    left = f" Still to deal with: {count(len(remaining), 'error')}." if remaining else ""
    raise Stop("applied", Exit.FINDINGS if remaining else Exit.OK, f"{proved}{left} To revert: kubectl cnifix undo")
