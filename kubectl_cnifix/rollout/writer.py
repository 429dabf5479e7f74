"""Guarded writes: server-side apply of single fields, and handing their ownership back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Literal

from kubectl_cnifix.kube.client import APPLY, MERGE, Client
from kubectl_cnifix.kube.errors import StatusError
from kubectl_cnifix.model import fields
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.fields import MANAGER, Edit
from kubectl_cnifix.model.objects import Obj, Ref, dig
from kubectl_cnifix.rollout.ownership import restored
from kubectl_cnifix.rollout.record import Change

# A DaemonSet's status, and so its version, can change several times a second.
ATTEMPTS = 25


class Drift(UserError):
    """Someone else changed a field that we were about to."""

    def __init__(
        self, edit: Edit, live: Obj | None, advice: str = "run `kubectl cnifix check` and start again"
    ) -> None:
        who = next((each.get("manager") for each in fields.owners(live, edit.path)), "someone else")
        super().__init__(f"{edit.label} in {edit.ref} was changed by {who} in the meantime; {advice}")


class Writer:
    """`fence` is called before each write, and raises if this run may no longer write."""

    def __init__(self, client: Client, fence: Callable[[], None] = lambda: None) -> None:
        self.client, self.fence = client, fence

    def apply(
        self,
        ref: Ref,
        edits: Sequence[Edit],
        on_drift: Literal["stop", "skip", "overwrite"],
        holds: Sequence[Edit] = (),
    ) -> None:
        """Make the edits in one write, along with the holds. With nothing to change there is no write.

        `on_drift` is what to do about a field that is at neither its old nor its new value.
        """

        def attempt(live: Obj | None) -> None:
            drifted = [edit for edit in edits if edit.has_drifted(live)]
            if drifted and on_drift == "stop":
                raise Drift(drifted[0], live)
            wanted = [edit for edit in edits if on_drift == "overwrite" or edit not in drifted]
            if all(fields.get(live, edit.path) == edit.new for edit in wanted) or (live is None and on_drift != "stop"):
                return
            if live is None and ref.kind != "ConfigMap":
                raise Drift(wanted[0], live)
            self.fence()
            # Apply would overwrite a ConfigMap that appeared just now; a create refuses to.
            live = live or self.client.write("POST", ref._replace(name="").url, ref.skeleton(), fieldManager=MANAGER)
            self._patch(ref, [*wanted, *holds], live)

        self._retry(ref, attempt)

    def rehearse(self, ref: Ref, edits: Sequence[Edit]) -> tuple[Obj | None, Obj]:
        """The object as it is, and as the server says it would be."""
        answers: list[tuple[Obj | None, Obj]] = []
        self._retry(ref, lambda live: answers.append((live, self._patch(ref, edits, live, dry_run=True))))
        return answers[-1]

    def return_ownership(self, ref: Ref, changes: Sequence[Change]) -> None:
        def attempt(live: Obj | None) -> None:
            before = dig(live, "metadata", "managedFields", default=[])
            back = [change for change in changes if fields.get(live, change.path) == change.old]
            after = restored(deepcopy(before), back)
            if live and after != before:
                self.fence()
                # The server reads an empty list as "leave them", and one empty entry as "clear them".
                metadata = {"resourceVersion": live["metadata"]["resourceVersion"], "managedFields": after or [{}]}
                self.client.write("PATCH", ref.url, {"metadata": metadata}, MERGE, fieldManager=MANAGER)

        self._retry(ref, attempt)

    def delete_if_empty(self, ref: Ref) -> None:
        def attempt(live: Obj | None) -> None:
            if live and not (live.get("data") or live.get("binaryData")):
                self.fence()
                self.client.write(
                    "DELETE", ref.url, {"preconditions": {"resourceVersion": live["metadata"]["resourceVersion"]}}
                )

        self._retry(ref, attempt)

    def _patch(self, ref: Ref, edits: Sequence[Edit], live: Obj | None, *, dry_run: bool = False) -> Obj:
        body = fields.partial(ref, {**fields.our_values(live), **{edit.path: edit.new for edit in edits}}, live)
        if live:
            body["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"]
        # Forced, because the plan has already weighed each conflict and the version pins what it weighed.
        return self.client.write(
            "PATCH", ref.url, body, APPLY, fieldManager=MANAGER, force="true", dryRun=dry_run and "All"
        )

    def _retry(self, ref: Ref, attempt: Callable[[Obj | None], None]) -> None:
        for remaining in reversed(range(ATTEMPTS)):
            try:
                return attempt(self.client.find(ref.url))
            except StatusError as error:
                if error.status != 409 or not remaining:
                    raise
        return None
