"""Record examples/failure-a.json from the two-node cluster, as root: python -m tests.record_example"""

import tempfile
from pathlib import Path

from kubectl_cnifix.model.pod import Pod
from tests.rules.cases import V6
from tests.support import manifests
from tests.support.command import ROOT
from tests.support.processes import eventually
from tests.support.two_nodes import TwoNodes, check_machine


def main():
    check_machine()
    install = manifests.calico("v3.31.4", "vxlan", **V6)
    (config,) = [each["data"] for each in install if each["kind"] == "ConfigMap"]
    switches = '"calico-ipam", "assign_ipv4": "false", "assign_ipv6": "true"'
    config["cni_network_config"] = config["cni_network_config"].replace('"calico-ipam"', switches)
    with tempfile.TemporaryDirectory(prefix="cnifix-", ignore_cleanup_errors=True) as folder:
        lab = TwoNodes(Path(folder))
        try:
            lab.start(install, 6, "overlap")
            eventually(lambda: (pod := lab.pods_of("calico-node").get("worker")) and Pod(pod).restarts, 300, 2)
            lab.must("cnifix", "snapshot", ROOT / "examples" / "failure-a.json")
        finally:
            lab.stop()


if __name__ == "__main__":
    main()
