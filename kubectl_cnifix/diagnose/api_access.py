"""Findings for a network plugin that cannot, or soon will not, reach the API server."""

from __future__ import annotations

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.flannel import Flannel
from kubectl_cnifix.diagnose import api_dial
from kubectl_cnifix.diagnose.case import Case, grouped
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model import net
from kubectl_cnifix.model.intents import Intent, SetApiAddress, UseInterface
from kubectl_cnifix.model.text import command, listing


def api_access(case: Case) -> None:
    for install in (*case.active, None):
        _family_mismatch(case, install)
        _route_missing(case, install)
        _kube_proxy(case, install)
        _nat_interface(case, install)
        _service_range(case, install)


def direct_address(symptoms: list[Symptom]) -> list[Intent]:
    return [SetApiAddress(failing=frozenset(each.workload.ref for each in symptoms if each.workload))]


def headline(case: Case, install: Install | None) -> str:
    return f"{case.title(install)} cannot reach the API server from {{nodes}}"


def contrast(case: Case, install: Install | None, symptoms: list[Symptom]) -> str:
    """What is working, which rules other causes out."""
    failing = {each.node for each in symptoms}
    pods = install.pods.items() if install else ()
    ready = (node for node, pod in pods if pod.is_ready and node not in failing)
    healthy = sorted(node for node in ready if not case.is_failing(install, node))
    proxied = sorted(
        node for node in failing if node in case.cluster.kube_proxy_pods and not api_dial.kube_proxy_trouble(case, node)
    )
    facts = ((case.title(install), healthy), ("kube-proxy", proxied))
    return " ".join(f"{who} is healthy on {listing(nodes)}." for who, nodes in facts if nodes)


def _family_mismatch(case: Case, install: Install | None) -> None:
    symptoms = case.take_kind("api-family-mismatch", install)
    cluster, cluster_ip = case.cluster, case.cluster.api_cluster_ip
    if not cluster_ip or not (
        symptoms or (install and install.networks_pods and api_dial.endpoints_in_other_family(cluster))
    ):
        return
    bypassed = bool(install and install.has_direct_address) and not symptoms
    case.report(
        "api-family-mismatch",
        install,
        symptoms,
        summary="The kubernetes Service and the API server are in different address families",
        evidence=[f"The ClusterIP is {cluster_ip}; it leads to {listing(cluster.api_members or cluster.advertised)}."],
        cause="kube-proxy cannot translate between families, so nothing answers on the ClusterIP, for pods either.",
        remedy=f"Start the API server with an IPv{cluster_ip.version} --advertise-address.",
        predicted=[node.name for node in case.nodes_of(install)] if install else [],
        intents=[] if bypassed else direct_address(symptoms),
        lowered_to="warning" if bypassed else None,
    )


def _route_missing(case: Case, install: Install | None) -> None:
    symptoms = case.take_kind("route-missing", install)
    if not symptoms:
        return
    first = symptoms[0]
    target = net.Endpoint.parse(first.details.get("target"))
    family = target.address.version if target and target.address else int(first.variant)
    dialled = [each for each in symptoms if each.variant == "service"]
    intents = direct_address(dialled) if dialled else []
    cause = f"The node has no IPv{family} route to {target.host}. " if target else ""
    if dialled:
        cause += "The kernel needs one before kube-proxy's rules can rewrite the address. "
    if isinstance(install, Flannel) and not install.names_interface:
        intents.append(UseInterface())
        cause += f"Flannel picks its interface from the IPv{family} default route, and the node has none."
    advertised = (
        " If the route came from router advertisements, forwarding drops it unless accept_ra is 2."
        if family == 6
        else ""
    )
    case.report(
        "route-missing",
        install,
        symptoms,
        summary=headline(case, install) if target else f"{case.title(install)} finds no default route on {{nodes}}",
        evidence=[contrast(case, install, symptoms)],
        cause=cause.strip() or f"The node has no IPv{family} default route.",
        remedy=f"Give the node a default route, and make it permanent.{advertised} On {{nodes}}:",
        commands=[f"sudo ip -{family} route add default via GATEWAY"],
        intents=intents,
    )


def _kube_proxy(case: Case, install: Install | None) -> None:
    code = "kube-proxy-unavailable"
    groups = grouped(case.take_kind(code, install), lambda each: each.variant)
    if (
        install
        and install.replaces_kube_proxy
        and install.has_direct_address is False
        and api_dial.lacks_kube_proxy(case)
    ):
        groups.setdefault("replaced", [])
    for variant, symptoms in groups.items():
        title = case.title(install)
        if variant == "replaced" and install:
            case.report(
                code,
                install,
                symptoms,
                summary=headline(case, install) if symptoms else f"{title} will not start after a node reboots",
                evidence=[f"{title} replaces kube-proxy, there is no kube-proxy, and no direct API address is set."],
                cause=f"{title} dials the ClusterIP, which works only once {title} itself is running on that node.",
                remedy=f"Give {title} the API server's own address in whatever installs it.",
                predicted=[node.name for node in case.nodes_of(install)],
                intents=direct_address(symptoms),
            )
            continue
        trouble = api_dial.kube_proxy_trouble(case, symptoms[0].node)
        proxy = case.cluster.kube_proxy_pods.get(symptoms[0].node)
        repair = (
            "Repair kube-proxy on {nodes}."
            if trouble
            else "Install kube-proxy. If it is meant to be absent, pass --api-server to apply."
        )
        case.report(
            code,
            install,
            symptoms,
            summary=headline(case, install) + ": kube-proxy is not working there",
            evidence=[trouble or "There is no kube-proxy DaemonSet or pod."],
            cause=(
                "It is kube-proxy" if trouble else "The likely cause is that there is no kube-proxy. It is kube-proxy"
            )
            + " that makes the ClusterIP answer.",
            remedy=(
                f"{repair} A direct API address would only hide the fault: the node would turn Ready with every "
                "Service dead."
            ),
            commands=[command("kubectl logs -n {} {}", proxy.namespace, proxy.name)] if proxy else [],
        )


def _nat_interface(case: Case, install: Install | None) -> None:
    cluster = case.cluster
    if natted := case.take(lambda each: each.variant == "two-interfaces" and each.install is install):
        case.report(
            "service-cidr-in-pod-cidr",
            install,
            natted,
            summary=headline(case, install),
            evidence=[
                f"Nodes, or the API endpoint ({listing(cluster.api_members) or 'not seen'}), use an address that "
                "several hosts share."
            ],
            cause=(
                "The likely cause is a NAT interface that carries the default route, so that requests to the "
                "ClusterIP leave with a source, or go to an address, that other nodes cannot reach."
            ),
            remedy=(
                "Set the API server's --advertise-address and each kubelet's --node-ip to the cluster interface, and "
                "route the service range over it. On {nodes}:"
            ),
            commands=[
                command(
                    "sudo ip route add {} dev INTERFACE", next(iter(cluster.service_ranges), cluster.api_cluster_ip)
                )
            ],
        )


def _service_range(case: Case, install: Install | None) -> None:
    code, cluster = "service-cidr-in-pod-cidr", case.cluster
    symptoms = case.take_kind(code, install)
    dialled = net.Endpoint.parse(symptoms[0].details.get("target")) if symptoms else None
    cluster_ip = dialled.address if dialled else cluster.api_cluster_ip
    pods = api_dial.swallowing_range(cluster, cluster_ip)
    if not (pods and cluster_ip and (symptoms or (install and install.networks_pods and cluster.proxy_mode == "ipvs"))):
        return
    bypassed = bool(install and install.has_direct_address) and not symptoms
    doomed = _doomed_workers(case, install) if install and not symptoms else []
    services = net.of_family(cluster.service_ranges, pods.version)
    inside = f"service range {services}" if services else f"ClusterIP {cluster_ip}"
    opening = "The" if cluster.proxy_mode else "kube-proxy's mode was not seen, but the likely cause is that the"
    case.report(
        code,
        install,
        symptoms,
        summary=headline(case, install) if symptoms or doomed else "The service range lies inside the pod range",
        evidence=[
            contrast(case, install, symptoms) if symptoms else f"kube-proxy runs in IPVS mode with clusterCIDR {pods}."
        ],
        cause=(
            f"{opening} {inside} lies inside the pod range {pods}, so kube-proxy (IPVS) does not masquerade a host's "
            "request and no reply comes back."
        )
        + (
            f" {case.title(install)} has a direct API address; other host-network clients on workers stay affected."
            if bypassed
            else ""
        ),
        remedy="Make the two ranges disjoint, or narrow kube-proxy's clusterCIDR so that it leaves out the services.",
        predicted=doomed,
        intents=[] if bypassed else direct_address(symptoms),
        lowered_to=None if symptoms or doomed else "warning",
    )


def _doomed_workers(case: Case, install: Install) -> list[str]:
    """The workers that will meet the timeout: neither seen to work, nor seen to fail some other way."""
    otherwise = {each.node for each in case.symptoms if not each.is_vague}
    workers = (node.name for node in case.nodes_of(install) if not node.is_control_plane)
    exposed = install.has_direct_address is False
    return [name for name in workers if exposed and name not in otherwise and not case.is_proven(install, name)]
