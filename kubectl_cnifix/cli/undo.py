"""`undo`."""

from __future__ import annotations

from argparse import Namespace

from kubectl_cnifix.cli.exit_codes import Exit
from kubectl_cnifix.cli.session import Session, Stop
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.text import listing
from kubectl_cnifix.plan.fix import Request
from kubectl_cnifix.rollout import prepare
from kubectl_cnifix.rollout.journal import Journal
from kubectl_cnifix.rollout.record import holds_for


def run(options: Namespace) -> Exit:
    session = Session(options, Request())
    try:
        session.introduce()
        journal = newest_journal(session)
        if journal is None:
            if session.diagnosis.is_blind:
                raise UserError(
                    "cannot see the network plugin, or its undo record; `kubectl cnifix check` says what is missing"
                )
            raise Stop("unchanged", Exit.OK, "There is nothing to undo.")
        revert(session, journal)
        raise Stop(
            "applied", Exit.OK, "The old settings are back. `kubectl cnifix check` shows how the cluster is doing."
        )
    except Stop as stop:
        return session.conclude(stop)


def newest_journal(session: Session) -> Journal | None:
    refs = dict.fromkeys(install.journal for install in session.diagnosis.installs)
    journals = [journal for ref in refs if (journal := Journal(session.client, ref)).records]
    return max(journals, key=lambda each: (bool(each.unfinished), each.records[-1].started_at), default=None)


def revert(session: Session, journal: Journal) -> None:
    record, client, overwrite = journal.records[-1], session.client, session.options.force_conflicts
    if not session.is_dry_run:
        journal.wait_until_abandoned(session.say)
    objects = prepare.read_objects(client, record.changes)
    if not overwrite:
        prepare.check_unchanged_since(record, objects)
    session.edits = [change.reverse for change in record.changes]
    release = [hold.reverse for hold in record.holds]
    diff = session.rehearse(record, journal, [*session.edits, *release], objects, record.created)
    session.out.line()
    session.out.paragraph(
        f"Reverts the apply of {record.started_at}"
        + (f", which was for {listing(record.codes)}." if record.codes else ".")
    )
    session.out.diff(diff)
    restarted = listing(ref.name for ref in dict.fromkeys([*record.restarts, *record.operator]))
    session.out.field(
        "Restarts",
        restarted and f"The pods of {restarted} that have the new settings, each batch once the last is ready.",
    )
    session.stop_if_dry_run(Exit.OK)
    session.confirm("Revert this")
    if record.state == "applied":
        record.holds = holds_for(record.changes, prepare.read_objects(client, record.changes))
    record.state = "reverting"
    with session.running(journal) as rollout:
        kept = rollout.backward(overwrite=overwrite)
    session.refresh()
    if kept:
        labels = listing(change.label for change in kept)
        raise Stop(
            "applied", Exit.FINDINGS, f"Reverted, except {labels}, which another manager now owns too. Remove it there."
        )
