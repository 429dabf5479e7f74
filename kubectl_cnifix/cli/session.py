"""What `apply` and `undo` share: previewing, asking, surviving interruption, and reporting the outcome."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from kubectl_cnifix.cli.connect import connect, read_snapshot
from kubectl_cnifix.cli.exit_codes import Exit
from kubectl_cnifix.diagnose import Diagnosis, diagnose
from kubectl_cnifix.kube.client import Client
from kubectl_cnifix.kube.errors import KubeError, StatusError
from kubectl_cnifix.matrix.load import load_matrix
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.finding import Finding
from kubectl_cnifix.model.objects import Obj, Ref
from kubectl_cnifix.plan import fixes_for
from kubectl_cnifix.plan.fix import Request
from kubectl_cnifix.report.check import SCHEMA_VERSION, Findings, cluster_data, write_cluster
from kubectl_cnifix.report.plan import changes_data
from kubectl_cnifix.report.terminal import Terminal
from kubectl_cnifix.rollout import prepare
from kubectl_cnifix.rollout.diff import diff_of
from kubectl_cnifix.rollout.journal import Busy, Journal
from kubectl_cnifix.rollout.record import Record
from kubectl_cnifix.rollout.run import Run
from kubectl_cnifix.rollout.writer import Writer

NEXT_STEP = "Run `kubectl cnifix apply` to finish, or `kubectl cnifix undo` to go back."


class Stop(Exception):
    """Ends the command early, with an outcome."""

    def __init__(self, outcome: str, code: Exit, message: str) -> None:
        super().__init__(message)
        self.outcome, self.code = outcome, code


class Session:
    def __init__(self, options: Namespace, request: Request) -> None:
        self.options, self.request = options, request
        self.progress = Terminal(sys.stderr)
        # When stdout carries data, the person reads the preview on stderr.
        self.out = Terminal(sys.stdout) if options.output == "text" else self.progress
        self.matrix = load_matrix(getattr(options, "matrix", ()))
        self._client = None if getattr(options, "sources", None) else connect(options)
        self.is_dry_run = options.dry_run != "none"
        self.edits: Sequence[Edit] = ()
        self.details: Obj = {}
        self.diagnosis = self._diagnose()

    @property
    def client(self) -> Client:
        if self._client is None:
            raise UserError("--from cannot change a cluster; add --dry-run")
        return self._client

    @property
    def is_offline(self) -> bool:
        return self._client is None

    def say(self, text: str) -> None:
        # A closed pipe or terminal must not stop a repair half-way.
        with suppress(OSError):
            self.progress.paragraph(text)

    def check_again(self) -> None:
        self.diagnosis = self._diagnose()

    def refresh(self) -> None:
        """For the report alone. The work is done, so a failure here is no reason to say otherwise."""
        try:
            self.check_again()
        except KubeError as error:
            self.say(f"Could not check again: {error}.")

    def forget(self, code: str) -> None:
        findings = tuple(each for each in self.diagnosis.findings if each.code != code)
        self.diagnosis = replace(self.diagnosis, findings=findings)

    def _diagnose(self) -> Diagnosis:
        return diagnose(read_snapshot(self.options, self._client), self.matrix)

    def findings(self, chosen: Sequence[Finding]) -> Findings:
        return Findings(chosen, fixes_for(self.diagnosis.installs, chosen, self.request))

    def introduce(self) -> None:
        write_cluster(self.out, self.diagnosis.cluster)
        if self._client:
            self.details["identity"] = who = prepare.identity(self._client)
            self.out.paragraph(f"{self._client.connection.server} as {who}", first="Server", indent=9)

    def rehearse(
        self,
        record: Record,
        journal: Journal | None,
        edits: Sequence[Edit],
        objects: Mapping[Ref, Obj | None],
        doomed: Sequence[Ref] = (),
    ) -> str:
        """The diff. Unless this is only a preview, every write and permission is tried on the server first."""
        mode = "client" if journal is None or self.options.dry_run == "client" else "server"
        if journal and mode == "server" and (missing := prepare.missing_permission(self.client, record, journal.ref)):
            if not self.is_dry_run:
                raise UserError(
                    f"this needs permission to {missing}, so nothing was changed; rbac/apply.yaml has a role"
                )
            self.say(f"Without permission to {missing}, the server cannot try this.")
            mode = "client"
        try:
            if journal and mode == "server" and not journal.unfinished:
                journal.rehearse()
            diff = diff_of(edits, objects, Writer(self.client) if mode == "server" else None, doomed)
        except StatusError as error:
            if error.status == 409:
                raise Busy from None
            raise UserError(f"the server refused a dry run of the change, so nothing was changed: {error}") from None
        self.details.update(diff=diff, **({"dryRun": mode} if self.is_dry_run else {}))
        return diff

    def stop_if_dry_run(self, code: Exit) -> None:
        if self.is_dry_run:
            how = (
                "tried by the server"
                if self.details["dryRun"] == "server"
                else "a client preview, not tried by any server"
            )
            raise Stop("planned", code, f"Dry run ({how}). Nothing was changed.")

    def confirm(self, question: str, restarts: str = "") -> None:
        if self.options.yes:
            return
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError("there is no terminal to ask on, so nothing was changed; pass --yes to go ahead")
        connection = self.client.connection
        self.progress.line()
        if not self.out.stream.isatty():
            self.progress.field("Restarts", restarts)
        self.progress.paragraph(f"{question} on {connection.context or connection.server}? [y/N]", "bold")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Stop("declined", Exit.FINDINGS, "Declined. Nothing was changed.")

    @contextmanager
    def running(self, journal: Journal) -> Iterator[Run]:
        """From here on, whatever goes wrong leaves a record that says what to run."""
        claimed = False
        try:
            journal.claim()
            claimed = True
            yield Run(self.client, journal, self.options.timeout, self.say)
        except (KubeError, UserError, KeyboardInterrupt, BrokenPipeError) as error:
            if not claimed and isinstance(error, (Busy, StatusError)):
                raise
            self.say(f"Stopped: {str(error) or 'interrupted'}.")
            raise Stop("incomplete", Exit.PART_WAY, f"The cluster was left part-way. {NEXT_STEP}") from None
        finally:
            with suppress(KeyboardInterrupt):
                journal.abandon()

    def conclude(self, stop: Stop) -> Exit:
        if self.options.output in ("json", "yaml"):
            result = {
                "schemaVersion": SCHEMA_VERSION,
                "cluster": cluster_data(self.diagnosis.cluster),
                "outcome": stop.outcome,
                "message": str(stop),
                "changes": changes_data(self.edits),
                "findings": self.findings(self.diagnosis.findings).data(),
                "skipped": [skip._asdict() for skip in self.diagnosis.skipped],
                **self.details,
            }
            Terminal(sys.stdout).data(result, self.options.output)
        self.out.line()
        if stop.code == Exit.PART_WAY:
            self.out.line(str(stop), "bold")
        else:
            self.out.paragraph(str(stop), "bold")
        return stop.code
