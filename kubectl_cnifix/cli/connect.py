"""From connection flags to a Client, and from --from or a Client to a Snapshot."""

from __future__ import annotations

import sys
from argparse import Namespace

from kubectl_cnifix.collect.files import collect_files
from kubectl_cnifix.collect.live import collect_live
from kubectl_cnifix.kube.client import Client
from kubectl_cnifix.kube.config import Selection, resolve
from kubectl_cnifix.model.snapshot import Snapshot

_CLUSTER_FLAGS = (
    "server",
    "certificate-authority",
    "insecure-skip-tls-verify",
    "tls-server-name",
    "disable-compression",
)
_USER_FLAGS = ("token", "username", "password", "client-certificate", "client-key", "as", "as-uid")


def connect(options: Namespace) -> Client:
    def given(names: tuple[str, ...]) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(options, name.replace("-", "_")))}

    user = {**given(_USER_FLAGS), **({"as-groups": options.as_group} if options.as_group else {})}
    selection = Selection(
        options.kubeconfig, options.context, options.cluster, options.user, given(_CLUSTER_FLAGS), user
    )
    return Client(resolve(selection), options.request_timeout, _trace if options.verbose else None)


def read_snapshot(options: Namespace, client: Client | None = None) -> Snapshot:
    if getattr(options, "sources", None):
        return collect_files(options.sources, options.namespace)
    return collect_live(client or connect(options), options.namespace)


def _trace(line: str) -> None:
    sys.stderr.write(f"{line}\n")
