"""The API server, or something in its place, answered and said no."""

from __future__ import annotations

from kubectl_cnifix.cni.calico import Calico
from kubectl_cnifix.diagnose.case import Case
from kubectl_cnifix.diagnose.direct.advice import (
    Advice,
    Adviser,
    node_of,
    restart_runtime,
)
from kubectl_cnifix.diagnose.symptoms import Symptom
from kubectl_cnifix.model.text import command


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
        f"{'It is likely that requests' if symptom.variant else 'Requests'} for the API server go to a proxy, "
        f"because of HTTPS_PROXY in {where}.",
        f"Add {exempt} to NO_PROXY there."
        + ("" if symptom.workload else " DaemonSet env has no effect on this. Then, on {nodes}:"),
        () if symptom.workload else ("sudo systemctl daemon-reload", restart_runtime(node_of(case, symptom))),
    )


ADVISERS: dict[str, Adviser] = {
    "api-certificate-rejected": _certificate,
    "http-proxy-intercepts": _proxy,
    "rbac-denied": _rbac,
    "token-rejected": _token,
}
