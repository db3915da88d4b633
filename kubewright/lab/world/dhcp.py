"""A machine's DHCP server and IPv6 router: one dnsmasq on its link, which offers what Azure's host does."""

import subprocess

from .. import cloud
from ..azure.network.topology import Port

_CLASSLESS_ROUTES, _WIRE_SERVER = 121, 245


def start_dhcp(namespace: str, link: str, port: Port) -> subprocess.Popen[bytes]:
    """Starts a machine's DHCP server. It offers only the NIC's primary address of each family, as Azure does."""
    subnet = port.networks[4]
    gateway = subnet[1]
    targets = ("0.0.0.0/0", f"{cloud.HOST_ADDRESS}/32", f"{cloud.METADATA_ADDRESS}/32")
    settings = [
        *("keep-in-foreground", "conf-file=/dev/null", "pid-file=", "log-facility=-", "quiet-dhcp", "quiet-dhcp6"),
        *("quiet-ra", "port=0", "leasefile-ro", "no-ping", "dhcp-authoritative", "bind-interfaces"),
        f"interface={link}",
        # cloud-init's client and then networkd ask for the one address, each under an ID of its own.
        "dhcp-ignore-clid",
        f"dhcp-range={port.address},{port.address},{subnet.netmask},infinite",
        f"dhcp-option=option:router,{gateway}",
        f"dhcp-option=option:dns-server,{','.join(port.dns_servers)}",
        f"dhcp-option={_CLASSLESS_ROUTES},{','.join(f'{target},{gateway}' for target in targets)}",
        f"dhcp-option-force={_WIRE_SERVER},{cloud.HOST_ADDRESS}",
    ]
    for address in port.of_version(6)[:1]:
        settings += ["enable-ra", f"dhcp-range={address},{address},off-link,64,infinite"]
    command = ["ip", "netns", "exec", namespace, "dnsmasq", *(f"--{setting}" for setting in settings)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL)
