"""Controllers and kubelets for a real API server, quick enough to interrupt a repair at every write.

The two-node tier covers the real controllers.
"""

import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlsplit

from kubectl_cnifix.cni.base import HOST
from kubectl_cnifix.kube.client import MERGE
from kubectl_cnifix.kube.errors import StatusError
from kubectl_cnifix.model.objects import Ref, dig
from kubectl_cnifix.model.pod import Pod
from kubectl_cnifix.model.snapshot import Snapshot
from kubectl_cnifix.model.workload import Workload
from tests.support.scenario import crashing, dial, pod_for, running

_CLIENTS = (
    "install-cni",
    "kube-flannel",
    "config",
    "kube-router",
    "cilium-operator",
    "calico-typha",
    "tigera-operator",
)


def serve(handler, context=None):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.handle_error = lambda *_: None
    if context:
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body.encode())


def log_server(authority, lookup):
    """The one kubelet endpoint that the API server calls."""

    class Handler(QuietHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            self.reply(200, lookup((*url.path.split("/")[2:], parse_qs(url.query).get("previous") == ["true"])) or "")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.issue("kubelet"))
    return serve(Handler, context)


class Simulation(threading.Thread):
    """A new pod is healthy if the API address it would use works from its node."""

    def __init__(self, api, scenario):
        super().__init__(daemon=True)
        self.api, self.scenario = api, scenario
        self.cut_off = {
            pod["spec"]["nodeName"] for pod in scenario.objects if pod["kind"] == "Pod" and not Pod(pod).is_ready
        }
        self.firewalled = set()
        self.down = {
            name for name, node in scenario.nodes.items() if node["status"]["conditions"][0]["status"] == "Unknown"
        }
        self.deleted = []
        self.hooks = []
        self.failure = None
        self._numbers, self._done, self._turn = count(), threading.Event(), threading.Lock()
        self._templates = {}

    def run(self):
        try:
            seen = None
            while not self._done.wait(0.03):
                # Any write at all moves a list's version, and asking for it is cheap.
                version = self.api.client.get("/api/v1/limitranges", limit=1)["metadata"]["resourceVersion"]
                if version != seen:
                    seen = version
                    self.step()
        except Exception as error:
            self.failure = error

    def stop(self):
        self._done.set()
        self.join()
        assert self.failure is None, self.failure

    def step(self):
        with self._turn, suppress(StatusError):
            for hook in self.hooks:
                hook()
            pods = self.api.items("Pod")
            for workload in (*self.api.items("DaemonSet"), *self.api.items("Deployment")):
                self._reconcile(workload, [pod for pod in pods if Workload(workload).owns(Pod(pod))])

    def _reconcile(self, workload, pods):
        spec, generation = workload["spec"], workload["metadata"]["generation"]
        nodes = list(self.scenario.nodes) if workload["kind"] == "DaemonSet" else list(self.scenario.nodes)[:1]
        held = spec.get("paused") or dig(spec, "updateStrategy", "type") == "OnDelete"
        present = set()
        for pod in pods:
            node = pod["spec"]["nodeName"]
            outdated = self._templates.setdefault(pod["metadata"]["name"], spec["template"]) != spec["template"]
            if node not in self.down and ("deletionTimestamp" in pod["metadata"] or (outdated and not held)):
                self.deleted.append((workload["metadata"]["name"], node))
                self.api.delete(pod)
            else:
                present.add(node)
        for node in set(nodes) - present if Workload(workload).desired else ():
            self._start(workload, node)
        if dig(workload, "status", "observedGeneration") != generation:
            self.api.client.write(
                "PATCH", Ref.of(workload).url + "/status", {"status": {"observedGeneration": generation}}, MERGE
            )

    def _start(self, workload, node):
        # Read again, as a controller's cache would have by the time it saw the pod go.
        workload = self.api.client.get(Ref.of(workload).url)
        pod = pod_for(workload, node, f"n{next(self._numbers)}")
        pod["status"] = running(pod["spec"], 0)
        snapshot, shape = (
            Snapshot(None, {Ref.of(each): each for each in self.api.items("ConfigMap")}),
            Workload(workload),
        )
        for name in [each for each in _CLIENTS if each in shape.containers][-1:]:
            host = snapshot.env(shape, name, HOST)
            works = (
                (host == self.scenario.api_host and node not in self.firewalled) if host else node not in self.cut_off
            )
            if not works:
                crashing(
                    pod["status"], name, message=dial("i/o timeout", f"{host}:6443" if host else "10.244.240.1:443")
                )
        self._templates[pod["metadata"]["name"]] = workload["spec"]["template"]
        self.api.create(pod)
