"""A VNet's behaviour as one nftables ruleset: security groups, load balancers and egress."""

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network

from .. import cloud
from ..azure.documents import Document
from ..azure.network import rule_values
from ..azure.topology import BalancingRule, Port

UPLINK = "uplink"


def ruleset(
    ranges: Sequence[IPv4Network], ports: Mapping[str, Port], backends: Sequence[tuple[BalancingRule, list[str]]]
) -> str:
    """`ports` is by link name. `backends` pairs each rule with the addresses that pass its probe."""
    chains = {
        "prerouting": ["type nat hook prerouting priority dstnat", *_balancing(backends)],
        # For `lab kubectl`, which reaches a private cluster from here.
        "own": ["type nat hook output priority -100", *_balancing(backends)],
        "postrouting": ["type nat hook postrouting priority srcnat", *_source_translation(ports)],
        "forward": ["type filter hook forward priority filter; policy drop", *_forwarding(ranges, ports)],
        # Health probes are filtered like any other traffic.
        "output": [
            "type filter hook output priority filter",
            "ct state established,related accept",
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
    return f"flush ruleset\ntable ip vnet {{\n{body}}}\n"


def _chains(link: str, port: Port, direction: str) -> list[str]:
    return [f"{link}_{direction}_{index}" for index in range(len(port.security_groups))]


def _balancing(backends: Sequence[tuple[BalancingRule, list[str]]]) -> Iterator[str]:
    # The source is kept. So a backend whose own flow comes back to it drops the packet, which is Azure's hairpin limit.
    for rule, addresses in backends:
        if addresses:
            side = f'iifname {"==" if rule.is_public else "!="} "{UPLINK}"'
            choices = ", ".join(f"{index} : {address}" for index, address in enumerate(addresses))
            yield (
                f"{side} ip daddr {rule.address} {rule.protocol} dport {rule.port} "
                f"dnat to numgen random mod {len(addresses)} map {{ {choices} }} : {rule.backend_port}"
            )


def _source_translation(ports: Mapping[str, Port]) -> Iterator[str]:
    for link, port in ports.items():
        if port.egress_address:
            yield f'iifname "{link}" oifname "{UPLINK}" snat to {port.egress_address}'


def _forwarding(ranges: Sequence[IPv4Network], ports: Mapping[str, Port]) -> Iterator[str]:
    yield "meta l4proto != { tcp, udp, icmp } drop"
    for link, port in ports.items():
        if not port.forwards:
            yield f'iifname "{link}" ip saddr != {port.address} drop'
            yield f'oifname "{link}" ip daddr != {port.address} drop'
    yield "ct state established,related accept"
    for link, port in ports.items():
        yield from (f'iifname "{link}" jump {name}' for name in _chains(link, port, "Outbound"))
        yield from (f'oifname "{link}" jump {name}' for name in _chains(link, port, "Inbound"))
        if port.security_groups:  # A Standard public address admits nothing unless a security group does.
            yield f'iifname "{UPLINK}" oifname "{link}" ct status dnat accept'
        if port.egress_address:
            outside = f"ip daddr != {{ {', '.join(map(str, ranges))} }}"
            yield f'iifname "{link}" oifname "{UPLINK}" ip saddr {port.address} {outside} accept'
    yield f'iifname != "{UPLINK}" oifname != "{UPLINK}" accept'


def _security_group(rules: Sequence[Document], direction: str, inside: list[str]) -> Iterator[str]:
    def addresses(side: str, prefix: str) -> str:
        listed = {"VirtualNetwork": inside, "Internet": inside, "AzureLoadBalancer": [cloud.HOST_ADDRESS]}.get(
            prefix, [prefix]
        )
        return "" if prefix == "*" else f"ip {side} {'!=' if prefix == 'Internet' else ''} {{ {', '.join(listed)} }}"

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
                    between = f"{addresses('saddr', origin)} {addresses('daddr', destination)}"
                    yield f"{between} {protocol} {source} {target} {verdict}"
    # Azure's default rules.
    yield f"{addresses('saddr', 'VirtualNetwork')} {addresses('daddr', 'VirtualNetwork')} return"
    also = addresses("saddr", "AzureLoadBalancer") if direction == "Inbound" else addresses("daddr", "Internet")
    yield f"{also} return"
    yield "drop"
