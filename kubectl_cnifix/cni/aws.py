"""The AWS VPC CNI, whose pods take addresses from the nodes' own network."""

from __future__ import annotations

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.model.intents import Intent, SetApiAddress


class AwsVpcCni(Install):
    name = "aws-vpc-cni"
    title = "AWS VPC CNI"
    agent_names = ("aws-node",)
    agent_image = "amazon-k8s-cni"
    api_clients = ("aws-node",)
    plugin_types = ("aws-cni", "egress-cni", "egress-v4-cni")

    def advice(self, intent: Intent) -> str:
        if isinstance(intent, SetApiAddress):
            return f"Set CLUSTER_ENDPOINT=https://{intent.endpoint or 'HOST:PORT'} on aws-node (1.12.1 or later)."
        return super().advice(intent)
