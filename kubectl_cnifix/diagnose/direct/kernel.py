"""The node's kernel, CPU or name resolution lacks something."""

from __future__ import annotations

from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.direct.advice import (
    Advice,
    Adviser,
    node_of,
)
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model.intents import BindHealthToLoopback
from kubectl_cnifix.model.text import command


def _kernel_module(case: Case, symptom: Symptom) -> Advice:
    module, node = symptom.variant or symptom.details.get("module"), node_of(case, symptom)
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
    certainty = "The" if symptom.variant else "The likely cause is that the"
    cause = f"{certainty} {module} module is not loaded, or not installed."
    return Advice(
        f"needs the {module} kernel module on {{nodes}}",
        cause,
        "Load it now and at boot. On {nodes}:",
        commands,
        evidence,
    )


def _netfilter(case: Case, symptom: Symptom) -> Advice:
    return Advice(
        "cannot read the packet filter on {nodes}",
        "The iptables or ipset in its image is older than what the kernel, or kube-proxy, has written there.",
        "Upgrade it to a current release. That has cured most reports, but not all; a reboot helps only for a while.",
        evidence=f"The kernel is {kernel}." if (kernel := node_of(case, symptom).info("kernelVersion")) else "",
    )


def _ipv6_disabled(case: Case, symptom: Symptom) -> Advice:
    return Advice(
        "needs IPv6 in the kernel on {nodes}",
        "IPv6 is turned off on the host. Some releases need it even on an IPv4 cluster.",
        "Upgrade the plugin, or turn IPv6 on: remove ipv6.disable=1 from the kernel command line if it is there, and "
        "on {nodes}:",
        ("sudo sysctl -w net.ipv6.conf.all.disable_ipv6=0 net.ipv6.conf.default.disable_ipv6=0",),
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


def _cpu(case: Case, symptom: Symptom) -> Advice:
    if symptom.variant == "architecture":
        architecture = node_of(case, symptom).info("architecture") or "the node's architecture"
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


ADVISERS: dict[str, Adviser] = {
    "cpu-unsupported": _cpu,
    "ipv6-disabled-on-host": _ipv6_disabled,
    "kernel-module-missing": _kernel_module,
    "localhost-unresolved": _localhost,
    "netfilter-incompatible": _netfilter,
}
