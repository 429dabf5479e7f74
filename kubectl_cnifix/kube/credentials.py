"""Turn a kubeconfig user into request headers and a client certificate."""

from __future__ import annotations

import base64
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import quote

from urllib3 import HTTPHeaderDict

from kubectl_cnifix.kube.config import Connection, Settings
from kubectl_cnifix.kube.errors import KubeError


class Credentials:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._user = connection.user
        self._lock = threading.Lock()
        self._issued: Settings | None = None

    def headers(self) -> HTTPHeaderDict:
        headers = HTTPHeaderDict()
        # Like kubectl, never send a credential in the clear.
        if self._connection.server.startswith("https:") and (authorization := self._authorization()):
            headers["Authorization"] = authorization
        user = self._user
        if not user.get("as") and any(user.get(key) for key in ("as-uid", "as-groups", "as-user-extra")):
            raise KubeError("impersonating a group, UID or extra needs a user too; add --as")
        pairs = [("User", user.get("as")), ("Uid", user.get("as-uid"))]
        pairs += [("Group", group) for group in user.get("as-groups", ())]
        for key, values in user.get("as-user-extra", {}).items():
            pairs += [(f"Extra-{quote(str(key), safe='')}", value) for value in values or ()]
        for name, value in pairs:
            if value:
                headers.add(f"Impersonate-{name}", str(value).encode().decode("latin-1"))
        if not all(value.isascii() and value.isprintable() for value in headers.getlist("Authorization")):
            raise KubeError("the token holds characters that no token can; check the kubeconfig or --token")
        return headers

    def certificate(self) -> bytes | None:
        """The client certificate followed by its key, as PEM."""
        certificate, key = material(self._user, "client-certificate"), material(self._user, "client-key")
        if not certificate and "exec" in self._user and not self._static_token():
            issued = self._from_plugin()
            certificate, key = (str(issued.get(k, "")).encode() for k in ("clientCertificateData", "clientKeyData"))
        if certificate and not key:
            raise KubeError("the client certificate has no key; set client-key or --client-key")
        return certificate + b"\n" + key if certificate else None

    def renew(self) -> bool:
        """Forget what a plugin issued, which may have expired. False if there is no plugin to ask again."""
        with self._lock:
            issued, self._issued = self._issued, None
        return issued is not None

    def _authorization(self) -> str | None:
        user = self._user
        if token := self._static_token():
            return f"Bearer {token}"
        if "username" in user:
            return "Basic " + base64.b64encode(f"{user['username']}:{user.get('password', '')}".encode()).decode()
        if provider := user.get("auth-provider"):
            config = provider.get("config")
            if provider.get("name") != "oidc" or not isinstance(config, dict) or not config.get("id-token"):
                raise KubeError("the auth-provider has no usable token; run any kubectl command to log in, then retry")
            return f"Bearer {config['id-token']}"
        if "exec" in user and not material(user, "client-certificate") and (token := self._from_plugin().get("token")):
            return f"Bearer {token}"
        return None

    def _static_token(self) -> str | None:
        """The file is read each time, because projected tokens rotate."""
        try:
            return material(self._user, "tokenFile").decode(errors="replace").strip() or self._user.get("token")
        except KubeError:
            if "token" not in self._user:
                raise
            return str(self._user["token"])

    def _from_plugin(self) -> Settings:
        with self._lock:
            if self._issued is None:
                self._issued = _run_plugin(self._user["exec"], self._connection.cluster)
            return self._issued


def material(settings: Settings, key: str) -> bytes:
    """The content that kubeconfig gives inline as `key-data`, or as the file `key`."""
    try:
        if f"{key}-data" in settings:
            return base64.b64decode(settings[f"{key}-data"])
        return Path(settings[key]).read_bytes() if key in settings else b""
    except OSError as error:
        raise KubeError(f"cannot read {key} {settings[key]}: {error.strerror}; correct the path") from None
    except ValueError:
        raise KubeError(f"{key}-data in the kubeconfig is not base64; get a fresh kubeconfig") from None


def child_environment() -> dict[str, str]:
    """The user's environment, without the library path that a frozen build sets for itself."""
    environment = dict(os.environ)
    if getattr(sys, "frozen", False):
        environment.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in environment:
            environment["LD_LIBRARY_PATH"] = environment.pop("LD_LIBRARY_PATH_ORIG")
    return environment


def _run_plugin(plugin: Settings, cluster: Settings) -> Settings:
    program, mode = str(plugin.get("command")), plugin.get("interactiveMode", "IfAvailable")
    interactive = mode != "Never" and sys.stdin is not None and sys.stdin.isatty()
    if mode == "Always" and not interactive:
        raise KubeError(f"the login plugin {program} needs a terminal; run this from one")
    spec: Settings = {"interactive": interactive}
    if plugin.get("provideClusterInfo"):
        spec["cluster"] = _cluster_info(cluster)
    request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
    try:
        extra = {str(each["name"]): str(each["value"]) for each in plugin.get("env") or ()}
        result = subprocess.run(
            [program, *map(str, plugin.get("args") or ())],
            env={**child_environment(), **extra, "KUBERNETES_EXEC_INFO": json.dumps(request)},
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            check=False,
        )
        if result.returncode:
            raise KubeError(f"the login plugin {program} failed with exit code {result.returncode}; log in again")
        reply = json.loads(result.stdout)
        status = dict(reply["status"])
        if reply["apiVersion"] == request["apiVersion"] and (status.get("token") or status.get("clientKeyData")):
            return status
    except OSError as error:
        hint = " ".join(str(plugin.get("installHint") or "install it or correct the kubeconfig").split())
        raise KubeError(f"cannot run the login plugin {program}: {error.strerror}; {hint}") from None
    except (ValueError, KeyError, TypeError):
        pass
    raise KubeError(f"the login plugin {program} gave no valid {request['apiVersion']} credential; check its settings")


def _cluster_info(cluster: Settings) -> Settings:
    shared = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
    info = {key: cluster[key] for key in shared if key in cluster}
    if authority := material(cluster, "certificate-authority"):
        info["certificate-authority-data"] = base64.b64encode(authority).decode()
    for extension in cluster.get("extensions", ()):
        if isinstance(extension, dict) and extension.get("name") == "client.authentication.k8s.io/exec":
            info["config"] = extension.get("extension")
    return info
