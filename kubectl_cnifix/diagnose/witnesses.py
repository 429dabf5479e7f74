"""Cluster DNS runs on the pod network in every cluster, so it shows whether pods can reach the API server."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.diagnose.signatures import DIAL
from kubectl_cnifix.diagnose.symptoms import Symptom, predates_agent, symptom_of
from kubectl_cnifix.model.cluster import Cluster
from kubectl_cnifix.model.workload import Workload


def dns_symptoms(cluster: Cluster, installs: Sequence[Install]) -> Iterator[Symptom]:
    """Only failed dials of the API Service: its other troubles are its own."""
    for pod in cluster.dns_pods:
        install = next((each for each in installs if each.networks_pods and pod.node in each.pods), None)
        symptom = symptom_of(cluster.snapshot, pod)
        if not (install and symptom and symptom.kind == DIAL) or predates_agent(install, pod):
            continue
        if symptom.details["target"] in (f"{cluster.api_cluster_ip}:443", f"[{cluster.api_cluster_ip}]:443"):
            yield replace(symptom, install=install, workload=Workload.implied_by(pod))
