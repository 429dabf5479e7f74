"""A real two-node cluster: kubelets, containerd and kube-proxy in network namespaces that have no uplink.

Each namespace lives only as long as its processes, so nothing is left behind.
"""

import json
import os
import shutil
import subprocess
import sys
from ipaddress import ip_network
from pathlib import Path

import yaml

from tests.support import programs
from tests.support.command import SCRIPTS, Result, clean_environment
from tests.support.image import SANDBOX, write_image
from tests.support.pki import Authority
from tests.support.processes import Processes, api_server_flags, eventually, flags, inline, write_kubeconfig
from tests.support.scenario import PLANS

CNI_PLUGINS = "/usr/lib/cni"
PACKAGES = "containerd runc iproute2 iptables conntrack busybox-static containernetworking-plugins"
INSIDE_PODS = {4: "10.244.240.0/20", 6: "fd00:1000:0:ff::/112"}


def check_machine():
    if sys.platform != "linux" or os.geteuid():
        raise programs.Unavailable("the two-node tier needs Linux and root: run it with sudo")
    tools = ("containerd", "runc", "ip", "iptables", "conntrack", "busybox", "unshare", "nsenter")
    if not all(map(shutil.which, tools)) or not Path(CNI_PLUGINS, "ptp").exists():
        raise programs.Unavailable(f"the two-node tier needs: apt-get install {PACKAGES}")
    if subprocess.run(["unshare", "--net", "--mount", "--pid", "--fork", "true"], capture_output=True).returncode:
        raise programs.Unavailable(
            "the two-node tier needs to create namespaces: use a virtual machine or a privileged container"
        )


class TwoNodes:
    """`fault` is None, "overlap" (the worker's dial of the ClusterIP times out) or "no-route"."""

    def __init__(self, folder):
        self.folder, self.processes, self.holders = folder, Processes(folder), {}
        self.tools = programs.kubernetes()

    def start(self, manifest, family=4, fault=None, server=programs.KUBERNETES, pods=None):
        plan = PLANS[family]
        self.addresses = {"cp": plan["host"].format(10), "worker": plan["host"].format(11)}
        self.pods, self.services = pods or plan["pods"], INSIDE_PODS[family] if fault == "overlap" else plan["services"]
        self.cluster_ip = str(ip_network(self.services)[1])
        self.server = ("https://[{}]:6443" if family == 6 else "https://{}:6443").format(self.addresses["cp"])
        self._wire(family, fault)
        self._control_plane(programs.kubernetes(server))
        self._add_ons(server, "ipvs" if fault == "overlap" else "iptables")
        specs = [each["spec"]["template"]["spec"] for each in manifest if each["kind"] in ("DaemonSet", "Deployment")]
        images = [each["image"] for spec in specs for each in spec.get("initContainers", []) + spec["containers"]]
        write_image(self.folder / "image.tar", self.tools / "kubectl", [*images, f"example.test/kube-proxy:v{server}"])
        for name in self.addresses:
            self._node(name)
        eventually(lambda: self.kubectl("get", "node", *self.addresses).code == 0, 180, 1)
        self.must("label", "node", "cp", "node-role.kubernetes.io/control-plane=")
        # A pod that starts before the rules are there would meet a fault that no test asked for.
        for name in self.addresses if server == programs.KUBERNETES else ():
            eventually(
                lambda name=name: (
                    self.cluster_ip in self._run(name, f"ip{'6' * (family == 6)}tables-save", "-t", "nat")
                ),
                120,
                1,
            )
        self.must("apply", "--validate=false", "-f", "-", stdin=yaml.dump_all(manifest))
        return self

    def stop(self):
        self.processes.stop()

    def kubectl(self, *arguments, stdin=""):
        environment = clean_environment(
            self.folder, KUBECONFIG=str(self.folder / "admin.yaml"), PATH=f"{SCRIPTS}:{os.environ['PATH']}"
        )
        command = self._on("cp", self.tools / "kubectl", *arguments)
        return Result.of(subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True))

    def must(self, *arguments, stdin=""):
        result = self.kubectl(*arguments, stdin=stdin)
        assert result.code == 0, result
        return result.out

    def cnifix(self, *arguments):
        return self.kubectl("cnifix", *arguments)

    def pods_of(self, prefix):
        """By node."""
        pods = json.loads(self.must("get", "pods", "-A", "-o", "json"))["items"]
        return {pod["spec"].get("nodeName"): pod for pod in pods if pod["metadata"]["name"].startswith(prefix)}

    def _on(self, name, *command):
        return ["nsenter", f"--net=/proc/{self.holders[name]}/ns/net", *map(str, command)]

    def _run(self, name, *command):
        process = subprocess.run(self._on(name, *command), capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
        return process.stdout

    def _wire(self, family, fault):
        outside = Path("/proc/self/ns/net").readlink()
        for name in self.addresses:
            pid = self.holders[name] = self.processes.start(
                f"{name}-network", "unshare", "--net", "sleep", "infinity"
            ).pid
            eventually(lambda pid=pid: Path(f"/proc/{pid}/ns/net").readlink() != outside)
        self._run(
            "cp", "ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth0", "netns", self.holders["worker"]
        )
        for name, address in self.addresses.items():
            steps = [
                "link set lo up",
                "link set eth0 up",
                f"address add {address}/{'24' if family == 4 else '64 nodad'} dev eth0",
            ]
            if (name, fault) != ("worker", "no-route"):
                steps.append(f"-{family} route add default dev eth0")
            if fault == "overlap":
                # What IPVS mode does, for kernels that lack it.
                steps.append(f"address add {self.cluster_ip} dev lo")
            for step in steps:
                self._run(name, "ip", *step.split())

    def _kubeconfig(self, file_name, user, group):
        certificate, key = self.authority.issue(user, group)
        cluster = {"server": self.server, "certificate-authority-data": inline(self.authority.certificate)}
        return write_kubeconfig(
            self.folder / file_name, cluster, {"client-certificate": certificate, "client-key": key}, "admin@lab"
        )

    def _control_plane(self, binaries):
        self.authority = Authority(self.folder)
        admin = self._kubeconfig("admin.yaml", "admin", "system:masters")
        commands = {
            "etcd": [programs.find("etcd"), f"--data-dir={self.folder}/etcd", "--unsafe-no-fsync"],
            "kube-apiserver": [
                binaries / "kube-apiserver",
                *api_server_flags(self.authority, [self.addresses["cp"], self.cluster_ip], self.services),
                *flags(
                    etcd_servers="http://127.0.0.1:2379",
                    advertise_address=self.addresses["cp"],
                    bind_address="::" if ":" in self.pods else "0.0.0.0",
                    kubelet_preferred_address_types="InternalIP",
                    kubelet_client_certificate=self.folder / "admin.crt",
                    kubelet_client_key=self.folder / "admin.key",
                ),
            ],
        }
        for name, command in commands.items():
            self.processes.start(name, *self._on("cp", *command))
        eventually(lambda: self.kubectl("get", "service", "kubernetes").code == 0, 180, 1)
        shared = flags(kubeconfig=admin, secure_port=0, leader_elect="false")
        allocation = flags(allocate_node_cidrs="true", cluster_cidr=self.pods, service_cluster_ip_range=self.services)
        manager = flags(root_ca_file=self.authority.certificate, flex_volume_plugin_dir=self.folder / "flex")
        self.processes.start(
            "manager", *self._on("cp", binaries / "kube-controller-manager", *shared, *allocation, *manager)
        )
        self.processes.start("scheduler", *self._on("cp", binaries / "kube-scheduler", *shared))

    def _add_ons(self, version, mode):
        """kubeadm's own ConfigMaps and kube-proxy DaemonSet. Its pods idle; the real kube-proxy runs on each host."""
        api = {"apiVersion": "kubeadm.k8s.io/v1beta3"}
        registration = {"name": "cp", "criSocket": "unix:///run/containerd/containerd.sock"}
        networking = {"podSubnet": self.pods, "serviceSubnet": self.services}
        documents = [
            {
                **api,
                "kind": "InitConfiguration",
                "localAPIEndpoint": {"advertiseAddress": self.addresses["cp"]},
                "nodeRegistration": registration,
            },
            {
                **api,
                "kind": "ClusterConfiguration",
                "kubernetesVersion": f"v{version}",
                "imageRepository": "example.test",
                "networking": networking,
            },
            {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration", "mode": mode},
        ]
        (self.folder / "kubeadm.yaml").write_text(yaml.dump_all(documents))
        for phase in (("upload-config", "kubeadm"), ("addon", "kube-proxy")):
            settings = flags(config=self.folder / "kubeadm.yaml", kubeconfig=self.folder / "admin.yaml")
            self._run("cp", programs.kubernetes(version) / "kubeadm", "init", "phase", *phase, *settings)

    def _node(self, name):
        folder, address = self.folder / name, self.addresses[name]
        folder.mkdir()
        runtime = [
            f'sandbox_image = "{SANDBOX}"',
            f'cni.bin_dir = "{CNI_PLUGINS}"',
            "disable_apparmor = true",
            "restrict_oom_score_adj = true",
        ]
        (folder / "containerd.toml").write_text(
            "\n".join(["version = 2", '[plugins."io.containerd.grpc.v1.cri"]', *runtime])
        )
        kubelet = {
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "authentication": {"x509": {"clientCAFile": self.authority.certificate}},
            "authorization": {"mode": "AlwaysAllow"},
            # The rest keeps it from managing, or judging, the machine that it shares.
            "cgroupsPerQOS": False,
            "enforceNodeAllocatable": [],
            "evictionHard": {"memory.available": "1Mi"},
            "failSwapOn": False,
            "imageGCHighThresholdPercent": 100,
            "oomScoreAdj": 0,
            "resolvConf": "",
        }
        (folder / "kubelet.yaml").write_text(yaml.dump(kubelet))
        identity = self._kubeconfig(f"{name}.yaml", f"system:node:{name}", "system:nodes")
        proxy = flags(
            kubeconfig=self.folder / "admin.yaml",
            bind_address=address,
            cluster_cidr=self.pods,
            conntrack_max_per_core=0,
            oom_score_adj=0,
        )
        plan = {
            "image": str(self.folder / "image.tar"),
            "containerd": ["containerd", *flags(config=folder / "containerd.toml", root=folder / "containerd")],
            "kube-proxy": [str(self.tools / "kube-proxy"), *proxy],
            "kubelet": [
                str(self.tools / "kubelet"),
                *flags(
                    config=folder / "kubelet.yaml", kubeconfig=identity, node_ip=address, root_dir=folder / "kubelet"
                ),
            ],
        }
        (folder / "plan.json").write_text(json.dumps(plan))
        isolation = ["unshare", "--mount", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child"]
        self.processes.start(
            name, *self._on(name, *isolation, sys.executable, "-I", Path(__file__).with_name("node_init.py"), folder)
        )
