"""What every network plugin's module answers, and the edits they share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from kubectl_cnifix.model import fields, net
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.intents import Intent, NoFix, SetApiAddress
from kubectl_cnifix.model.objects import Obj, Ref, dig
from kubectl_cnifix.model.pod import Pod
from kubectl_cnifix.model.snapshot import JOURNAL, Snapshot
from kubectl_cnifix.model.version import Image, Version
from kubectl_cnifix.model.workload import Workload, image_tag

HOST, PORT = "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"


class Install:
    """One network plugin as a snapshot shows it."""

    name: ClassVar[str]
    title: ClassVar[str]
    # The main container's names, and a pattern for the end of its image's repository.
    agent_names: ClassVar[tuple[str, ...]]
    agent_image: ClassVar[str]
    # Containers of the workloads that run beside the agent.
    helper_names: ClassVar[tuple[str, ...]] = ()
    # The containers that call the API server.
    api_clients: ClassVar[tuple[str, ...]] = ()
    # Those of them that start even when they cannot reach it.
    idle_clients: ClassVar[tuple[str, ...]] = ()
    # Its `type` in CNI configuration files.
    plugin_types: ClassVar[tuple[str, ...]] = ()
    ports: ClassVar[str] = "the ports that its documentation lists"
    # Allow-lists. Only these values are ever read into a snapshot.
    safe_env: ClassVar[tuple[str, ...]] = ()
    safe_flags: ClassVar[tuple[str, ...]] = ()
    safe_keys: ClassVar[tuple[str, ...]] = ()
    # For ConfigMap keys that hold YAML: the settings to keep from each.
    safe_settings: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    def __init__(self, snapshot: Snapshot, agents: Sequence[Workload]) -> None:
        self.snapshot = snapshot
        self.cluster = Cluster(snapshot)
        # A pre-flight check runs the agent's image too, so a match by name beats a match by image.
        agents = [each for each in agents if self.main(each) in self.agent_names] or agents
        # Old Flannel has one DaemonSet for each architecture. The busiest speaks for them.
        self.agents = sorted(agents, key=lambda each: -(each.desired or 0))

    @classmethod
    def agent_container(cls, workload: Workload) -> str | None:
        containers = workload.pod_spec.get("containers", ())
        named = (each for each in containers if each.get("name") in cls.agent_names)
        pattern = re.compile(rf"(?:^|[/-])(?:{cls.agent_image})(?:-(?:amd64|arm64))?$")
        imaged = (each for each in containers if pattern.search(Image.parse(each.get("image", "")).repository))
        found = next(named, None) or (next(imaged, None) if workload.on_host_network else None)
        return found.get("name") if found else None

    @classmethod
    def is_agent(cls, workload: Workload) -> bool:
        windows = dig(workload.pod_spec, "nodeSelector", "kubernetes.io/os") == "windows"
        return not windows and cls.agent_container(workload) is not None

    @property
    def namespace(self) -> str:
        """Where its settings, and the undo record, live."""
        return self.agents[0].ref.namespace

    @property
    def journal(self) -> Ref:
        return Ref("ConfigMap", self.namespace, JOURNAL)

    @cached_property
    def workloads(self) -> list[Workload]:
        namespaces = {agent.ref.namespace for agent in self.agents}
        near = (
            each for each in self.snapshot.workloads if each.ref.namespace in namespaces and each not in self.agents
        )
        return [*self.agents, *(each for each in near if not set(self.helper_names).isdisjoint(each.containers))]

    @cached_property
    def pods(self) -> dict[str, Pod]:
        """The agent on each node that is up."""
        return {pod.node: pod for agent in self.agents for pod in self.snapshot.pods_of(agent) if pod.node}

    @property
    def is_idle(self) -> bool:
        """Installed, but scheduled on no node."""
        return bool(self.agents) and not self.pods and all(agent.desired == 0 for agent in self.agents)

    def main(self, agent: Workload) -> str:
        return self.agent_container(agent) or ""

    @property
    def container(self) -> Obj:
        return self.agents[0].containers[self.main(self.agents[0])] if self.agents else {}

    def env(self, name: str) -> str | None:
        return self.snapshot.env(self.agents[0], self.main(self.agents[0]), name) if self.agents else None

    def tags(self) -> dict[str, list[str]]:
        """The image tags in use, by the matrix's name for each component."""
        return {self.name: self.tags_of(self.agents, (self.main(agent) for agent in self.agents))}

    def tags_of(self, workloads: Sequence[Workload], names: Iterable[str]) -> list[str]:
        wanted = set(names)
        busy = [each for each in workloads if each.desired != 0] or workloads[:1]
        containers = [container for each in busy for container in each.containers.values()]
        containers += [
            container for each in busy for pod in self.snapshot.pods_of(each) for container in pod.containers
        ]
        return list(dict.fromkeys(image_tag(each) for each in containers if each.get("name") in wanted))

    @property
    def version(self) -> Version | None:
        return Version.parse(image_tag(self.container))

    def wanted(self) -> list[Ref]:
        """The other objects that its settings are read from."""
        return list(dict.fromkeys(ref for workload in self.workloads for ref in workload.config_maps))

    def config_map_with(self, key: str) -> Ref | None:
        return next((ref for ref in self.wanted() if key in self.snapshot.data(ref)), None)

    def config(self, key: str) -> str | None:
        ref = self.config_map_with(key)
        return self.snapshot.data(ref)[key] if ref else None

    # Its settings, as facts that hold for any plugin.

    @property
    def networks_pods(self) -> bool:
        """False for a plugin that works on top of another."""
        return True

    @property
    def families(self) -> frozenset[int] | None:
        """The families it gives to pods; None where that cannot be seen."""
        return None

    @property
    def pools(self) -> tuple[net.Network, ...]:
        return ()

    @property
    def uses_node_pod_cidrs(self) -> bool:
        return False

    @property
    def pools_must_hold_pod_cidrs(self) -> bool:
        return False

    @property
    def replaces_kube_proxy(self) -> bool:
        return False

    def settings(self) -> dict[str, str]:
        """What known-bad rows may test."""
        return {}

    def family_faults(self, families: frozenset[int]) -> list[str]:
        """Settings, other than the family switches, that rule out a cluster of these families."""
        return []

    def chosen_addresses(self, annotations: dict[str, str]) -> list[net.Address]:
        """The addresses it picked for a node."""
        return []

    def clients(self, workload: Workload) -> list[str]:
        return [name for name in workload.containers if name in self.api_clients or name == self.main(workload)]

    def api_override(self, workload: Workload, container: str) -> str | None:
        """The host that a container is told to use instead of the ClusterIP, exactly as written."""
        host = self.snapshot.env(workload, container, HOST) if container in workload.containers else None
        return host if host and host != str(self.cluster.api_cluster_ip) else None

    @property
    def has_direct_address(self) -> bool | None:
        """Whether every agent container bypasses the ClusterIP; None where that cannot be seen."""
        users = [
            (agent, name) for agent in self.agents for name in self.clients(agent) if name not in self.idle_clients
        ]
        without = [(agent, name) for agent, name in users if not self.api_override(agent, name)]
        if users and not without:
            return True
        return None if any(self._may_hide_address(agent, name) for agent, name in without) else False

    def _may_hide_address(self, workload: Workload, container: str) -> bool:
        """It could come from a Secret, a field, or a ConfigMap or key that was not read."""
        variable = fields.get(workload.obj, workload.env_path(container, HOST)[:-1]) or {}
        sources = workload.env_sources(container)
        has_other_sources = len(sources) < len(workload.containers[container].get("envFrom", ()))
        return "valueFrom" in variable or has_other_sources or not all(map(self.snapshot.knows, sources))

    # Fixes.

    def edits(self, intent: Intent) -> list[Edit]:
        raise NoFix(self.advice(intent))

    def advice(self, intent: Intent) -> str:
        """The setting to change by hand."""
        if isinstance(intent, SetApiAddress):
            host, port = _host_and_port(intent)
            return f"Set {HOST}={host} and {PORT}={port} on {' and '.join(self.api_clients)}."
        return f"Change this in {self.title}'s own configuration."

    def helm_values(self, intent: Intent) -> Obj:
        """The upstream chart's values for an intent; empty where it has none."""
        return {}

    def lasting_effects(self, edits: list[Edit]) -> list[str]:
        """What the plugin will do with these edits that undo cannot take back."""
        return []

    def address_users(self, intent: SetApiAddress) -> list[Workload]:
        """Pods on the pod network reach the ClusterIP by another path, so they keep it unless it fails them too."""
        return [
            each for each in self.workloads if each.ref in intent.failing or (not intent.only and each.on_host_network)
        ]

    def address_env(self, workload: Workload, container: str, intent: SetApiAddress) -> Iterator[Edit]:
        host, port = _host_and_port(intent)
        yield from self.set_env(workload, container, HOST, host)
        yield from self.set_env(workload, container, PORT, port)

    def address_env_everywhere(self, intent: SetApiAddress) -> list[Edit]:
        users = ((each, name) for each in self.address_users(intent) for name in self.clients(each))
        return [edit for workload, name in users for edit in self.address_env(workload, name, intent)]

    def set_agent_env(self, name: str, value: str) -> list[Edit]:
        return [edit for agent in self.agents for edit in self.set_env(agent, self.main(agent), name, value)]

    def set_env(self, workload: Workload, container: str, name: str, value: str) -> list[Edit]:
        if self.snapshot.env(workload, container, name) == value:
            return []
        if workload.implied:
            raise NoFix(f"{workload.ref} itself was not read, so it cannot be patched.")
        entries = [each for each in workload.containers[container].get("env", ()) if each.get("name") == name]
        if len(entries) > 1:
            # Server-side apply would collapse the two, which undo could not restore.
            raise NoFix(f"{container} defines {name} twice. Remove one, then try again.")
        if entries and "valueFrom" in entries[0]:
            key = dig(entries[0], "valueFrom", "configMapKeyRef")
            if not key:
                raise NoFix(f"{container} takes {name} from a field or a Secret. Set it to {value} there.")
            return self.set_key(
                Ref("ConfigMap", workload.ref.namespace, key.get("name", "")), key.get("key", ""), value
            )
        path = workload.env_path(container, name)
        return [Edit(workload.ref, path, value, fields.get(workload.obj, path))]

    def set_key(self, ref: Ref, key: str, value: str) -> list[Edit]:
        old = self.snapshot.data(ref).get(key)
        return [] if old == value else [Edit(ref, ("data", key), value, old)]


def _host_and_port(intent: SetApiAddress) -> tuple[str, str]:
    return (intent.endpoint.host, str(intent.endpoint.port)) if intent.endpoint else ("HOST", "PORT")


def address_keys(intent: SetApiAddress) -> dict[str, str]:
    return dict(zip((HOST, PORT), _host_and_port(intent), strict=True))


def is_true(text: object) -> bool:
    return str(text).lower() in ("true", "1", "yes", "y", "t")
