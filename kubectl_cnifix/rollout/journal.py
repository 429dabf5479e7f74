"""The ConfigMap that holds the undo records, and lets one run at a time change the plugin.

Every write names the resourceVersion it saw. A run that another has taken over therefore fails its next renewal,
and it renews before each change it makes.
"""

from __future__ import annotations

import json
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from kubectl_cnifix.kube.client import MERGE, Client
from kubectl_cnifix.kube.errors import KubeError, StatusError
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.fields import MANAGER
from kubectl_cnifix.model.objects import Obj, Ref, dig, format_time, seconds_since
from kubectl_cnifix.rollout import timing
from kubectl_cnifix.rollout.record import Record

FORMAT = 1


class Busy(UserError):
    def __init__(self) -> None:
        super().__init__(
            "another apply or undo is at work on this cluster; wait for it, then run `kubectl cnifix check`"
        )


class Journal:
    def __init__(self, client: Client, ref: Ref) -> None:
        self.client, self.ref = client, ref
        self._me = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._beats = 0
        self._live = client.find(ref.url)
        self.records = self._decode()

    @property
    def unfinished(self) -> Record | None:
        return next((record for record in self.records[-1:] if record.state != "applied"), None)

    def wait_until_abandoned(self, say: Callable[[str], None]) -> None:
        """Watch for a heartbeat, rather than trust any clock's word that the other run is dead."""
        claim = self._field("holder")
        if not claim or seconds_since(self._field("renewedAt"), self.client.now()) > 6 * timing.LEASE:
            return
        say(f"Making sure that the earlier run has stopped ({timing.LEASE:.0f} s).")
        deadline = time.monotonic() + timing.LEASE
        while time.monotonic() < deadline:
            time.sleep(timing.POLL)
            if dig(self.client.find(self.ref.url), "data", "holder") != claim:
                raise Busy

    def rehearse(self) -> None:
        self._send(self._content(), dry_run=True)

    def claim(self) -> None:
        """Save the records and take the lock in one write."""
        self.save()
        threading.Thread(target=self._heartbeat, daemon=True).start()

    def save(self) -> None:
        self._write(self._content())

    def renew(self) -> None:
        self._write({})

    def finish(self) -> None:
        """Save and unlock; with no record left, remove the ConfigMap."""
        self._done.set()
        if self.records:
            self._write({**self._content(), "holder": None, "renewedAt": None})
            return
        self.renew()
        seen = {"resourceVersion": dig(self._live, "metadata", "resourceVersion")}
        self.client.write("DELETE", self.ref.url, {"preconditions": seen})
        self._live = None

    def abandon(self) -> None:
        """Unlock if that is still possible, so that the next run need not wait."""
        self._done.set()
        if self._field("holder").startswith(self._me):
            with suppress(KubeError, Busy):
                self._write({"holder": None, "renewedAt": None})

    def _heartbeat(self) -> None:
        while not self._done.wait(timing.LEASE / 5):
            # The run itself finds out at its next write.
            with suppress(KubeError, Busy):
                self._write({}, only_while_running=True)

    def _write(self, data: Obj, *, only_while_running: bool = False) -> None:
        with self._lock:
            if only_while_running and self._done.is_set():
                return
            try:
                self._live = self._send(data)
            except StatusError as error:
                if error.status not in (404, 409):
                    raise
                # The answer to an earlier write of ours may have been lost.
                live = self.client.find(self.ref.url)
                if not dig(live, "data", "holder", default="").startswith(self._me):
                    raise Busy from None
                self._live = live
                self._live = self._send(data)

    def _send(self, data: Obj, *, dry_run: bool = False) -> Obj:
        self._beats += 1
        data = {"holder": f"{self._me}/{self._beats}", "renewedAt": format_time(self.client.now()), **data}
        query: Obj = {"fieldManager": MANAGER, "dryRun": dry_run and "All"}
        if self._live is None:
            body = {**self.ref.skeleton(), "data": {key: value for key, value in data.items() if value}}
            return self.client.write("POST", self.ref._replace(name="").url, body, **query)
        seen = {"resourceVersion": self._live["metadata"]["resourceVersion"]}
        return self.client.write("PATCH", self.ref.url, {"metadata": seen, "data": data}, MERGE, **query)

    def _content(self) -> Obj:
        record = self.unfinished
        doing = "an apply" if record and record.state == "applying" else "an undo of the apply"
        return {
            "formatVersion": str(FORMAT),
            "records": json.dumps([each.encode() for each in self.records], separators=(",", ":")),
            "unfinished": f"{doing} begun at {record.started_at}" if record else None,
        }

    def _field(self, key: str) -> str:
        return str(dig(self._live, "data", key, default=""))

    def _decode(self) -> list[Record]:
        if self._live is None:
            return []
        if self._field("formatVersion") != str(FORMAT):
            raise UserError(f"{self.ref} is not in undo format {FORMAT}; upgrade cnifix to use it")
        try:
            return [Record.decode(each) for each in json.loads(self._field("records"))]
        except (ValueError, TypeError, KeyError):
            raise UserError(
                f"{self.ref} is damaged; save a copy and delete it, which forgets what undo could revert"
            ) from None
