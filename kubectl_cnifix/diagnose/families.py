"""A network plugin set up for other address families than the cluster's."""

from __future__ import annotations

from dataclasses import replace

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.calico import Calico
from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.ranges import pod_network
from kubectl_cnifix.diagnose.signatures import NO_ADDRESS
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model import net
from kubectl_cnifix.model.intents import Intent, UseNodeAddress
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.text import listing

CODE = "ip-family-mismatch"


def refine_family_symptoms(case: Case) -> None:
    """Finding no address or route in a family is a family fault only where that family is not to be had."""

    def refined(symptom: Symptom) -> Symptom:
        node, families = case.snapshot.nodes.get(symptom.node), case.cluster.families
        if symptom.kind == NO_ADDRESS:
            family = int(symptom.details["family"])
            available = (
                node is not None and family in node.families and not _probes_other_family(symptom.install, family)
            )
            return replace(symptom, kind="wrong-node-address" if available else CODE)
        if (
            symptom.kind == "route-missing"
            and symptom.variant.isdigit()
            and families
            and int(symptom.variant) not in families
        ):
            return replace(symptom, kind=CODE)
        return symptom

    case.open = [refined(each) for each in case.open]


def _probes_other_family(install: Install | None, family: int) -> bool:
    method = install.detection_method(family) if isinstance(install, Calico) else None
    probe = net.address(method.removeprefix("can-reach=")) if method else None
    return probe is not None and probe.version != family


def family_mismatch(case: Case) -> None:
    for install in (*case.active, None):
        symptoms = case.take_kind(CODE, install)
        wanted = frozenset(case.cluster.families)
        nodes = case.nodes_of(install) if install else []
        fatal, affected = _fatal(case, install, nodes) if install and wanted else ([], [])
        faults = install.family_faults(wanted) if install and wanted else []
        served = install.families if install else None
        unserved = wanted - served if served is not None else frozenset()
        if not (symptoms or fatal or faults or unserved):
            continue
        works = bool(install and any(case.is_proven(install, node.name) for node in nodes))
        is_error = bool(symptoms or fatal or (faults and not works))
        title, cluster_is = case.title(install), net.family_words(wanted) or "of unknown family"
        intents: list[Intent] = [pod_network(case.cluster, wanted)] if wanted else []
        intents += [UseNodeAddress(family) for family in wanted if _probes_other_family(install, family)]
        if served is not None and served != wanted:
            summary = (
                f"{title} is set up for {net.family_words(served) or 'no family'}, but the cluster is {cluster_is}"
            )
        else:
            summary = f"{title}'s address family settings do not fit {{nodes}}"
        if not is_error and not faults:
            cause = (
                f"It works, but pods get no {net.family_words(unserved)} address, so Services of that family have no "
                "endpoints."
            )
        else:
            cause = (
                f"{title} needs a node address and a pod range in each family it is set up for, and pods need the "
                "cluster's primary family."
            )
        ranges = listing(dict.fromkeys((*case.cluster.pod_ranges, *case.cluster.service_ranges)), 4)
        case.report(
            CODE,
            install,
            symptoms,
            summary=summary,
            evidence=[
                *fatal,
                *faults,
                f"The cluster's ranges are {ranges}." if ranges else f"The cluster is {cluster_is}.",
            ],
            cause=cause,
            remedy=(
                f"Set {title} up for {cluster_is} in whatever installs it, and give every node an address and a "
                "default route in each family."
            ),
            predicted=affected or ([] if symptoms else [node.name for node in nodes]),
            intents=intents,
            lowered_to=None if is_error else "warning",
        )


def _fatal(case: Case, install: Install, nodes: list[Node]) -> tuple[list[str], list[str]]:
    """Mismatches that no cluster survives, and the nodes they strike."""
    served, primary = install.families, case.cluster.families[0]
    if served is None:
        return [], []
    if primary not in served:
        return [f"Pods get no IPv{primary} address, so they cannot reach Services."], [node.name for node in nodes]
    for family in sorted(served) if install.uses_node_pod_cidrs else ():
        blocks = {node.name: net.of_family(node.pod_cidrs, family) for node in nodes if node.pod_cidrs}
        if bare := [name for name, block in blocks.items() if not block]:
            return [f"IPv{family} is on, and there is no IPv{family} podCIDR on {listing(bare)}."], bare
        pool = net.of_family(install.pools, family)
        stray = [name for name, block in blocks.items() if block and not (pool and net.covers(pool, block))]
        if stray and family == 6 and install.pools_must_hold_pod_cidrs:
            return [f"IPv6Network ({pool or 'not set'}) does not hold the podCIDR of {listing(stray)}."], stray
    return [], []
