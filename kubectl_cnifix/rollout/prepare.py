"""All that happens before the first write: reading afresh, building the record, checking permissions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kubectl_cnifix.kube.client import Client
from kubectl_cnifix.kube.errors import StatusError
from kubectl_cnifix.model import fields
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.objects import Obj, Ref, dig, format_time
from kubectl_cnifix.plan import Plan, edited
from kubectl_cnifix.rollout.pods import Pods
from kubectl_cnifix.rollout.record import Change, Record, fingerprint, holds_for
from kubectl_cnifix.rollout.writer import Drift


def read_objects(client: Client, edits: Iterable[Edit]) -> dict[Ref, Obj | None]:
    return {ref: client.find(ref.url) for ref in edited(edits)}


def outline(plan: Plan, request: str, objects: dict[Ref, Obj | None]) -> Record:
    """The record that a plan would write, given its objects as they are now."""
    for edit in plan.edits:
        if fields.get(objects[edit.ref], edit.path) != edit.old:
            raise Drift(edit, objects[edit.ref])
    agents_restart = any(each in plan.install.agents for each in plan.restarts)
    helpers = [each for each in plan.restarts if each not in plan.install.agents]
    return Record(
        state="applying",
        started_at=format_time(plan.install.snapshot.now),
        codes=[finding.code for finding in plan.findings],
        request=request,
        changes=[Change.of(edit, objects[edit.ref]) for edit in plan.edits],
        holds=holds_for(plan.edits, objects),
        created=[ref for ref, obj in objects.items() if obj is None],
        restarts=[each.ref for each in plan.restarts],
        restart_first=[
            each.ref for each in helpers if plan.is_failing(each) and (each.on_host_network or not agents_restart)
        ],
        operated=[each.ref for each in plan.install.agents if plan.is_operated],
        operator=[plan.operator.ref] if plan.operator else [],
        first_nodes=plan.first_nodes,
        failing_nodes=sorted(plan.failing_nodes),
        excused_nodes=sorted(plan.excused_nodes),
        old_pods=[],
    )


def note_old_pods(pods: Pods, record: Record) -> None:
    record.old_pods = [fingerprint(pod) for pod in pods.of(pods.workloads([*record.restarts, *record.operated]))]


def check_unchanged_since(record: Record, objects: dict[Ref, Obj | None]) -> None:
    for change in record.changes:
        if change.has_drifted(objects[change.ref]):
            raise Drift(change, objects[change.ref], "put it back, or pass --force-conflicts to overwrite it")


def missing_permission(client: Client, record: Record, journal: Ref) -> str | None:
    """The first thing that finishing or reverting would need, and that this user may not do."""
    for verb, ref in dict.fromkeys(_needs(record, journal)):
        attributes = {
            "verb": verb,
            "group": ref.group,
            "resource": ref.resource,
            "namespace": ref.namespace,
            "name": ref.name,
        }
        review = {"spec": {"resourceAttributes": attributes}}
        if not dig(
            client.write("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review), "status", "allowed"
        ):
            return f"{verb} {ref.resource}" + (f" in {ref.namespace}" if ref.namespace else "")
    return None


def _needs(record: Record, journal: Ref) -> Iterator[tuple[str, Ref]]:
    for ref in (*edited(record.changes), journal):
        yield from (("patch", ref), ("get", ref))
    for ref in (*record.created, journal):
        yield from (("create", ref._replace(name="")), ("delete", ref))
    for ref in (*record.restarts, *record.operator, *record.operated):
        yield from (("get", ref), ("list", Ref("Pod", ref.namespace)))
    yield from (("delete", Ref("Pod", ref.namespace)) for ref in (*record.restarts, *record.operator))
    yield "list", Ref("Node")


def identity(client: Client) -> str:
    """Who the server takes us for. Servers before 1.28 cannot say, so the kubeconfig's name must do."""
    try:
        review = client.write("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
    except StatusError as error:
        if error.status == 401:
            raise
        review = {}
    connection = client.connection
    return str(dig(review, "status", "userInfo", "username") or connection.user.get("as") or connection.user_name)
