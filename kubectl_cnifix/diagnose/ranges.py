"""Pod ranges that are missing, do not match, or overlap something else."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.calico_operator import OperatedCalico
from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.signatures import CONSEQUENCE
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model import net
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.intents import SetPodNetwork
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.objects import seconds_since
from kubectl_cnifix.model.text import count, listing

_ALLOCATION_SECONDS = 30


def pod_network(cluster: Cluster, families: frozenset[int]) -> SetPodNetwork:
    return SetPodNetwork(families, tuple(dict.fromkeys(each for claim in cluster.pod_range_claims for each in claim)))


def refine_pod_cidr_symptoms(case: Case) -> None:
    """The message also appears when the node has a podCIDR of the other family, or the plugin's operator is down."""

    def refined(symptom: Symptom) -> Symptom:
        node, install = case.snapshot.nodes.get(symptom.node), symptom.install
        own_pools = bool(install and install.pools and not install.uses_node_pod_cidrs)
        waits_for_operator = "family" in symptom.details and any(
            each.in_helper and each.install is install for each in case.symptoms
        )
        if own_pools or (waits_for_operator and not (install and install.uses_node_pod_cidrs)):
            return replace(symptom, kind=CONSEQUENCE)
        if node and node.pod_cidrs:
            lacks_family = "family" in symptom.details and not net.of_family(
                node.pod_cidrs, int(symptom.details["family"])
            )
            return replace(symptom, kind="ip-family-mismatch" if lacks_family else CONSEQUENCE)
        return symptom

    case.open = [refined(each) if each.kind == "pod-cidr-missing" else each for each in case.open]


def pod_cidr_missing(case: Case) -> None:
    for install in (*case.active, None):
        symptoms = case.take_kind("pod-cidr-missing", install)
        nodes = case.nodes_of(install) if install and install.uses_node_pod_cidrs else []
        bare = [
            node.name
            for node in nodes
            if install and _lacks_pod_cidr(case, node) and not case.is_proven(install, node.name)
        ]
        if not (symptoms or bare):
            continue
        cause, remedy = _why_unallocated(case)
        case.report(
            "pod-cidr-missing",
            install,
            symptoms,
            summary=f"{case.title(install)} needs a podCIDR on {{nodes}}, and none is assigned",
            evidence=[f"spec.podCIDR is empty on {listing(bare)}." if bare else ""],
            cause=cause,
            remedy=(
                f"{remedy} Keep the kubeadm-config and kube-proxy ConfigMaps in step. A podCIDR patched in by hand "
                "cannot be changed, and does nothing for new nodes."
            ),
            predicted=bare,
        )


def _lacks_pod_cidr(case: Case, node: Node) -> bool:
    age = seconds_since(node.obj["metadata"].get("creationTimestamp"), case.snapshot.now)
    return not node.pod_cidrs and not 0 <= age < _ALLOCATION_SECONDS


def _why_unallocated(case: Case) -> tuple[str, str]:
    cluster, manager = case.cluster, "kube-controller-manager"
    assigned = sum(bool(node.pod_cidrs) for node in case.snapshot.nodes.values())
    for network in cluster.pod_ranges:
        blocks = (net.of_family(node.pod_cidrs, network.version) for node in case.snapshot.nodes.values())
        block = next(filter(None, blocks), None)
        if block and assigned >= (room := 2 ** max(block.prefixlen - network.prefixlen, 0)):
            cause = (
                f"The pod range {network} has room for {count(room, 'node')} at /{block.prefixlen} each, and is full."
            )
            return cause, f"Widen the {manager}'s --cluster-cidr."
    pools = [pool for install in case.installs for pool in install.pools]
    flags = (
        f"--allocate-node-cidrs=true --cluster-cidr={','.join(map(str, cluster.pod_ranges or pools)) or 'POD_RANGE'}"
    )
    if cluster.static_pods(manager) and cluster.flag_of(manager, "allocate-node-cidrs") != "true":
        return f"The {manager} does not allocate them.", f"Add {flags} to /etc/kubernetes/manifests/{manager}.yaml."
    cause = (
        f"The {manager} has not allocated one. It is likely that allocation is off, its range is full, or it is not "
        "running."
    )
    return cause, f"Check that it is running, with {flags}."


def pod_cidr_mismatch(case: Case) -> None:
    for install in (*case.active, None):
        symptoms = case.take_kind("pod-cidr-mismatch", install)
        evidence, nodes = _outside(case, install) if install else ([], [])
        if not (symptoms or evidence):
            continue
        wanted = listing(case.cluster.pod_ranges) or "the cluster's pod range"
        operated = isinstance(install, OperatedCalico)
        families = install.families if install else None
        case.report(
            "pod-cidr-mismatch",
            install,
            symptoms,
            summary=f"{case.title(install)}'s pod range is not the cluster's",
            evidence=evidence[:2],
            cause="The operator refuses a pool outside kubeadm's podSubnet."
            if operated
            else (
                "Flannel must hold every node's podCIDR in its Network. New releases exit otherwise; old ones start "
                "and misroute traffic."
            ),
            remedy=f"Set {'the pool in the Installation' if operated else 'Network in net-conf.json'} to {wanted}.",
            predicted=nodes,
            intents=[] if operated else [pod_network(case.cluster, families or frozenset(case.cluster.families))],
        )


def _outside(case: Case, install: Install) -> tuple[list[str], list[str]]:
    if isinstance(install, OperatedCalico) and not install.agents:
        allowed = case.cluster.kubeadm_pod_ranges
        waiting = [node.name for node in case.snapshot.live_nodes if node.awaits_network]
        stray = [
            pool for pool in install.declared_pools if allowed and not any(net.covers(each, pool) for each in allowed)
        ]
        return [f"The pool {pool} is outside podSubnet {listing(allowed)}." for pool in stray], waiting if stray else []
    pool = net.of_family(install.pools, 4) if install.pools_must_hold_pod_cidrs else None
    blocks = {node.name: net.of_family(node.pod_cidrs, 4) for node in (case.nodes_of(install) if pool else ())}
    outside = {name: block for name, block in blocks.items() if pool and block and not net.covers(pool, block)}
    return [f"{name} has podCIDR {block}, outside Network {pool}." for name, block in outside.items()], list(outside)


def hosts_inside_ranges(case: Case, pod_ranges: Iterable[net.Network]) -> list[str]:
    """Node and API server addresses that lie in a pod or service range."""
    hosts = [(f"{node.name}'s address", address) for node in case.snapshot.live_nodes for address in node.addresses]
    hosts += [("The API server's address", ip) for member in case.cluster.api_members if (ip := member.address)]
    ranges = [("pod", pool) for pool in pod_ranges] + [("service", each) for each in case.cluster.service_ranges]
    return [
        f"{who} {ip} lies in the {use} range {network}."
        for use, network in ranges
        for who, ip in hosts
        if ip in network
    ]


def cidr_overlap(case: Case) -> None:
    reported = any(finding.code == "service-cidr-in-pod-cidr" for finding in case.findings)
    for install in case.active:
        symptoms = case.take_kind("cidr-overlap", install)
        pod_ranges = dict.fromkeys((*install.pools, *(case.cluster.pod_ranges if symptoms else ())))
        evidence = hosts_inside_ranges(case, pod_ranges)[:2] if install.networks_pods else []
        pairs = ((pool, each) for pool in install.pools for each in case.cluster.service_ranges if not reported)
        evidence += [
            f"The pod range {pool} overlaps the service range {each}." for pool, each in pairs if pool.overlaps(each)
        ]
        if not (symptoms or evidence):
            continue
        if not symptoms:
            cause = (
                "Traffic to an address in both can go the wrong way. Many clusters run like this until a pod or "
                "Service is given an address that is in use."
            )
        elif symptoms[0].variant == "dial":
            cause = (
                "The likely cause of the failed dial is that a host's address is taken for a pod's or a Service's, so "
                "the reply goes astray."
            )
        else:
            cause = "The host already routes part of the pod range somewhere else."
        case.report(
            "cidr-overlap",
            install,
            symptoms,
            summary=f"{install.title}'s addresses overlap another network",
            evidence=evidence,
            cause=cause,
            remedy=(
                "Move to a range that nothing else "
                f"uses{' (IPALLOC_RANGE)' if 'IPALLOC_RANGE' in install.safe_env else ''}. Once pods have addresses "
                "that is a migration, not a patch, so apply leaves it."
            ),
            lowered_to=None if symptoms else "warning",
        )
