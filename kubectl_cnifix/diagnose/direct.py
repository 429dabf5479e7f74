"""Faults that their message proves. Each only needs its advice filled in with the cluster's own values."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from kubectl_cnifix.cni.calico import Calico
from kubectl_cnifix.diagnose.case import Case, grouped
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model import net
from kubectl_cnifix.model.intents import BindHealthToLoopback, Intent
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.objects import Obj, dig
from kubectl_cnifix.model.text import command, listing


class Advice(NamedTuple):
    # Follows the plugin's name.
    summary: str
    cause: str
    remedy: str
    commands: tuple[str, ...] = ()
    evidence: str = ""
    intents: tuple[Intent, ...] = ()


def direct_faults(case: Case) -> None:
    symptoms = case.take(lambda each: each.kind in _ADVISERS)
    # Two missing modules, or two missing binaries, are two causes.
    separate = ("kernel-module-missing", "stale-host-state")
    for (code, install, _), alike in grouped(
        symptoms, lambda each: (each.kind, each.install, each.kind in separate and each.variant)
    ).items():
        advice = _ADVISERS[code](case, alike[0])
        case.report(
            code,
            install,
            alike,
            summary=f"{case.title(install)} {advice.summary}",
            evidence=[advice.evidence],
            cause=advice.cause,
            remedy=advice.remedy,
            commands=advice.commands,
            intents=advice.intents,
        )


def _node(case: Case, symptom: Symptom) -> Node:
    return case.snapshot.nodes.get(symptom.node) or Node({"metadata": {"name": symptom.node}})


def _container(symptom: Symptom) -> Obj:
    return symptom.workload.containers.get(symptom.container, {}) if symptom.workload else {}


def _on_workload(symptom: Symptom, verb: str, rest: str, *values: str) -> tuple[str, ...]:
    if not symptom.workload:
        return ()
    kind, namespace, name = symptom.workload.ref
    return (command(f"kubectl {verb} -n {{}} {{}} {rest}", namespace, f"{kind.lower()}/{name}", *values).strip(),)


def _host_path(symptom: Symptom, pattern: str, default: str) -> str:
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


def _kernel_module(case: Case, symptom: Symptom) -> Advice:
    module, node = symptom.variant or symptom.details.get("module"), _node(case, symptom)
    kernel = node.info("kernelVersion")
    evidence = f"{node.name} runs kernel {kernel} ({node.info('osImage')})." if kernel else ""
    if not module:
        remedy = "Install the distribution's extra kernel modules on {nodes}, and load the one that the message names."
        return Advice(
            "needs a kernel feature that {nodes} lacks",
            "A kernel module is not installed or not loaded.",
            remedy,
            (),
            evidence,
        )
    commands: tuple[str, ...] = (
        command("sudo modprobe {}", module),
        command("echo {} | sudo tee {}", module, f"/etc/modules-load.d/{module}.conf"),
    )
    if "raspi" in kernel and module != "br_netfilter":
        commands = ("sudo apt install linux-modules-extra-raspi", *commands)
    cause = f"The {module} module is not loaded, or not installed."
    return Advice(
        f"needs the {module} kernel module on {{nodes}}",
        cause,
        "Load it now and at boot. On {nodes}:",
        commands,
        evidence,
    )


def _rbac(case: Case, symptom: Symptom) -> Advice:
    account = symptom.details.get("account")
    version = symptom.install.version if symptom.install else None
    return Advice(
        "is denied by RBAC",
        "Its service account, or a permission for it, is missing. The likely reason is an image and a manifest from "
        "different releases. The API server is reachable.",
        f"Apply the ServiceAccounts, ClusterRoles and bindings of {version or 'the release that is running'}. Do not "
        "grant it cluster-admin.",
        (command("kubectl auth can-i --list --as {}", f"system:serviceaccount:{account}"),) if account else (),
    )


def _token(case: Case, symptom: Symptom) -> Advice:
    install = symptom.install
    cause = (
        "The token has expired or is not yet valid. A wrong clock on the node, or a changed signing key, is the "
        "likely reason."
    )
    remedy = "Check the clock on {nodes} with timedatectl, then restart the pods for a fresh token:"
    if isinstance(install, Calico) and install.env("CALICO_MANAGE_CNI") == "false":
        cause = "CALICO_MANAGE_CNI=false stops calico-node from refreshing the token that its CNI plugin uses."
        remedy = (
            "Remove that variable, unless something else is meant to refresh the token. A restart helps until it "
            "expires again:"
        )
    elif isinstance(install, Calico) and install.version and install.version.within("<3.23"):
        cause = "This Calico is likely too old to refresh the token that its CNI plugin uses."
        remedy = "Upgrade Calico to 3.23 or later. A restart helps until the token expires again:"
    agents = install.agents if install else ()
    commands = tuple(
        command("kubectl rollout restart -n {} {}", each.ref.namespace, f"daemonset/{each.ref.name}")
        for each in agents[:1]
    )
    return Advice("has its token rejected on {nodes}", cause, remedy, commands)


def _certificate(case: Case, symptom: Symptom) -> Advice:
    host = symptom.details.get("host", "the address")
    cause, remedy = {
        "name": (
            f"The certificate that answers does not name {host}. Either it predates the service range, or something "
            "else answers on that port.",
            f"Reissue the API server's certificate with {host} among its names, or use an address that it has.",
        ),
        "time": (
            "The certificate is out of date by the node's clock.",
            "Check the clock on {nodes}, and `kubeadm certs check-expiration` on the control plane.",
        ),
    }.get(
        symptom.variant,
        (
            "The certificate is not from the CA that the node holds. The likely reason is a file left from an earlier "
            "cluster, or something else answering on that port.",
            "Remove the old cluster's CNI kubeconfig from {nodes}, or stop what intercepts the connection.",
        ),
    )
    return Advice("does not trust the API server from {nodes}", cause, f"{remedy} Never turn verification off.")


def _netfilter(case: Case, symptom: Symptom) -> Advice:
    return Advice(
        "cannot read the packet filter on {nodes}",
        "The iptables or ipset in its image is older than what the kernel, or kube-proxy, has written there.",
        "Upgrade it to a current release. That has cured most reports, but not all; a reboot helps only for a while.",
        evidence=f"The kernel is {kernel}." if (kernel := _node(case, symptom).info("kernelVersion")) else "",
    )


def _binary(case: Case, symptom: Symptom) -> Advice:
    plugin, path = symptom.details["plugin"], symptom.details.get("path", "")
    installed = _host_path(symptom, r"cni/bin|libexec/cni", "")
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


def _ipv6_disabled(case: Case, symptom: Symptom) -> Advice:
    return Advice(
        "needs IPv6 in the kernel on {nodes}",
        "IPv6 is turned off on the host. Some releases need it even on an IPv4 cluster.",
        "Upgrade the plugin, or turn IPv6 on: remove ipv6.disable=1 from the kernel command line if it is there, and "
        "on {nodes}:",
        ("sudo sysctl -w net.ipv6.conf.all.disable_ipv6=0 net.ipv6.conf.default.disable_ipv6=0",),
    )


def _memory(case: Case, symptom: Symptom) -> Advice:
    limit = dig(_container(symptom), "resources", "limits", "memory")
    if not limit:
        return Advice(
            "runs out of memory on {nodes}",
            "It has no limit of its own, so the node itself is likely short of memory.",
            "Free or add memory on {nodes}.",
        )
    mebibytes = re.fullmatch(r"(\d{1,6})Mi?", limit)
    raised = f"memory={max(256, 2 * int(mebibytes[1]))}Mi" if mebibytes else "memory=NEW_LIMIT"
    commands = _on_workload(symptom, "set resources", "-c {} --limits {}", symptom.container, raised)
    return Advice(
        "runs out of memory on {nodes}",
        f"{symptom.container} is killed at its limit of {limit}.",
        "Raise the limit:",
        commands,
    )


def _localhost(case: Case, symptom: Symptom) -> Advice:
    felix = symptom.container == "calico-node"
    return Advice(
        "cannot resolve localhost on {nodes}",
        "The node's /etc/hosts has no entry for localhost, so the health endpoint cannot start. This is not an IPv6 "
        "fault.",
        "Restore the entry, and keep the probes. On {nodes}:",
        ("echo '127.0.0.1 localhost' | sudo tee -a /etc/hosts",),
        intents=(BindHealthToLoopback(),) if felix else (),
    )


def _exhausted(case: Case, symptom: Symptom) -> Advice:
    summary, block = "has no pod addresses left on {nodes}", net.of_family(_node(case, symptom).pod_cidrs, 4)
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


def _bin_directory(case: Case, symptom: Symptom) -> Advice:
    path = _host_path(symptom, r"cni/bin|libexec/cni", "/opt/cni/bin")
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


def _image(case: Case, symptom: Symptom) -> Advice:
    quoted = re.search(r'image \\?"([^"\\]+)', symptom.lines[0])
    image = quoted[1] if quoted else _container(symptom).get("image", "its image")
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


def _proxy(case: Case, symptom: Symptom) -> Advice:
    cluster = case.cluster
    direct = (
        *(cluster.service_ranges or filter(None, [cluster.api_cluster_ip])),
        *cluster.pod_ranges,
        *(each.host for each in cluster.api_members),
    )
    exempt = ",".join(map(str, direct)) or "the service, pod and node ranges"
    where = (
        "the container's environment"
        if symptom.workload
        else "the container runtime's service, which the CNI binary inherits"
    )
    return Advice(
        "is sent to an HTTP proxy on {nodes}",
        f"Requests for the API server go to a proxy, because of HTTPS_PROXY in {where}.",
        f"Add {exempt} to NO_PROXY there."
        + ("" if symptom.workload else " DaemonSet env has no effect on this. Then, on {nodes}:"),
        () if symptom.workload else ("sudo systemctl daemon-reload", restart_runtime(_node(case, symptom))),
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


def _cpu(case: Case, symptom: Symptom) -> Advice:
    if symptom.variant == "architecture":
        architecture = _node(case, symptom).info("architecture") or "the node's architecture"
        return Advice(
            "cannot run on the CPU of {nodes}",
            f"The image is likely not built for {architecture}.",
            f"Use a multi-architecture tag, or one for {architecture}.",
        )
    return Advice(
        "cannot run on the CPU of {nodes}",
        "The image needs a newer x86-64 level than the CPU offers.",
        "Give the virtual machine a newer CPU model, such as host. On old hardware, use an earlier release.",
    )


_ADVISERS: dict[str, Callable[[Case, Symptom], Advice]] = {
    "api-certificate-rejected": _certificate,
    "cni-bin-not-writable": _bin_directory,
    "cni-binary-missing": _binary,
    "cpu-unsupported": _cpu,
    "http-proxy-intercepts": _proxy,
    "image-pull-failed": _image,
    "ipv6-disabled-on-host": _ipv6_disabled,
    "kernel-module-missing": _kernel_module,
    "localhost-unresolved": _localhost,
    "netfilter-incompatible": _netfilter,
    "out-of-memory": _memory,
    "pod-addresses-exhausted": _exhausted,
    "rbac-denied": _rbac,
    "stale-host-state": _leftovers,
    "token-rejected": _token,
}
