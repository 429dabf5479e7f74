# Every finding code. A source is a URL, or owner/repository@revision:path on GitHub.
service-cidr-in-pod-cidr:
  severity: error
  title: Requests to the ClusterIP leave with a source that cannot be answered
  cause: >-
    In IPVS mode every node holds each ClusterIP, so a host's request carries the ClusterIP as its source. kube-proxy
    corrects that only for sources outside clusterCIDR. When the service range lies inside it, workers time out and the
    control plane does not. IPv6 notation hides the overlap well, but IPv6 is not the cause. This explanation fits the
    reports and a model of them; no maintainer has confirmed it. A NAT interface that carries the default route does the same.
  lookalikes: A dead kube-proxy and a firewall time out too. A missing route fails at once.
  remedy: >-
    Make the ranges disjoint. `apply` gives the plugin the API server's own address, which rescues the plugin alone.
    Avoid masqueradeAll, which hides pod addresses from network policy.
  sources: ["kubernetes/kubernetes@00430b4b6c5b:pkg/proxy/ipvs/proxier.go"]
route-missing:
  severity: error
  title: The node has no route to the ClusterIP, or no default route
  cause: >-
    The kernel looks for a route before kube-proxy's rules rewrite the address. Flannel also picks its interface from the
    default route. Isolated IPv6 networks often have none, and turning forwarding on drops one learnt from advertisements.
  lookalikes: A timeout means that there is a route. An IPv4-only Flannel on IPv6-only hosts is ip-family-mismatch.
  remedy: >-
    Add a default route in that family. `apply` works round it with a direct API address and, for Flannel, the interface
    you give with --interface. accept_ra=2 keeps an advertised route, unless systemd-networkd handles advertisements.
  sources: ["flannel-io/flannel@v0.26.7:pkg/ipmatch/match.go"]
kube-proxy-unavailable:
  severity: error
  title: Nothing on the node makes the ClusterIP work
  cause: >-
    kube-proxy is failing there, or the plugin replaces kube-proxy and still dials the ClusterIP. The second kind of
    cluster can run for months, until a node reboots.
  lookalikes: k3s, RKE and MicroK8s run kube-proxy outside any pod.
  remedy: >-
    Repair kube-proxy; a direct address would turn the node Ready with its Services dead. Where kube-proxy is replaced on
    purpose, `apply` sets the direct address.
  sources: []
api-family-mismatch:
  severity: error
  title: The kubernetes Service and its endpoints are in different families
  cause: The API server advertises an address in another family than the first service range. From 1.24 it refuses to start like that.
  lookalikes: Brackets round an address in Calico's messages do not make it IPv6.
  remedy: Advertise an address in the Service's family. `apply` can give the plugin a direct address, which helps no other pod.
  sources: []
api-override-invalid:
  severity: error
  title: The direct API address given to the plugin is wrong
  cause: >-
    KUBERNETES_SERVICE_HOST is malformed, is loopback where no API server listens, is a name that needs cluster DNS, or
    leads nowhere.
  lookalikes: Loopback is right for host-network pods behind a node-local proxy, as on Talos, k3s and kubespray. An unfamiliar address may be a load balancer.
  remedy: Use an IP address, without brackets, that hosts and pods can both reach. `apply` changes it only for the workloads that fail on it.
  sources: ["kubernetes/client-go@v0.36.3:rest/config.go"]
api-unreachable:
  severity: error
  title: The plugin cannot dial the API server, and nothing visible explains it
  cause: >-
    The ranges, the families and kube-proxy look right. What is left is a firewall, a route, or an API server that is down.
    If only pods on the pod network fail, such as cluster DNS, it is forwarded traffic that is being dropped.
  lookalikes: A 401, a 403 or a certificate error means that the server was reached.
  remedy: >-
    From the node, try both the ClusterIP and the server's own address. For an unexplained timeout `apply` offers the
    direct address, and rolls back if it does not help.
  sources: []
api-certificate-rejected:
  severity: error
  title: The plugin does not trust the certificate it is shown
  cause: The certificate lacks the dialled address, is out of date, or comes from another CA. With IPVS, an ingress on host port 443 can answer for the ClusterIP.
  lookalikes: An x509 error from `kubectl logs` is about the kubelet's certificate.
  remedy: Reissue the certificate, or correct the clock. Never turn verification off.
  sources: []
token-rejected:
  severity: error
  title: The API server answers 401
  cause: The token has expired. Calico refreshes its CNI plugin's token from about 3.23, unless CALICO_MANAGE_CNI is false. A wrong clock has the same effect.
  lookalikes: A 403 is rbac-denied. The same error from a Calico that was removed is stale-host-state.
  remedy: Turn the refresh on, upgrade, or correct the clock. A restart helps only until the next expiry.
  sources: ["projectcalico/calico@v3.29.3:node/pkg/cni/token_watch.go"]
rbac-denied:
  severity: error
  title: The API server answers 403
  cause: Usually the image and the RBAC come from different releases. Calico 3.26 changed the account it asks a token for, from calico-node to calico-cni-plugin.
  lookalikes: A bare Forbidden that names no user comes from a proxy.
  remedy: Apply the RBAC of the release that is running. Do not drop resourceNames or mount an admin kubeconfig.
  sources: ["projectcalico/calico@v3.29.3:cni-plugin/pkg/install/install.go"]
http-proxy-intercepts:
  severity: error
  title: An HTTP proxy takes requests meant for the API server
  cause: The CNI binary inherits the container runtime's proxy variables, so sandboxes fail while the agent is healthy.
  lookalikes: A Forbidden that names a service account is rbac-denied.
  remedy: Add the service, pod and node ranges to the runtime's NO_PROXY, and restart it.
  sources: []
kubelet-services-unsynced:
  severity: error
  title: The kubelet cannot list Services, so it starts only static pods
  cause: >-
    Pods wait with "services have not yet been read at least once, cannot construct envvars". From 1.31 the kubelet asks
    with a spec.clusterIP field selector. API servers up to 1.30 reject it, also one old member behind a load balancer, and
    so does OpenYurt's yurthub 1.6. Flannel, or any other plugin, is only the first pod to be noticed.
  lookalikes: A missing ConfigMap key has the same status. Once, just after a kubelet restart, the message is harmless.
  remedy: >-
    Upgrade the API servers, or yurthub to 1.7.0; or take the kubelet back to 1.30. Another Flannel, a start-up delay and
    --sync-frequency do nothing. There is no patch.
  sources:
    - https://github.com/kubernetes/kubernetes/pull/123905
    - https://github.com/kubernetes/kubernetes/issues/126746
    - https://github.com/openyurtio/openyurt/issues/2379
ip-family-mismatch:
  severity: error
  title: The plugin is set up for other address families than the cluster
  cause: >-
    Stock manifests are IPv4-only. Calico needs about six settings changed together, Flannel its net-conf.json, and Cilium
    an underlay that the hosts have. Nodes that predate a move to dual stack keep their one podCIDR.
  lookalikes: An IPv4-only plugin works on a dual-stack cluster whose first family is IPv4, and is only a warning.
  remedy: >-
    `apply` sets Calico, Canal and Flannel up in one rollout; for the warning, add --only ip-family-mismatch. Cilium's native
    routing is left to you, since it can turn agents green while traffic is lost.
  sources: ["projectcalico/calico@v3.29.3:node/pkg/lifecycle/startup/startup.go", "flannel-io/flannel@v0.28.9:Documentation/configuration.md", "https://github.com/cilium/cilium/issues/21538"]
wrong-node-address:
  severity: error
  title: The plugin picks the wrong address for a node
  cause: Detection lands on a second interface, a container bridge, a NAT address or NodeLocal DNS. It can start long after the install, when such an interface appears.
  lookalikes: If the peers named are the right addresses, it is peer-unreachable. An address other than the InternalIP may be deliberate.
  remedy: "`apply` makes Calico use each node's InternalIP where those differ, and Flannel the interface given with --interface."
  sources: ["https://github.com/projectcalico/node/pull/1242"]
pod-cidr-missing:
  severity: error
  title: A node has no podCIDR, and the plugin needs one
  cause: The controller-manager does not allocate them, or its range is full. An IPv6 /64 with the default mask holds one node.
  lookalikes: Calico's own IPAM and Cilium's cluster pool do not use the field.
  remedy: Correct --allocate-node-cidrs and --cluster-cidr. Changing the node mask on a live cluster can make blocks overlap.
  sources: ["flannel-io/flannel@v0.26.7:pkg/subnet/kube/kube.go"]
pod-cidr-mismatch:
  severity: error
  title: The plugin's range does not hold the nodes' podCIDRs
  cause: The manifest's default range was kept on a cluster that has another.
  lookalikes: pod-cidr-missing also says "failed to acquire lease".
  remedy: "`apply` sets Flannel's Network. With Calico's operator, change the Installation's pool. Do not write subnet.env by hand."
  sources: ["flannel-io/flannel@v0.26.7:pkg/subnet/kube/kube.go"]
cidr-overlap:
  severity: error
  title: A pod or service range overlaps another network
  cause: The usual ones are Calico's 192.168.0.0/16, Cilium's 10.0.0.0/8 and Weave's 10.32.0.0/12. Routes on the host, such as a VPN's, cannot be seen from the API.
  lookalikes: Many clusters overlap and work, so without symptoms it is a warning.
  remedy: Move to a disjoint range. Once pods have addresses that is a migration, so `apply` leaves it.
  sources: ["weaveworks/weave@8c8476381d48"]
pod-addresses-exhausted:
  severity: error
  title: No pod addresses are left
  cause: Sandboxes that keep failing leak their allocations, or the block or pool is simply too small.
  lookalikes: A node with no podCIDR at all is pod-cidr-missing.
  remedy: Drain the node before clearing its allocation files, or addresses are handed out twice. Then find what keeps failing.
  sources: ["containernetworking/plugins@3d27709faaa4"]
peer-unreachable:
  severity: error
  title: Nodes cannot reach each other's BGP or Typha port
  cause: A firewall, or another program on the port. This is inferred; the API cannot show a firewall.
  lookalikes: A peer that is down, or has announced the wrong address. Blocked tunnels leave every pod Ready and are not detected.
  remedy: Open 179/tcp and 5473/tcp, and the tunnel's port. Do not turn the firewall off.
  sources: ["projectcalico/calico@v3.29.3:node/pkg/health"]
kernel-module-missing:
  severity: error
  title: A kernel module is missing
  cause: Most often br_netfilter, which kubeadm stopped checking in 1.30, or vxlan on Ubuntu for the Raspberry Pi.
  lookalikes: Rootless nodes fail Flannel's check with the module loaded.
  remedy: Install and load the module, now and at boot. An older Flannel only hides the message.
  sources: ["flannel-io/flannel@v0.26.7:main.go", "https://github.com/cilium/cilium/issues/36189"]
netfilter-incompatible:
  severity: error
  title: The image's iptables or ipset cannot read the host's rules
  cause: The kernel, or kube-proxy, uses a newer format than the tools in the plugin's image.
  lookalikes: The probe says only that Felix is not ready; the log has the reason.
  remedy: Upgrade the plugin. That has not cured every report.
  sources: ["https://github.com/projectcalico/calico/issues/8025"]
ipv6-disabled-on-host:
  severity: error
  title: IPv6 is off in the node's kernel
  cause: Some releases touch IPv6 even on an IPv4 cluster.
  lookalikes: A host that has IPv6 but no address or route in it is ip-family-mismatch or route-missing.
  remedy: Upgrade, or turn IPv6 on. Do not turn it off in the plugin of a dual-stack cluster.
  sources: ["https://github.com/cilium/cilium/issues/18513"]
localhost-unresolved:
  severity: error
  title: Felix cannot resolve localhost
  cause: The node's hosts file lacks the entry, so the health endpoint never starts.
  lookalikes: "[::1]:53 in the message is a resolver, not an IPv6 fault. A refused connection on 9099 says only that Felix is down."
  remedy: Restore the entry. `apply` sets FELIX_HEALTHHOST=127.0.0.1. Keep the probes.
  sources: []
cni-config-not-loaded:
  severity: error
  title: The runtime has not noticed the CNI configuration
  cause: The agent has been healthy for minutes and the node is still NotReady, typically after a reset deleted /etc/cni/net.d.
  lookalikes: Every failure before the configuration is written gives the same node condition.
  remedy: Restart the container runtime.
  sources: []
cni-binary-missing:
  severity: error
  title: The runtime cannot find a CNI binary
  cause: The reference plugins are not installed, or the runtime and the plugin use different directories.
  lookalikes: The plugin's own binary is missing until its agent has started.
  remedy: Install them, or align the directories. Removing portmap from the configuration breaks host ports.
  sources: []
cni-bin-not-writable:
  severity: error
  title: The plugin cannot write to the CNI binary directory
  cause: The directory belongs to another user, as kubespray leaves it, or is read-only.
  lookalikes: Calico's line about secondary-bin-dir is harmless.
  remedy: Make root its owner. Running privileged works too, but grants far more.
  sources: ["projectcalico/calico@v3.29.3:cni-plugin/pkg/install/install.go"]
stale-host-state:
  severity: error
  title: The node keeps a bridge or a configuration from before
  cause: An earlier plugin's file still sorts first, or cni0 has the address of an earlier podCIDR.
  lookalikes: The same errors from a plugin that is installed and crashing.
  remedy: Drain the node, and remove that one file or the bridge. Deleting the whole directory causes cni-config-not-loaded.
  sources: ["containernetworking/plugins@3d27709faaa4"]
out-of-memory:
  severity: error
  title: The agent is killed for lack of memory
  cause: Its limit is too low. Flannel's old manifests allowed 50Mi.
  lookalikes: iptables ending with status -1 in its log is the kill, not an iptables fault.
  remedy: Raise the limit.
  sources: []
image-pull-failed:
  severity: error
  title: An image cannot be pulled
  cause: The registry is out of reach, limits the rate of pulls, or has no such tag.
  lookalikes: A pull that is only slow is not reported for two minutes.
  remedy: Use the project's other registry, or a mirror you trust. These pods are privileged, so cnifix never picks one.
  sources: []
cpu-unsupported:
  severity: error
  title: The image cannot run on the node's CPU
  cause: It needs x86-64-v2, which some virtual CPUs hide, or is built for another architecture.
  lookalikes: An image with no build for the platform fails earlier, as image-pull-failed.
  remedy: Give the virtual machine a newer CPU model, or use an image that fits.
  sources: []
cgroup-driver-mismatch:
  severity: error
  title: containerd and the kubelet use different cgroup drivers
  cause: Sandboxes are killed and made again, for kube-proxy as for the plugin, with clean logs. This is inferred from that pattern.
  lookalikes: A reboot makes each sandbox again once.
  remedy: Set SystemdCgroup = true in containerd, and restart it.
  sources: []
edge-node-unsupported:
  severity: error
  title: The plugin is scheduled on KubeEdge nodes
  cause: Pods there have no path to the API server unless the metadata server is on.
  lookalikes: OpenYurt's edge nodes do run Flannel, and must not be excluded.
  remedy: Keep the plugin and kube-proxy off those nodes, or turn the metadata server on.
  sources: []
cni-not-installed:
  severity: error
  title: There is no network plugin
  cause: Nodes wait for a network, and no DaemonSet provides one.
  lookalikes: k3s and some clouds build the network in. Files that lack a namespace never give this finding.
  remedy: Install one whose range matches the cluster's.
  sources: []
multiple-cnis:
  severity: error
  title: Two plugins provide the pod network on the same nodes
  cause: The runtime uses one configuration while both program the host. While nothing fails it is a warning.
  lookalikes: Multus, Canal, Calico for policy only and a chained Cilium are normal.
  remedy: Remove one, with its file in /etc/cni/net.d.
  sources: []
cni-unhealthy:
  severity: error
  title: The plugin is failing for a reason that cnifix does not know
  cause: No known message or state fits. The finding quotes the most telling lines.
  lookalikes: A node that is down, a pod that has just started, and an old error in a healthy pod are not reported.
  remedy: Start from those lines. `kubectl cnifix snapshot` saves what a bug report needs.
  sources: []
repair-incomplete:
  severity: error
  title: An apply or undo did not finish
  cause: It was interrupted, was told not to roll back, or is running now. The DaemonSet may be left on OnDelete.
  lookalikes: A finished apply leaves its undo record too, and is not reported.
  remedy: "`apply` finishes it; `undo` reverts it."
  sources: []
version-incompatible:
  severity: error
  title: These versions are known not to work together
  cause: The version is outside a floor or ceiling that upstream states, or matches a known-bad row.
  lookalikes: A limit on fresh installs, or an unconfirmed row, is a warning. A row whose condition cannot be seen is for information.
  remedy: "`kubectl cnifix matrix COMPONENT` lists the releases and rows, and `-o yaml` their sources."
  sources: []
version-untested:
  severity: warning
  title: Upstream does not test this pair of versions
  cause: The Kubernetes minor is not in the release's list.
  lookalikes: Untested is not incompatible.
  remedy: Move to a release that lists it. `check --target-version` gives the order.
  sources: []
version-unknown:
  severity: info
  title: The matrix has no answer
  cause: The tag is not a version, or it or Kubernetes is newer than the matrix.
  lookalikes: Unknown is neither fine nor broken.
  remedy: Pin a release tag, upgrade cnifix, or add a row with --matrix.
  sources: []
version-skew:
  severity: warning
  title: Kubernetes components are too many minors apart
  cause: A kubelet or kube-proxy is newer than an API server or too far behind, or API servers differ by more than one minor.
  lookalikes: A kubelet of 1.31 or later under an API server of 1.30 or older is kubelet-services-unsynced.
  remedy: Upgrade one minor at a time, API servers first.
  sources: ["kubernetes/website@01bc09751ea9:content/en/releases/version-skew-policy.md"]
version-eol:
  severity: info
  title: A release is past its end of life
  cause: Upstream publishes no more fixes for it.
  lookalikes: A vendor may still support it.
  remedy: Plan an upgrade.
  sources: []
