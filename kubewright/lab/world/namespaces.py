"""Network namespaces, all inside the seal."""

import ctypes
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import cloud
from ..commands import run
from ..errors import LabError
from ..seeds import addresses as outside

_CLONE_NEWNET = 0x40000000
_FALLBACK_TUNNELS = ("ipip", "sit", "gre", "gretap", "erspan", "vti", "vti6", "ip6tnl", "ip6gre")
HAS_IPV6 = Path("/proc/sys/net/ipv6").exists()


def short_name(resource_id: str) -> str:
    """Fits a link's name, with a letter before it."""
    return hashlib.sha256(resource_id.lower().encode()).hexdigest()[:10]


def vnet_namespace(vnet_id: str) -> str:
    return f"v{short_name(vnet_id)}"


def furnish_seal() -> None:
    """Sets up the namespaces that the daemon starts in. It refuses to touch any others."""
    if os.getppid() != 1 or Path("/proc/1/comm").read_text().strip() != "bash" or run("ip", "-4", "address").strip():
        raise LabError("The daemon runs only in the fresh namespaces that `kubewright lab` makes.")
    require_seal()
    resolver = Path("/etc/resolv.conf").resolve()
    run("mount", "--types", "tmpfs", "tmpfs", "/run")
    # Shared with the machines only, so that what is unmounted here goes from them too.
    run("mount", "--make-rshared", "/")
    own_resolver = Path("/run/resolv.conf")
    own_resolver.write_text(f"nameserver {cloud.SERVICES_ADDRESS}\n")
    if resolver.is_relative_to("/run"):
        resolver.parent.mkdir(parents=True, exist_ok=True)
        resolver.touch()
    run("mount", "--bind", own_resolver, resolver)
    own = [cloud.SERVICES_ADDRESS, cloud.MIRROR_ADDRESS, cloud.PROXY_ADDRESS, cloud.CLIENT_ADDRESS]
    ip(
        [
            "link set lo up",
            *(f"address add {one} dev lo" for one in (*own, *[outside.IPV6_CLIENT_ADDRESS] * HAS_IPV6)),
        ]
    )
    make_router()


def require_seal() -> None:
    """Refuses a network namespace with a link or a route that leads out of the lab.

    The lab answers on the addresses of Azure's metadata service and wire server, and its host may be a VM on Azure,
    where a machine that got out would reach the real ones.
    """
    ways_out = [
        f"the link {link['ifname']}"
        for link in json.loads(run("ip", "-json", "-details", "link"))
        if not _stays_inside(link)
    ]
    for family in ("-4", "-6") if HAS_IPV6 else ("-4",):
        routes = json.loads(run("ip", "-json", family, "route", "show", "table", "all") or "[]")
        ways_out += [f"a route to {route['dst']}" for route in routes if route["dst"] == "default"]
    if ways_out:
        raise LabError(f"The lab's network is not sealed, so nothing is started. It has {', '.join(ways_out)}.")


def _stays_inside(link: dict[str, Any]) -> bool:
    """Whether a link leads nowhere outside the lab.

    Loopback, the link to one of the lab's VNets, or an idle tunnel that the kernel puts in every namespace.
    """
    kind = link.get("linkinfo", {}).get("info_kind")
    is_to_a_vnet = kind == "veth" and Path("/run/netns", link["ifname"]).exists()
    is_idle_tunnel = kind in _FALLBACK_TUNNELS and "UP" not in link["flags"]
    return link["link_type"] == "loopback" or is_to_a_vnet or is_idle_tunnel


def make_router() -> None:
    """Makes the calling thread's network namespace a router. New namespaces copy these settings from the host's."""
    for name, value in (("ip_forward", 1), ("conf/all/rp_filter", 0), ("conf/default/rp_filter", 0)):
        Path("/proc/sys/net/ipv4", name).write_text(str(value))
    if HAS_IPV6:
        Path("/proc/sys/net/ipv6/conf/all/forwarding").write_text("1")


def ip(commands: Iterable[str], namespace: str | None = None, *options: str) -> None:
    where = ["-netns", namespace] if namespace else []
    run("ip", *where, *options, "-batch", "-", text_in="".join(f"{command}\n" for command in commands))


@contextmanager
def entered(namespace: str) -> Iterator[None]:
    """Moves this thread into a namespace. A socket stays in the namespace in which it was made."""
    with Path("/proc/thread-self/ns/net").open() as home, Path("/run/netns", namespace).open() as target:
        _set_namespace(target.fileno())
        try:
            yield
        finally:
            _set_namespace(home.fileno())


def _set_namespace(descriptor: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, _CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "setns")
