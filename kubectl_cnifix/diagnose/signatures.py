"""Messages that name a fault. A new wording is a new row.

Rows match the stable part of a message, never a source location. The first row that fits a line wins. Named groups
become a symptom's details.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

# Not finding codes: the rules decide from the cluster's state what these mean.
DIAL = "dial"
PEER = "peer"
NO_ADDRESS = "no-address"
CONSEQUENCE = "consequence"
UNEXPLAINED = "unexplained"


class Signature(NamedTuple):
    kind: str
    pattern: str
    variant: str = ""
    # Also printed by programs that go on to work, or that are dying of something else.
    weak: bool = False


_TARGET = r"(?P<target>\[[^\]\s]+\]:\d+|[\w.-]+:\d+)"
_URL = rf"(?:Get|Post|Put|Patch|Delete) \\*\"?https://{_TARGET}\S*"
# Some releases print a timestamp straight after the last peer.
_END_OF_PEERS = r"(?=20\d\d-\d\d-\d\d|[^\da-fA-F.:,]|$)"

SIGNATURES = (
    Signature("kubelet-services-unsynced", r"services have not yet been read at least once"),
    Signature(
        "cpu-unsupported", r"CPU does not support x86-64-v\d|v\d microarchitecture support|CPU ISA level is lower"
    ),
    Signature("cpu-unsupported", r"exec format error", "architecture"),
    Signature("localhost-unresolved", r"lookup localhost(?: on|:)"),
    Signature("image-pull-failed", r"^(?:ErrImage(?:Never)?Pull|ImagePullBackOff|InvalidImageName)\b"),
    Signature("image-pull-failed", r"(?:get sandbox|pull(?:ing)?) image \\?\"", "sandbox"),
    Signature("out-of-memory", r"^OOMKilled\b|container init was OOM-killed"),
    # Reaching the API server. The end of the message names the fault.
    Signature("http-proxy-intercepts", r"proxyconnect tcp|Tunnel Connection Failed|Proxy Authentication Required"),
    Signature(
        "http-proxy-intercepts",
        rf"{_URL}: (?:Service Unavailable|Forbidden|Bad Gateway|Gateway Time-?out|URLBlocked|[Cc]annot ?connect)",
    ),
    Signature("api-certificate-rejected", r"certificate is valid for (?P<valid>.+?), not (?P<host>[\w.:-]*\w)", "name"),
    Signature(
        "api-certificate-rejected", r"certificate for (?P<host>\S+) because it doesn't contain any IP SANs", "name"
    ),
    Signature("api-certificate-rejected", r"x509: certificate (?:has expired|is not yet valid)", "time"),
    Signature("api-certificate-rejected", r"x509: ", "authority"),
    Signature("rbac-denied", r"User \\*\"system:serviceaccount:(?P<account>[\w:.-]+)\\*\" cannot (?P<action>\w+ .+)"),
    Signature("rbac-denied", r"does not allow access to the requested resource|serviceaccounts? \\*\"\S+\" not found"),
    Signature(
        "token-rejected",
        r"Unauthorized\b|asked for the client to provide credentials|(?:datastore|connection) is unauthorized",
    ),
    Signature("api-override-invalid", r"host must be a URL or a host:port pair \\*\"https://\[\[", "malformed"),
    Signature(
        "api-override-invalid", r"host must be a URL or a host:port pair: \\*\"https://\[(?:\[|http)", "malformed"
    ),
    Signature(PEER, r"(?:Failed to connect to Typha|:5473).*(?:i/o timeout|no route to host|refused)", "typha", True),
    Signature(PEER, rf"BGP not established with (?P<peers>[\da-fA-F.:,]+?){_END_OF_PEERS}", "bgp", True),
    Signature(
        PEER, r"(?:listen: |Cannot open listening socket.*)Address (?:already )?in use|bird: .*Address in use", "port"
    ),
    Signature(DIAL, rf"{_URL}: dial tcp:? lookup (?P<name>[\w.-]+)", "lookup"),
    Signature(
        DIAL, rf"dial tcp[46]? {_TARGET}: (?:\w+: )?(?:network is unreachable|cannot assign requested)", "no-route"
    ),
    Signature(DIAL, rf"dial tcp[46]? {_TARGET}: (?:\w+: )?connection refused", "refused"),
    Signature(DIAL, rf"dial tcp[46]? {_TARGET}: (?:\w+: )?no route to host", "rejected"),
    Signature(DIAL, rf"dial tcp[46]? {_TARGET}: (?:\w+: )?(?:i/o timeout|connection timed out)", "timeout"),
    Signature(DIAL, rf"{_URL}: (?:context deadline exceeded|net/http: request canceled)", "timeout"),
    Signature(DIAL, rf"{_URL}: (?:net/http: TLS handshake timeout|(?:unexpected )?EOF)", "cut-off", True),
    Signature(DIAL, rf"connection to the server {_TARGET} was refused", "refused"),
    # Addresses and ranges.
    Signature("route-missing", r"failed to get default v6 interface|must be the same with v4 default route", "6"),
    Signature("route-missing", r"failed to get default interface|[Uu]nable to find default route", "4"),
    Signature(NO_ADDRESS, r"Couldn't autodetect (?:an|a management) IPv(?P<family>[46]) address"),
    Signature(NO_ADDRESS, r"Unable to auto-detect an IPv(?P<family>[46]) address", weak=True),
    Signature(NO_ADDRESS, r"failed to find IPv(?P<family>[46]) address for interface"),
    Signature(
        "wrong-node-address", r"is already using the IPv(?P<family>[46]) address|Invalid IP autodetection method"
    ),
    Signature(
        "wrong-node-address",
        r"Could not find valid interface matching|Failed to find interface to use|determine direct routing device"
        r"|failed to find interface with specified node ip|is not assigned to any interface"
        r"|cannot find interface via IPs"
        r"|failed to find iface|iface \S+ has no (?:valid IP|ip) address",
    ),
    Signature("pod-cidr-missing", r"required IPv(?P<family>[46]) [Pp]od ?CIDR not (?:available|present)"),
    Signature(
        "pod-cidr-missing",
        r"pod cidr not assigned|node\.Spec\.PodCIDRs? (?:not set|empty)|Spec\.PodCIDR is empty|CIDR string is empty",
    ),
    Signature(
        "ip-family-mismatch",
        r"IPv6 PodCIDR of the|Address is not an IPv4 address|[Mm]issing IPv[46] address on n\.Spec\.PodCIDRs"
        r"|is enabled but the lease has no IPv[46]|none (?:defined|matched ip) stack|define a correct IPv6Network"
        r"|(?:IPv6 )?subnet \S*:\S* specified in the PodCIDR, but doesn't exist"
        r"|No IPv4 or IPv6 addresses configured or detected(?!.*Some features)|Invalid CIDR specified in CALICO_IPV"
        r"|IPv[46] node address could not be derived|native routing cidr must be configured"
        r"|underlay protocol set to IPv"
        r"|IPv[46] was enabled, but no IPv[46] address was found|K8s Node should have an IPv[46] address"
        r"|no configured Calico pools|does not exist, or is not enabled|No IPv6 addresses available in pool",
    ),
    Signature("ip-family-mismatch", r"no suitable address found", weak=True),
    Signature(
        "pod-cidr-mismatch",
        r"specified in the flannel net config doesn't contain|specified in the PodCIDR, but doesn't exist"
        r"|is not within the platform's configured pod network CIDR",
    ),
    Signature("cidr-overlap", r"(?P<range>\S+) overlaps with existing route (?P<route>\S+)"),
    Signature(
        "pod-addresses-exhausted",
        r"no IP addresses available in (?:range set|network)|range is full|No more free affine blocks",
        "node",
    ),
    Signature(
        "pod-addresses-exhausted",
        r"All addresses exhausted|all IPPools exhausted|no available IP/Prefix"
        r"|failed to assign an IP address to container"
        r"|no free v[46] ip|no available ip\b|Assigned 0 out of \d+ requested IPv|[Nn]o more IPs available"
        r"|all CIDR ranges are exhausted",
        "pool",
    ),
    # The host.
    Signature(
        "kernel-module-missing", r"Failed to check br_netfilter|bridge-nf-call-ip6?tables: no such file", "br_netfilter"
    ),
    Signature("kernel-module-missing", r"creating dummy interface: operation not supported", "dummy"),
    Signature("kernel-module-missing", r"(?i:wireguard).*not supported", "wireguard"),
    Signature("kernel-module-missing", r"Failed to add IPIP tunnel device.*(?:not supported|no such device)", "ipip"),
    Signature(
        "kernel-module-missing",
        r"(?:Error registering network|VXLAN init|flannel exited|(?i:vxlan)).*: [Oo]peration not supported",
        "vxlan",
    ),
    Signature("kernel-module-missing", r"Failed to load the OVS kernel module", "openvswitch"),
    Signature("kernel-module-missing", r"modprobe: FATAL: Module (?P<module>[\w-]+) not found", weak=True),
    Signature(
        "ipv6-disabled-on-host",
        r"[Aa]ddress family not supported by protocol|RTNETLINK answers: Permission denied"
        r"|(?:accept_dad|/net/ipv6/conf/\S+): no such file or directory",
    ),
    Signature(
        "kernel-module-missing",
        r"do you need to insmod|missing kernel module\?|RTNETLINK answers: Operation not supported"
        r"|Couldn't load (?:match|target) .*No such file|clsact qdisc.*(?:no such file|not supported)"
        r"|: protocol not supported",
    ),
    Signature(
        "netfilter-incompatible",
        r"Kernel and userspace incompatible|incompatible nft rules|table \S+ is incompatible, use 'nft'"
        r"|ipset v[\d.]+: Kernel error received",
    ),
    Signature("netfilter-incompatible", r"ip6?tables(?:-\w+)*-save command failed after retries", weak=True),
    Signature(
        "cni-bin-not-writable",
        r"(?:/hostbin|/opt/cni/bin)/\S*: (?:[Pp]ermission denied|[Rr]ead-only file system)"
        r"|found no writeable directory",
    ),
    Signature(
        "cni-binary-missing", r"failed to find plugin \\*\"(?P<plugin>[\w.-]+)\\*\" in path \[(?P<path>[^\]]*)\]"
    ),
    Signature("stale-host-state", r"\\*\"(?P<bridge>[\w.-]+)\\*\" already has an IP address different from", "bridge"),
    Signature(
        CONSEQUENCE,
        r"subnet\.env: no such file|/var/lib/calico/nodename|cni plugin not initialized|unable to connect to Cilium"
        r"|127\.0\.0\.1:(?:6784|50051)|for Cilium Operator to register|Didn't find any ready Typha",
        weak=True,
    ),
)

# Printed on the way to working.
NOISE = re.compile(
    r"Neither --kubeconfig nor --master|secondary-bin-dir is not writeable|exit status -1"
    r"|(?:localhost|127\.0\.0\.1|\[::1\]):(?:9099|9098|9879|9234|9878)\b.*(?:refused|timeout)"
)
# Once one of these is printed, earlier trouble reaching the API server is over.
CONNECTED = re.compile(
    r"Datastore connection verified|Connected to apiserver|Node controller sync successful|Caches are synced"
)
# Once this is printed, an earlier crash is over.
SERVING = re.compile(r"Running backend\.|Wrote subnet file to")


@cache
def compiled() -> list[tuple[Signature, re.Pattern[str]]]:
    return [(signature, re.compile(signature.pattern)) for signature in SIGNATURES]
