"""Raw JSON requests: paging, back-off and one-line errors."""

from __future__ import annotations

import json
import ssl
import time
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import urllib3

from kubectl_cnifix import __version__
from kubectl_cnifix.kube.config import Connection
from kubectl_cnifix.kube.credentials import Credentials
from kubectl_cnifix.kube.errors import KubeError, StatusError
from kubectl_cnifix.kube.transport import open_pool

Obj = dict[str, Any]
T = TypeVar("T")

PAGE_SIZE = 500
CONNECT_SECONDS = 8
READ_SECONDS = 30
ATTEMPTS = 5
LONGEST_BACK_OFF = 30

JSON = "application/json"
TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"
APPLY = "application/apply-patch+yaml"
MERGE = "application/merge-patch+json"


class Client:
    def __init__(
        self, connection: Connection, timeout: float | None = None, trace: Callable[[str], None] | None = None
    ) -> None:
        self.connection = connection
        self._server = connection.server
        self._timeout = timeout
        self._trace = trace
        self._credentials = Credentials(connection)
        self._pool = open_pool(connection, self._credentials.certificate())
        self._clock_offset = timedelta()

    def now(self) -> datetime:
        """The server's time, which is what the timestamps in objects are measured in."""
        return datetime.now(timezone.utc) + self._clock_offset

    def get(self, path: str, **query: Any) -> Obj:
        return self._json(self.request("GET", path, query))

    def find(self, path: str) -> Obj | None:
        try:
            return self.get(path)
        except StatusError as error:
            if error.status != 404:
                raise
            return None

    def version(self) -> str:
        """The first request of a run, so a server that hangs is given up on early."""
        reply = self._json(self.request("GET", "/version", {}, patience=CONNECT_SECONDS))
        return str(reply.get("gitVersion", ""))

    def pages(self, path: str, digest: Callable[[Obj], list[T]], accept: str = JSON, **query: Any) -> list[T]:
        """A whole list, digested a page at a time so that memory stays flat."""
        found: list[T] = []
        token, restarts = "", 0
        while True:
            try:
                # A continue token carries its own resourceVersion.
                position = {"continue": token, "resourceVersion": ""} if token else {}
                reply = self.request("GET", path, {**query, "limit": PAGE_SIZE, **position}, accept=accept)
            except StatusError as error:
                if error.status != 410 or restarts == 2:
                    raise
                found, token, restarts = [], "", restarts + 1
                continue
            page = self._json(reply)
            found += digest(page)
            token = page.get("metadata", {}).get("continue")
            if not token:
                return found

    def write(self, method: str, path: str, body: Obj, content_type: str = JSON, **query: Any) -> Obj:
        return self._json(self.request(method, path, query, json.dumps(body).encode(), content_type))

    def request(
        self,
        method: str,
        path: str,
        query: Obj,
        body: bytes | None = None,
        content_type: str = JSON,
        *,
        accept: str = JSON,
        patience: float = READ_SECONDS,
    ) -> bytes:
        target = f"{quote(path)}?{urlencode({key: value for key, value in query.items() if value})}".rstrip("?")
        for attempt in range(ATTEMPTS):
            response = self._send(method, target, body, {"Content-Type": content_type, "Accept": accept}, patience)
            if response.status < 300:
                return response.data
            delay = response.headers.get("Retry-After", "")
            if response.status == 401 and attempt == 0 and self._credentials.renew():
                self._pool = open_pool(self.connection, self._credentials.certificate())
            elif (response.status == 429 or (response.status >= 500 and delay)) and attempt < ATTEMPTS - 1:
                seconds = int(delay) if delay.isdecimal() else 2**attempt
                if seconds > LONGEST_BACK_OFF:
                    break
                time.sleep(seconds)
            else:
                break
        raise self._refusal(response)

    def _send(
        self, method: str, target: str, body: bytes | None, extra: dict[str, str], patience: float
    ) -> urllib3.BaseHTTPResponse:
        headers = self._credentials.headers()
        headers.update({**extra, "User-Agent": f"kubectl-cnifix/{__version__}"})
        if not self.connection.cluster.get("disable-compression"):
            headers["Accept-Encoding"] = "gzip"
        timeout = urllib3.Timeout(connect=self._timeout or CONNECT_SECONDS, read=self._timeout or patience)
        started, outcome = time.monotonic(), "no answer"
        try:
            response = self._pool.urlopen(
                method,
                self._server + target,
                body=body,
                headers=headers,
                timeout=timeout,
                retries=False,
                redirect=False,
            )
            outcome = f"{response.status}, {len(response.data)} bytes"
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise KubeError(self._explain(error)) from None
        except ValueError:
            raise KubeError("a name or token holds characters that HTTP cannot carry; check the flags") from None
        finally:
            if self._trace:
                self._trace(f"{method} {target} ({outcome}, {(time.monotonic() - started) * 1000:.0f} ms)")
        self._set_clock(response.headers.get("Date", ""))
        return response

    def _set_clock(self, date: str) -> None:
        try:
            offset = parsedate_to_datetime(date) - datetime.now(timezone.utc)
        except (ValueError, TypeError):
            return
        # The header has whole seconds and travels with the body, so a small offset is noise.
        self._clock_offset = offset if abs(offset) > timedelta(seconds=3) else timedelta()

    def _json(self, data: bytes) -> Obj:
        try:
            reply = json.loads(data)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise KubeError(f"{self._server} does not answer like a Kubernetes API server; check the address")
        return reply

    def _refusal(self, response: urllib3.BaseHTTPResponse) -> StatusError:
        status = response.status
        if status == 401:
            return StatusError(401, f"{self._server} rejected the credentials; they may have expired, so log in again")
        if status == 429:
            return StatusError(429, f"{self._server} is overloaded and keeps asking to wait; try again later")
        try:
            message = str(json.loads(response.data)["message"])
        except (ValueError, KeyError, TypeError):
            message = f"{self._server} answered {status} {response.reason}"
        return StatusError(status, " ".join(message.split()))

    def _explain(self, error: BaseException) -> str:
        causes = [error]
        while inner := causes[-1].__cause__ or next((a for a in causes[-1].args if isinstance(a, Exception)), None):
            causes.append(inner)
        root = causes[-1]
        if isinstance(root, ssl.SSLCertVerificationError):
            problem = root.verify_message.rstrip(".")
            return (
                f"cannot trust {self._server}: {problem}; check the kubeconfig's certificate authority and server name"
            )
        if isinstance(root, ssl.SSLError):
            return f"TLS with {self._server} failed ({root.reason}); check the address and the client certificate"
        if isinstance(error, urllib3.exceptions.ProxyError):
            return f"cannot reach {self._server} through the proxy; check proxy-url, HTTPS_PROXY and NO_PROXY"
        if isinstance(root, TimeoutError):
            return f"{self._server} did not answer in time; check the network, or raise --request-timeout"
        reason = getattr(root, "strerror", None) or "the connection was lost"
        return f"cannot reach {self._server}: {reason}; check that the cluster is up and the context is right"
