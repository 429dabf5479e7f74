"""What an adviser returns, and the lookups that fill it in."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model.intents import Intent
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.objects import Obj, dig
from kubectl_cnifix.model.text import command


class Advice(NamedTuple):
    # Follows the plugin's name.
    summary: str
    cause: str
    remedy: str
    commands: tuple[str, ...] = ()
    evidence: str = ""
    intents: tuple[Intent, ...] = ()


def node_of(case: Case, symptom: Symptom) -> Node:
    return case.snapshot.nodes.get(symptom.node) or Node({"metadata": {"name": symptom.node}})


def container_of(symptom: Symptom) -> Obj:
    return symptom.workload.containers.get(symptom.container, {}) if symptom.workload else {}


def on_workload(symptom: Symptom, verb: str, rest: str, *values: str) -> tuple[str, ...]:
    if not symptom.workload:
        return ()
    kind, namespace, name = symptom.workload.ref
    return (command(f"kubectl {verb} -n {{}} {{}} {rest}", namespace, f"{kind.lower()}/{name}", *values).strip(),)


def host_path(symptom: Symptom, pattern: str, default: str) -> str:
    agents = symptom.install.agents if symptom.install else ()
    paths = (
        dig(each, "hostPath", "path", default="") for agent in agents for each in agent.pod_spec.get("volumes", ())
    )
    return next((path for path in paths if re.search(pattern, path)), default)


def restart_runtime(node: Node) -> str:
    runtime = node.info("containerRuntimeVersion").partition(":")[0]
    unit = {"cri-o": "crio", "docker": "docker kubelet"}.get(runtime, "containerd")
    for marker, agent, server in (("k3s", "k3s-agent", "k3s"), ("rke2", "rke2-agent", "rke2-server")):
        if marker in node.info("kubeletVersion"):
            unit = server if node.is_control_plane else agent
    return f"sudo systemctl restart {unit}"


Adviser = Callable[[Case, Symptom], Advice]
