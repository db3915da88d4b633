"""One VNet: a namespace that routes between its machines and to the lab's internet.

As on Azure there is no shared segment. The fabric answers every ARP request, and every packet passes its rules.
"""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from socketserver import BaseServer
from subprocess import Popen

from .. import cloud
from ..azure.network.topology import BalancingRule, Port, balancing_rules, ports
from ..azure.network.vnets import vnet_ranges
from ..azure.store import Store
from ..commands import run
from ..faults import Faults
from ..seeds import addresses as outside
from ..services.dns import start_dns
from ..services.metadata import answer_host, answer_metadata
from ..services.outages import refusal
from ..services.proxy import listening_proxy, serve
from ..services.web import start_web_server
from ..services.wire_server import WireServer
from .dhcp import start_dhcp
from .firewall import UPLINK, backend_mark, ruleset
from .namespaces import HAS_IPV6, entered, ip, make_router, require_seal, short_name, vnet_namespace
from .probes import Prober, Target

_INTERNET_SIDE = "192.0.2.1"
_FABRIC_SIDE = "192.0.2.2"
# IPv6 next hops. The first is every machine's gateway.
_GATEWAY, _UPLINK_END = "fe80::1234:5678:9abc", "fe80::1"
# Added to the number of a machine's routing table, for the one that leads a load balancer's flows to it.
_FLOATING_TABLES = 100_000


class Fabric:
    def __init__(self, store: Store, faults: Faults, vnet_id: str, wire_server: WireServer | None = None) -> None:
        require_seal()
        self._store = store
        self._vnet_id = vnet_id
        self._name = vnet_namespace(vnet_id)
        self._lock = threading.RLock()
        self._tables: dict[str, int] = {}
        self._routes: dict[tuple[int, str], str] = {}
        self._probers: dict[Target, Prober] = {}
        self._dhcp_servers: dict[str, Popen[bytes]] = {}
        self._rules = ""
        ip(
            [
                f"netns add {self._name}",
                f"link add {self._name} type veth peer name {UPLINK} netns {self._name}",
                f"address add {_INTERNET_SIDE}/32 dev {self._name}",
                f"link set {self._name} up",
                *_if_ipv6(f"address add {_UPLINK_END}/64 dev {self._name} nodad"),
            ]
        )
        own = (_FABRIC_SIDE, cloud.HOST_ADDRESS, cloud.METADATA_ADDRESS, outside.PEERED_ADDRESS)
        setup = ["link set lo up", f"link set {UPLINK} up", *(f"address add {address}/32 dev lo" for address in own)]
        # A machine's own address wins over any route of a route table.
        routing = [
            f"route add default via {_INTERNET_SIDE} dev {UPLINK} onlink src {cloud.HOST_ADDRESS}",
            "rule add pref 1 lookup main suppress_prefixlength 31",
            *_if_ipv6(
                f"address add {_GATEWAY}/64 dev {UPLINK} nodad", f"route add ::/0 via {_UPLINK_END} dev {UPLINK}"
            ),
        ]
        ip([*setup, *routing], self._name)
        with entered(self._name):
            make_router()
            self._servers: list[BaseServer] = [
                start_dns(store, faults, cloud.HOST_ADDRESS),
                start_dns(store, faults, outside.PEERED_ADDRESS),
                start_web_server(
                    cloud.METADATA_ADDRESS,
                    80,
                    lambda asked: refusal(faults, "metadata") or answer_metadata(store, vnet_id, asked),
                ),
                *(
                    start_web_server(
                        cloud.HOST_ADDRESS, port, partial(wire_server.answer, vnet_id) if wire_server else answer_host
                    )
                    for port in (80, 32526)
                ),
            ]
            proxy = listening_proxy(store, outside.PEERED_ADDRESS)
        # Served from outside the VNet, so that it has the egress that the VNet may lack.
        self._servers.append(serve(proxy))

    def attach(self, port: Port, namespace: str) -> None:
        """Plugs a machine in. It brings its end up, and asks for its addresses, by itself."""
        link, gateway = _link(port), port.networks[4][1]
        with self._lock:
            table = self._tables[link] = max(self._tables.values(), default=1000) + 1
            ip(
                [
                    f"link add {link} type veth peer name eth0 address {port.mac_address} netns {namespace}",
                    *_if_ipv6(f"link set {link} addrgenmode none"),
                    f"address add {gateway}/32 dev {link}",
                    f"link set {link} up",
                    f"route add {port.address}/32 dev {link}",
                    # Azure delivers these to the NIC, whether or not the machine answers ARP for them.
                    *(f"route add {other}/32 via {port.address} dev {link}" for other in port.of_version(4)[1:]),
                    f"rule add pref {table} iif {link} lookup {table}",
                    f"route add default via {port.address} dev {link} table {table + _FLOATING_TABLES}",
                    f"rule add {_floating_rule(port, table)}",
                ],
                self._name,
            )
            for address in port.of_version(6):
                own = [
                    f"address add {_GATEWAY}/64 dev {link} nodad",
                    f"address add {port.networks[6][1]}/64 dev {link} nodad noprefixroute",
                    f"route add {address} dev {link}",
                ]
                ip([*own, f"rule add pref {table} iif {link} lookup {table}"], self._name, "-6")
            with entered(self._name):
                Path(f"/proc/sys/net/ipv4/conf/{link}/proxy_arp").write_text("1")
                Path(f"/proc/sys/net/ipv4/neigh/{link}/proxy_delay").write_text("0")
            self.sync()
            self._dhcp_servers[link] = start_dhcp(self._name, link, port)

    def detach(self, port: Port) -> None:
        link = _link(port)
        with self._lock:
            if server := self._dhcp_servers.pop(link, None):
                server.kill()
                server.wait()
            if table := self._tables.pop(link, None):
                self.sync()
                rules = (f"pref {table}", _floating_rule(port, table))
                ip([f"link delete {link}", *(f"rule delete {rule}" for rule in rules)], self._name)
                if port.of_version(6):
                    ip([f"rule delete pref {table}"], self._name, "-6")

    def sync(self) -> None:
        with self._lock:
            with self._store.lock:
                vnet, members = self._store.find(self._vnet_id), ports(self._store, self._vnet_id)
                rules = balancing_rules(self._store, self._vnet_id, members)
            if vnet is None:
                return
            attached = {_link(port): port for port in members if _link(port) in self._tables}
            self._sync_routes(attached)
            text = ruleset(vnet_ranges(vnet), attached, list(self._backends(rules, members)))
            if text != self._rules:
                run("ip", "netns", "exec", self._name, "nft", "--file", "-", text_in=text)
                public = {rule.address for rule in rules if rule.is_public}
                public |= {own for port in members for own in (*port.egress.values(), port.public_address) if own}
                ipv4, ipv6 = f"{_FABRIC_SIDE} onlink src {cloud.CLIENT_ADDRESS}", _GATEWAY
                ip(f"route replace {one} dev {self._name} via {ipv6 if ':' in one else ipv4}" for one in public)
                self._rules = text

    def close(self) -> None:
        with self._lock:
            for prober in self._probers.values():
                prober.stop()
            for server in self._servers:
                server.shutdown()
                server.server_close()
            ip([f"link delete {self._name}", f"netns delete {self._name}"])

    def _sync_routes(self, attached: dict[str, Port]) -> None:
        links = {address: link for link, port in attached.items() for address in port.addresses}
        wanted = {}
        for link, port in attached.items():
            for route in port.routes:
                prefix, hop = route["addressPrefix"], route.get("nextHopIpAddress")
                reachable = f"{prefix} dev {links[hop]} via {hop} onlink" if hop in links else f"blackhole {prefix}"
                wanted[self._tables[link], prefix] = reachable
        commands = [f"route delete {self._routes[key]} table {key[0]}" for key in self._routes.keys() - wanted.keys()]
        commands += [
            f"route replace {text} table {key[0]}" for key, text in wanted.items() if self._routes.get(key) != text
        ]
        if commands:
            ip(commands, self._name)
        self._routes = wanted

    def _backends(self, rules: list[BalancingRule], members: list[Port]) -> Iterator[tuple[BalancingRule, list[str]]]:
        """The addresses that a rule sends traffic to. A stopped machine stays a backend until its probe has failed."""
        wanted: set[Target] = set()
        for rule in rules:
            addresses = [port.address for port in members if rule.holds(port)]
            if rule.probe:
                targets = [Target.of(address, rule.probe) for address in addresses]
                for target in targets:
                    if target not in self._probers:
                        self._probers[target] = Prober(self._name, target, self.sync)
                wanted.update(targets)
                addresses = [target.address for target in targets if self._probers[target].healthy]
            yield rule, addresses
        for target in self._probers.keys() - wanted:
            self._probers.pop(target).stop()


def _link(port: Port) -> str:
    return f"m{short_name(port.machine['id'])}"


def _floating_rule(port: Port, table: int) -> str:
    return f"pref 2 fwmark {backend_mark(port.address)} lookup {table + _FLOATING_TABLES}"


def _if_ipv6(*commands: str) -> tuple[str, ...]:
    return commands if HAS_IPV6 else ()
