"""One image, under many names, whose programs stand in for Calico's and Flannel's."""

import hashlib
import io
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

SANDBOX = "example.test/sandbox:1"

_LINKS = {
    "opt/bin/flanneld": "/standins/flanneld",
    "opt/cni/bin/install": "/standins/install-cni",
    "bin/calico-node": "/standins/calico-node",
    "usr/local/bin/kube-proxy": "/standins/idle",
    **dict.fromkeys(("opt/cni/bin/calico-ipam", "usr/bin/check-status", "flannel"), "/standins/succeed"),
}


def write_image(path, kubectl, names):
    layer = _layer(kubectl)
    digest = "sha256:" + hashlib.sha256(layer).hexdigest()
    with tarfile.open(path, "w") as archive:
        _add(archive, "layer", layer)
        index = []
        for number, name in enumerate(sorted({SANDBOX, *names})):
            process = {
                "Cmd": ["/standins/calico-start" if "calico/node" in name else "/standins/idle"],
                "Env": ["PATH=/bin"],
                "User": "999" if "kube-controllers" in name else "0",
            }
            config = {
                "os": "linux",
                "architecture": "amd64",
                "rootfs": {"type": "layers", "diff_ids": [digest]},
                "config": process,
            }
            _add(archive, f"config-{number}", json.dumps(config).encode())
            index.append({"RepoTags": [name], "Config": f"config-{number}", "Layers": ["layer"]})
        _add(archive, "manifest.json", json.dumps(index).encode())


def _layer(kubectl):
    busybox = shutil.which("busybox")
    applets = set(subprocess.check_output([busybox, "--list"], text=True).split()) - {"busybox"}
    files = {"bin/busybox": Path(busybox), "bin/kubectl": Path(kubectl)}
    files.update({f"standins/{each.name}": each for each in Path(__file__).with_name("standins").iterdir()})
    libraries = re.findall(r"/\S+", subprocess.run(["ldd", kubectl], capture_output=True, text=True).stdout)
    # Even a kubectl with no libraries names a loader.
    files.update({each[1:]: Path(each) for each in (*libraries, "/lib64/ld-linux-x86-64.so.2")})
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, source in files.items():
            _add(archive, name, source.read_bytes())
        _add(archive, "standins/succeed", b"#!/bin/sh\n")
        for name, target in {**{f"bin/{applet}": "busybox" for applet in applets}, **_LINKS}.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
    return buffer.getvalue()


def _add(archive, name, content):
    entry = tarfile.TarInfo(name)
    entry.mode, entry.size = 0o755, len(content)
    archive.addfile(entry, io.BytesIO(content))
