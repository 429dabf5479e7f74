"""API objects stay plain dictionaries; these helpers name and read them."""

from __future__ import annotations

import re
from datetime import datetime, timezone
from typing import Any, NamedTuple

Obj = dict[str, Any]

API_VERSIONS = {
    "ConfigMap": "v1",
    "DaemonSet": "apps/v1",
    "Deployment": "apps/v1",
    "EndpointSlice": "discovery.k8s.io/v1",
    "Endpoints": "v1",
    "Event": "v1",
    "FelixConfiguration": "crd.projectcalico.org/v1",
    "IPPool": "crd.projectcalico.org/v1",
    "Installation": "operator.tigera.io/v1",
    "Node": "v1",
    "Pod": "v1",
    "Service": "v1",
    "TigeraStatus": "operator.tigera.io/v1",
}


class Ref(NamedTuple):
    """Names one object. An empty name stands for all objects of the kind."""

    kind: str
    namespace: str = ""
    name: str = ""

    @classmethod
    def of(cls, obj: Obj) -> Ref:
        return cls(obj["kind"], obj["metadata"].get("namespace", ""), obj["metadata"]["name"])

    def __str__(self) -> str:
        if not self.name:
            return f"{self.kind} objects" + (f" in {self.namespace}" if self.namespace else "")
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"

    @property
    def url(self) -> str:
        version = API_VERSIONS[self.kind]
        scope = f"/namespaces/{self.namespace}" if self.namespace else ""
        return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{self.resource}/{self.name}".rstrip("/")

    @property
    def resource(self) -> str:
        lower = self.kind.lower()
        return lower if lower == "endpoints" else lower + ("es" if lower.endswith("s") else "s")

    @property
    def group(self) -> str:
        return API_VERSIONS[self.kind].rpartition("/")[0]

    def skeleton(self) -> Obj:
        metadata = {"name": self.name, "namespace": self.namespace}
        return {"apiVersion": API_VERSIONS[self.kind], "kind": self.kind, "metadata": metadata}


def dig(value: Any, *keys: str, default: Any = None) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return default
        value = value.get(key)
    return default if value is None else value


def parse_time(text: str | None) -> datetime | None:
    """Read an RFC 3339 time to the second; anything else is unknown."""
    match = re.fullmatch(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.\d+)?(?:Z|([+-]\d\d:\d\d))?", text or "")
    try:
        return datetime.fromisoformat(match[1] + (match[2] or "+00:00")) if match else None
    except ValueError:
        return None


def format_time(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_since(text: str | None, now: datetime) -> float:
    """A missing time counts as long ago."""
    moment = parse_time(text)
    return (now - moment).total_seconds() if moment else float("inf")
