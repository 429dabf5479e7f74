"""Build a Snapshot from snapshots, dumps, `kubectl get` output and manifests, in any mix."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from kubectl_cnifix.cni.calico_operator import OPERATOR
from kubectl_cnifix.collect import documents, saved
from kubectl_cnifix.collect.documents import Unreadable
from kubectl_cnifix.collect.gaps import not_captured
from kubectl_cnifix.collect.trim import trim
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.objects import Obj, Ref, dig, parse_time
from kubectl_cnifix.model.pod import LogKey, Pod
from kubectl_cnifix.model.snapshot import Skip, Snapshot, event_time

_DATA_SUFFIXES = (".json", ".yaml", ".yml")
_FOREIGN = "it holds no Kubernetes objects; pass a snapshot, a dump, `kubectl get -o yaml` output or a manifest"


def collect_files(sources: Sequence[str], namespace: str | None = None) -> Snapshot:
    found = _Contents()
    for source in sources:
        path = Path(source)
        if source != "-" and path.is_dir():
            if not sum(found.add_file(each, named=False) for each in _candidates(path)):
                raise UserError(f"cannot use {source}: {_FOREIGN}")
            if (path / "kube-public").is_dir() or any(path.glob("*/kube-public")):
                found.every_namespace = True
        else:
            found.add_file(None if source == "-" else path, named=True)
    if not (found.objects or found.snapshots or found.complete):
        raise UserError(f"nothing in {', '.join(sources)} concerns the network; add the nodes and the DaemonSets")
    snapshot = found.snapshot()
    return _narrowed(snapshot, namespace) if namespace else snapshot


def _candidates(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden and path.suffix.lower() in (*_DATA_SUFFIXES, ".txt", ".log", ".dump", ""):
            yield path


class _Contents:
    def __init__(self) -> None:
        self.objects: dict[Ref, Obj] = {}
        self.logs: dict[LogKey, str] = {}
        self.complete: set[Ref] = set()
        self.snapshots: list[Snapshot] = []
        self.server_version: str | None = None
        self.every_namespace = False
        self.passed_over: list[Skip] = []
        self._bare_logs: dict[Ref, str] = {}

    def add_file(self, path: Path | None, *, named: bool) -> bool:
        """False for a file in a directory that turns out to be something else."""
        label, text = str(path or "standard input"), ""
        try:
            text = _read(path)
            between, logs = documents.split_logs(text)
            self.logs.update(logs)
            if path and path.name == "logs.txt" and not named:
                self._bare_logs[Ref("Pod", path.parent.parent.name, path.parent.name)] = "" if logs else text
                return True
            kinds = [self._add(document) for part in between for document in documents.parse(part)]
            # A dump has one list for each namespace, and without -A only two.
            self.every_namespace |= kinds.count("DaemonSetList") >= 4
            if not (any(kinds) or logs):
                raise Unreadable(_FOREIGN if text.strip() else "it is empty; capture it again")
        except OSError as error:
            raise UserError(f"cannot read {label}: {error.strerror}; check --from") from None
        except Unreadable as error:
            is_data = bool(path and path.suffix.lower() in _DATA_SUFFIXES)
            ours = any(sign in text[:2000] for sign in ("apiVersion", '"kind"', "==== START logs"))
            if named or (
                ours and str(error) != _FOREIGN and (is_data or text.lstrip().startswith(("{", "apiVersion")))
            ):
                raise UserError(f"cannot use {label}: {error}") from None
            self.passed_over += [Skip(label, str(error))] if is_data else []
            return False
        return True

    def _add(self, document: Any) -> str:
        """Returns the document's kind, or nothing if it is not from Kubernetes."""
        if isinstance(document, list):
            document = {"kind": "List", "items": document} if any(dig(each, "kind") for each in document) else None
        if isinstance(version := dig(document, "serverVersion", "gitVersion"), str):
            self.server_version = version
            return "Version"
        kind = dig(document, "kind")
        if not isinstance(kind, str):
            if isinstance(dig(document, "items"), list):
                raise Unreadable("its list has no `kind`, so it was cut short; capture it again")
            return ""
        if kind == saved.KIND:
            self.snapshots.append(saved.decode(document))
        elif kind.endswith("List"):
            items = document.get("items")
            implied = kind.removesuffix("List")
            kept = [
                self._keep(str(dig(item, "kind", default=implied)), item) for item in items or () if type(items) is list
            ]
            self._note_coverage(implied, [obj for obj in kept if obj])
        else:
            self._keep(kind, document)
        return kind

    def _keep(self, kind: str, raw: Any) -> Obj | None:
        obj = trim(kind, raw)
        if obj:
            ref = Ref.of(obj)
            # What a cluster reported wins over a manifest of the same object.
            if _is_live(obj) or not _is_live(self.objects.get(ref)):
                self.objects[ref] = obj
        return obj

    def _note_coverage(self, listed_kind: str, objects: list[Obj]) -> None:
        refs = [Ref.of(obj) for obj in objects if _is_live(obj)]
        if listed_kind == "Node" or any(obj["kind"] == "Node" for obj in objects):
            self.complete.add(Ref("Node"))
        # `kubectl get` may have picked objects by name, but hardly when it also listed nodes or pods.
        if listed_kind or any(ref.kind in ("Node", "Pod") for ref in refs):
            self.complete.update(Ref(ref.kind, ref.namespace) for ref in refs if ref.kind == "DaemonSet")

    def snapshot(self) -> Snapshot:
        if len(self.snapshots) > 1:
            raise UserError("there are several snapshots, which cannot be mixed; pass one")
        base = self.snapshots[0] if self.snapshots else Snapshot(now=self._latest_time(), objects={})
        whole = {Ref("DaemonSet"), Ref("Deployment"), Ref("Pod")} if self.every_namespace else set()
        # Whoever saved a namespace's ConfigMaps would have saved an optional one too.
        settings = {Ref("ConfigMap", ref.namespace) for ref in self.objects if ref.kind == "ConfigMap"}
        merged = replace(
            base,
            objects={**base.objects, **self.objects},
            logs={**base.logs, **self._relevant_logs()},
            complete=base.complete | self.complete | whole | settings,
            server_version=base.server_version or self.server_version,
        )
        return replace(merged, skipped=(*(base.skipped if self.snapshots else not_captured(merged)), *self.passed_over))

    def _relevant_logs(self) -> dict[LogKey, str]:
        """Redacting is slow, so only the logs that a rule can ask for are kept."""
        logs = dict(self.logs)
        for ref, text in self._bare_logs.items():
            names = (each.get("name", "") for each in Pod(self.objects[ref]).containers) if ref in self.objects else ()
            logs.update({LogKey(ref.namespace, ref.name, name): text for name in names if text})
        pods = [Pod(obj) for obj in self.objects.values() if obj["kind"] == "Pod"]
        unwell = {pod.ref for pod in pods if pod.restarts or not pod.is_ready}
        nodes = {pod.node for pod in pods if pod.ref in unwell}
        wanted = unwell | {pod.ref for pod in pods if pod.node in nodes and pod.name.startswith("kube-proxy")}
        wanted |= {pod.ref for pod in pods if pod.name.startswith(OPERATOR)}
        return {key: documents.log_tail(text) for key, text in logs.items() if Ref("Pod", *key[:2]) in wanted}

    def _latest_time(self) -> datetime:
        """Files do not say when they were made. The newest sign of life in them is the best guess."""
        beats, others = [], []
        for obj in self.objects.values():
            conditions = dig(obj, "status", "conditions", default=())
            beats += [event_time(obj), *(each.get("lastHeartbeatTime") for each in conditions)]
            states = (status.get("state", {}) for status in Pod(obj).statuses)
            moments = (
                each.get(key) for state in states for each in state.values() for key in ("startedAt", "finishedAt")
            )
            others += [obj["metadata"].get("creationTimestamp"), *moments]
        if not any(map(parse_time, beats)):
            return datetime.now(timezone.utc)
        return max(filter(None, map(parse_time, {*beats, *others})))


def _read(path: Path | None) -> str:
    if path is None:
        return documents.read_text(sys.stdin.buffer)
    if path.stat().st_size > documents.MAX_BYTES:
        raise documents.too_large()
    with path.open("rb") as stream:
        return documents.read_text(stream)


def _is_live(obj: Obj | None) -> bool:
    return bool(obj and (obj.get("status") or obj["metadata"].get("uid")))


def _narrowed(snapshot: Snapshot, namespace: str) -> Snapshot:
    def is_elsewhere(ref: Ref) -> bool:
        hidden = ref.kind == "DaemonSet" or (
            ref.kind == "Pod" and Pod(snapshot.objects[ref]).owner.get("kind") == "DaemonSet"
        )
        return hidden and ref.namespace != namespace and not ref.name.startswith("kube-proxy")

    objects = {ref: obj for ref, obj in snapshot.objects.items() if not is_elsewhere(ref)}
    return replace(snapshot, objects=objects, complete=snapshot.complete - {Ref("DaemonSet")})
