"""Files, images, memory and addresses that are missing, stale or used up."""

from __future__ import annotations

import re

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.direct.advice import (
    Advice,
    Adviser,
    container_of,
    host_path,
    node_of,
    on_workload,
)
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model import net
from kubectl_cnifix.model.objects import dig
from kubectl_cnifix.model.text import command, listing


def _binary(case: Case, symptom: Symptom) -> Advice:
    plugin, path = symptom.details["plugin"], symptom.details.get("path", "")
    installed = host_path(symptom, r"cni/bin|libexec/cni", "")
    own = bool(symptom.install and plugin in symptom.install.plugin_types)
    if own and installed and installed not in path.split():
        cause, remedy = (
            f"It installs its binaries in {installed}, and the runtime looks in {path}.",
            f"Set the runtime's CNI bin_dir to {installed} on {{nodes}}, and restart it.",
        )
    elif own:
        cause, remedy = (
            f"Its own binary is gone from {path}.",
            "Delete its pod on {nodes}, which copies the binary in again.",
        )
    else:
        cause, remedy = (
            f"There is no {plugin} in {path}, and the network plugin does not install it.",
            f"Install the reference CNI plugins (containernetworking/plugins) in {path} on {{nodes}}.",
        )
    return Advice(f"lacks the {plugin} binary on {{nodes}}", cause, remedy)


def _bin_directory(case: Case, symptom: Symptom) -> Advice:
    path = host_path(symptom, r"cni/bin|libexec/cni", "/opt/cni/bin")
    if "ead-only" in symptom.lines[0]:
        return Advice(
            f"cannot write to {path} on {{nodes}}",
            "That directory is on a read-only file system.",
            "Point the plugin and the runtime at a writable directory.",
        )
    cause = "The directory likely belongs to another user, and the container may not override that."
    return Advice(
        f"cannot write to {path} on {{nodes}}",
        cause,
        "Give it to root. On {nodes}:",
        (command("sudo chown root:root {}", path),),
    )


def _leftovers(case: Case, symptom: Symptom) -> Advice:
    if bridge := symptom.details.get("bridge"):
        cause = f"The bridge {bridge} still has an address from an earlier podCIDR."
        return Advice(
            "meets an old bridge on {nodes}",
            cause,
            "Drain the node, then delete the bridge; it is made again. On {nodes}:",
            (command("sudo ip link delete {}", bridge),),
        )
    plugin = symptom.details["plugin"]
    return Advice(
        f"is shadowed by a leftover {plugin} configuration on {{nodes}}",
        f"The runtime still calls {plugin}, and no such plugin is installed. It uses the first file in /etc/cni/net.d.",
        "Drain the node and remove that one file, not the directory. To find it, on {nodes}:",
        (command("sudo grep -rl {} /etc/cni/net.d", plugin),),
    )


def _image(case: Case, symptom: Symptom) -> Advice:
    quoted = re.search(r'image \\?"([^"\\]+)', symptom.lines[0])
    image = quoted[1] if quoted else container_of(symptom).get("image", "its image")
    limited = re.search(r"toomanyrequests|429 Too Many", symptom.lines[0])
    cause = (
        "The registry is limiting the rate of pulls."
        if limited
        else "The registry is out of reach, refuses the node, or has no such tag."
    )
    remedy = (
        "Use the same tag from the project's other registry, or from a mirror that you trust: these pods are "
        "privileged. To see the full error, on {nodes}:"
    )
    return Advice(f"cannot pull {image} on {{nodes}}", cause, remedy, (command("sudo crictl pull {}", image),))


def _memory(case: Case, symptom: Symptom) -> Advice:
    limit = dig(container_of(symptom), "resources", "limits", "memory")
    if not limit:
        return Advice(
            "runs out of memory on {nodes}",
            "It has no limit of its own, so the node itself is likely short of memory.",
            "Free or add memory on {nodes}.",
        )
    mebibytes = re.fullmatch(r"(\d{1,6})Mi?", limit)
    raised = f"memory={max(256, 2 * int(mebibytes[1]))}Mi" if mebibytes else "memory=NEW_LIMIT"
    commands = on_workload(symptom, "set resources", "-c {} --limits {}", symptom.container, raised)
    return Advice(
        "runs out of memory on {nodes}",
        f"{symptom.container} is killed at its limit of {limit}.",
        "Raise the limit:",
        commands,
    )


def _exhausted(case: Case, symptom: Symptom) -> Advice:
    summary, block = "has no pod addresses left on {nodes}", net.of_family(node_of(case, symptom).pod_cidrs, 4)
    if symptom.variant == "pool":
        pools = listing(symptom.install.pools) if symptom.install else ""
        return Advice(
            summary,
            f"Every address in its pool{f' ({pools})' if pools else ''} is taken, by pods or by leaks.",
            "Add a pool or subnet, and release addresses that no pod holds.",
        )
    size = f"The node's block {block} has {block.num_addresses - 3} addresses. " if block else ""
    return Advice(
        summary,
        f"{size}If it runs far fewer pods than that, the likely cause is allocations leaked by sandboxes that keep "
        "failing.",
        "Count its pods. If there are few, drain it first, or addresses get handed out twice; then clear the stale "
        "files under /var/lib/cni/networks on the node.",
        (
            command("kubectl get pods -A --field-selector {}", f"spec.nodeName={symptom.node}"),
            command("kubectl drain {} --ignore-daemonsets", symptom.node),
        ),
    )


ADVISERS: dict[str, Adviser] = {
    "cni-bin-not-writable": _bin_directory,
    "cni-binary-missing": _binary,
    "image-pull-failed": _image,
    "out-of-memory": _memory,
    "pod-addresses-exhausted": _exhausted,
    "stale-host-state": _leftovers,
}
