"""A VNet's behaviour as one nftables ruleset: security groups, load balancers and egress."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from ipaddress import IPv4Address

from .. import cloud
from ..azure.documents import Document
from ..azure.network.addresses import Network
from ..azure.network.topology import BalancingRule, Port
from ..azure.network.vnets import AZURE_SERVICE_TAGS, rule_values

UPLINK = "uplink"
_FAMILIES = {4: "ip", 6: "ip6"}


def ruleset(
    ranges: Sequence[Network], ports: Mapping[str, Port], backends: Sequence[tuple[BalancingRule, list[str]]]
) -> str:
    """A VNet's rules for nftables.

    `ports` is by link name. `backends` pairs each rule with the addresses that pass its probe.
    """
    chains = {
        "floating": ["type filter hook prerouting priority mangle", *_floating(backends)],
        "own_floating": ["type route hook output priority mangle", *_floating(backends)],
        "prerouting": ["type nat hook prerouting priority dstnat", *_balancing(backends), *_own_addresses(ports)],
        # For `lab kubectl`, which reaches a private cluster from here.
        "own": ["type nat hook output priority -100", *_balancing(backends)],
        "postrouting": ["type nat hook postrouting priority srcnat", *_source_translation(ports)],
        "forward": ["type filter hook forward priority filter; policy drop", *_forwarding(ranges, ports)],
        # Health probes are filtered like any other traffic.
        "output": [
            "type filter hook output priority filter",
            "ct state established,related accept",
            "meta l4proto ipv6-icmp accept",
            # No security group filters DHCP.
            "udp sport { 67, 547 } accept",
            *(
                f'oifname "{link}" jump {name}'
                for link, port in ports.items()
                for name in _chains(link, port, "Inbound")
            ),
        ],
    }
    for link, port in ports.items():
        inside = [*map(str, ranges), *(route["addressPrefix"] for route in port.routes), cloud.HOST_ADDRESS]
        for direction in ("Inbound", "Outbound"):
            for name, rules in zip(_chains(link, port, direction), port.security_groups, strict=True):
                chains[name] = list(_security_group(rules, direction, inside))
    body = "".join(f"chain {name} {{\n{';'.join(rules)}\n}}\n".replace(";", ";\n") for name, rules in chains.items())
    return f"flush ruleset\ntable inet vnet {{\n{body}}}\n"


def _chains(link: str, port: Port, direction: str) -> list[str]:
    return [f"{link}_{direction}_{index}" for index in range(len(port.security_groups))]


def _among(version: int, side: str, listed: Iterable[object], negated: bool = False) -> str | None:
    """A match for the addresses of this IP version, or None if no packet could meet it."""
    own = [text for text in map(str, listed) if (":" in text) == (version == 6)]
    if not own:
        return f"meta nfproto ipv{version}" if negated else None
    return f"{_FAMILIES[version]} {side} {'!=' if negated else ''} {{ {', '.join(own)} }}"


def _balancing(backends: Sequence[tuple[BalancingRule, list[str]]]) -> Iterator[str]:
    # The source is kept. So a backend whose own flow comes back to it drops the packet, which is Azure's hairpin limit.
    for rule, addresses in backends:
        if addresses and not rule.floats:
            yield f"{_frontend(rule)} dnat ip to {_any_of(addresses)} : {rule.backend_port}"


def _floating(backends: Sequence[tuple[BalancingRule, list[str]]]) -> Iterator[str]:
    """Marks a new flow with its backend. The fabric routes by that mark, so the packets stay as they were sent."""
    for rule, addresses in backends:
        if addresses and rule.floats:
            yield f"{_frontend(rule)} ct state new ct mark 0 ct mark set {_any_of([*map(backend_mark, addresses)])}"
    yield "ct direction original ct mark != 0 meta mark set ct mark"


def backend_mark(address: str) -> int:
    return int(IPv4Address(address))


def _frontend(rule: BalancingRule) -> str:
    side = f'iifname {"==" if rule.is_public else "!="} "{UPLINK}"'
    # A rule for all protocols has the port 0, and takes every port.
    return f"{side} ip daddr {rule.address}" + ("" if rule.protocol == "all" else f" {rule.protocol} dport {rule.port}")


def _any_of(choices: Sequence[object]) -> str:
    pairs = ", ".join(f"{index} : {choice}" for index, choice in enumerate(choices))
    return f"numgen random mod {len(choices)} map {{ {pairs} }}"


def _own_addresses(ports: Mapping[str, Port]) -> Iterator[str]:
    for port in ports.values():
        if port.public_address:
            yield f'iifname "{UPLINK}" ip daddr {port.public_address} dnat ip to {port.address}'


def _source_translation(ports: Mapping[str, Port]) -> Iterator[str]:
    for link, port in ports.items():
        for version, address in port.egress.items():
            leaving = f'iifname "{link}" oifname "{UPLINK}" meta nfproto ipv{version}'
            yield f"{leaving} snat {_FAMILIES[version]} to {address}"


def _forwarding(ranges: Sequence[Network], ports: Mapping[str, Port]) -> Iterator[str]:
    yield "meta l4proto != { tcp, udp, icmp, ipv6-icmp } drop"
    for link, port in ports.items():
        for version in () if port.forwards else _FAMILIES:
            # A marked flow has a floating address at one end.
            yield f'iifname "{link}" {_among(version, "saddr", port.addresses, True)} ct mark 0 drop'
            yield f'oifname "{link}" {_among(version, "daddr", port.addresses, True)} ct mark 0 drop'
    yield "ct state established,related accept"
    for link, port in ports.items():
        yield from (f'iifname "{link}" jump {name}' for name in _chains(link, port, "Outbound"))
        yield from (f'oifname "{link}" jump {name}' for name in _chains(link, port, "Inbound"))
        if port.security_groups:  # A Standard public address admits nothing unless a security group does.
            yield f'iifname "{UPLINK}" oifname "{link}" ct status dnat accept'
            yield f'iifname "{UPLINK}" oifname "{link}" ct mark != 0 accept'
        for version in port.egress:
            # Only the primary address has egress.
            between = (
                f"{_among(version, 'saddr', port.of_version(version)[:1])} {_among(version, 'daddr', ranges, True)}"
            )
            yield f'iifname "{link}" oifname "{UPLINK}" {between} accept'
    yield f'iifname != "{UPLINK}" oifname != "{UPLINK}" accept'


def _security_group(rules: Sequence[Document], direction: str, inside: list[str]) -> Iterator[str]:
    tags = {"VirtualNetwork": inside, "Internet": inside, "AzureLoadBalancer": [cloud.HOST_ADDRESS], "*": []}
    tags |= {tag: [cloud.SERVICES_ADDRESS] for tag in AZURE_SERVICE_TAGS}

    def between(source: str, destination: str) -> Iterator[str]:
        for version in _FAMILIES:
            sides = (("saddr", source), ("daddr", destination))
            matches = [_among(version, side, tags.get(end, [end]), end in ("Internet", "*")) for side, end in sides]
            if all(matches):
                yield " ".join(dict.fromkeys(map(str, matches)))

    def port_ranges(side: str, listed: list[str]) -> str:
        return "" if "*" in listed else f"th {side} {{ {', '.join(listed)} }}"

    for rule in rules:
        given = rule["properties"]
        if given["direction"] == direction:
            protocol = "" if given["protocol"] == "*" else f"meta l4proto {given['protocol'].lower()}"
            source = port_ranges("sport", rule_values(rule, "sourcePortRange"))
            target = port_ranges("dport", rule_values(rule, "destinationPortRange"))
            verdict = "return" if given["access"] == "Allow" else "drop"
            for origin in rule_values(rule, "sourceAddressPrefix"):
                for destination in rule_values(rule, "destinationAddressPrefix"):
                    yield from (
                        f"{ends} {protocol} {source} {target} {verdict}" for ends in between(origin, destination)
                    )
    # Azure's default rules.
    also = ("AzureLoadBalancer", "*") if direction == "Inbound" else ("*", "Internet")
    yield from (f"{ends} return" for ends in (*between("VirtualNetwork", "VirtualNetwork"), *between(*also)))
    yield "drop"
