"""Kube-OVN."""

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.model.workload import Workload


class KubeOvn(Install):
    name = "kube-ovn"
    title = "Kube-OVN"
    agent_names = ("cni-server",)
    # Every Kube-OVN DaemonSet runs the same image, so the image alone identifies nothing.
    agent_image = "(?!)"
    helper_names = ("kube-ovn-controller",)
    api_clients = ("cni-server", "kube-ovn-controller")
    plugin_types = ("kube-ovn",)

    @classmethod
    def is_agent(cls, workload: Workload) -> bool:
        image = workload.containers.get("cni-server", {}).get("image", "")
        return super().is_agent(workload) and "ovn" in image + workload.ref.name
