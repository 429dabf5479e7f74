"""Nodes that cannot reach each other, because of the address they chose or of something in between."""

from __future__ import annotations

import re
from collections import defaultdict

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.calico import Calico
from kubectl_cnifix.diagnose.case import Case, grouped
from kubectl_cnifix.diagnose.signatures import PEER
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model import net
from kubectl_cnifix.model.intents import Intent, UseInterface, UseNodeAddress
from kubectl_cnifix.model.node import Node
from kubectl_cnifix.model.snapshot import Skip
from kubectl_cnifix.model.text import command, listing

_CHOICE = re.compile(r"Using autodetected IPv4 address (?:on interface \S+: )?([\d.]+)/")


def wrong_node_address(case: Case) -> None:
    for install in case.active:
        nodes = [node for node in case.nodes_of(install) if not node.is_openyurt_edge]
        chosen = {node.name: install.chosen_addresses(node.annotations) or _logged(install, node) for node in nodes}
        unusual = {
            node.name: ip
            for node in nodes
            for ip in chosen[node.name]
            if ip.version in node.families and ip not in node.addresses
        }
        unusable = _unusable(case, install, chosen, unusual)
        odd = {*unusual.values(), *unusable.values(), *_strangers(case, install)}
        symptoms = case.take_kind("wrong-node-address", install)
        symptoms += case.take(
            lambda each: (
                each.install is install
                and each.variant == "bgp"
                and (each.node in unusual or not odd.isdisjoint(_peers(each)))
            )
        )
        if not (symptoms or unusable):
            continue
        culprits = unusable or (unusual if symptoms[0].kind == PEER else {})
        family = next(
            (ip.version for ip in culprits.values()), int(symptoms[0].details.get("family", 4)) if symptoms else 4
        )
        internal = {node.name: listing(node.addresses) for node in nodes}
        certain = bool(unusable) or symptoms[0].kind != PEER
        case.report(
            "wrong-node-address",
            install,
            symptoms,
            summary=f"{install.title} "
            + (
                f"uses the wrong address for {listing(sorted(culprits))}"
                if culprits
                else "does not find the right address on {nodes}"
            ),
            evidence=[
                f"{name} is announced as {ip}; its InternalIP is {internal[name]}."
                for name, ip in list(culprits.items())[:3]
            ],
            cause=("Address detection" if certain else "The likely cause is that address detection")
            + (
                " picks an interface that is missing, shared, or out of the other nodes' reach. The pod that "
                "complains may be on a node that chose well."
            ),
            remedy=(
                "Tell it which address to use: the node's InternalIP if each node has its own, or else the cluster "
                "interface."
            ),
            predicted=culprits,
            intents=_address_intents(install, nodes, family),
        )


def _logged(install: Install, node: Node) -> list[net.Address]:
    """The address that the agent said it chose, for a node that does not carry it."""
    pod = install.pods.get(node.name)
    logs = (
        (install.snapshot.logs.get(key, "") for key in pod.log_keys(pod.statuses)) if pod and not pod.is_summary else ()
    )
    return list(filter(None, (net.address(found[1]) for found in map(_CHOICE.search, logs) if found)))[:1]


def _unusable(
    case: Case, install: Install, chosen: dict[str, list[net.Address]], unusual: dict[str, net.Address]
) -> dict[str, net.Address]:
    """Addresses that cannot work, however deliberate: shared by several nodes, or inside a cluster range."""
    users = defaultdict(list)
    for name, addresses in chosen.items():
        for address in addresses:
            users[address].append(name)
    shared = {name: address for address, names in users.items() if len(names) > 1 for name in names}
    ranges = (*(pool for pool in install.pools if pool.prefixlen > 8), *case.cluster.service_ranges)
    return {**{name: ip for name, ip in unusual.items() if any(ip in network for network in ranges)}, **shared}


def _strangers(case: Case, install: Install) -> set[net.Address]:
    """Peers that are no node's address, where nodes do not say which address they chose."""
    nodes = case.snapshot.nodes.values()
    peers = {peer for each in case.open for peer in _peers(each)}
    if not peers or len(nodes) < 2 or any(install.chosen_addresses(node.annotations) for node in nodes):
        return set()
    return peers - {ip for node in nodes for ip in node.addresses}


def _address_intents(install: Install, nodes: list[Node], family: int) -> list[Intent]:
    if not isinstance(install, Calico):
        return [UseInterface()]
    internal = [ip for node in nodes for ip in node.addresses if ip.version == family]
    return [UseNodeAddress(family)] if len(set(internal)) == len(internal) == len(nodes) else []


def _peers(symptom: Symptom) -> list[net.Address]:
    return list(filter(None, map(net.address, symptom.details.get("peers", "").rstrip(".").split(","))))


def peer_unreachable(case: Case) -> None:
    """Runs late: a peer that is down, or broken for a known reason, explains a missing session."""
    complaints = case.take(lambda each: each.kind == PEER)
    if not complaints:
        return
    absent = case.explained | {each.node for each in case.open if not each.in_helper}
    down = case.snapshot.down_nodes
    for install, own in grouped(complaints, lambda each: each.install).items():
        names = {
            ip: node.name
            for node in case.snapshot.nodes.values()
            for ip in (*node.addresses, *(install.chosen_addresses(node.annotations) if install else ()))
        }
        typha_down = any(each.in_helper and each.container == "calico-typha" for each in case.symptoms)
        symptoms = []
        for symptom in own:
            peers = {names.get(peer) for peer in _peers(symptom)}
            if peers and peers <= down:
                case.skipped.append(
                    Skip(f"BGP readiness on {symptom.node}", "its missing peers are the nodes that are down")
                )
            elif not (
                (peers and peers <= absent | down)
                or symptom.node in case.explained
                or (symptom.variant == "typha" and typha_down)
            ):
                symptoms.append(symptom)
        if not symptoms:
            continue
        symptoms.sort(key=lambda each: each.variant != "port")
        taken = symptoms[0].variant == "port"
        port = 5473 if symptoms[0].variant == "typha" else 179
        case.report(
            "peer-unreachable",
            install,
            symptoms,
            summary=f"{case.title(install)} cannot reach its peers from {{nodes}}",
            cause="Another program holds port 179 on the node."
            if taken
            else f"The addresses are right and the peers are up, so the likely cause is a firewall on {port}/tcp.",
            remedy="Stop that program. To find it, on {nodes}:"
            if taken
            else (
                f"Between all nodes, allow {install.ports if install else port}. Do not turn the firewall off. To "
                "test, on {nodes}:"
            ),
            commands=["sudo ss -tlnp 'sport = :179'"]
            if taken
            else [command("nc -zvw 3 {} {}", next(iter(_peers(symptoms[0])), "TYPHA_NODE"), port)],
        )
