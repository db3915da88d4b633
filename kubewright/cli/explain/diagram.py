"""A cluster as rows of boxes, and that as Mermaid."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from kubewright.plan.network.headroom import Subnet
from kubewright.plan.network.types import OwnVnet
from kubewright.plan.types import API_PORT, PUBLIC_API_PORT, Plan
from kubewright.plan.update.overview import node_range


@dataclass(frozen=True)
class Box:
    title: str
    lines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Diagram:
    """The boxes of a cluster's picture.

    `entry` leads to the masters. The agents reach them through `balancer`, and all leave by `egress`.
    """

    entry: Box
    vnet: str
    subnets: tuple[tuple[str, tuple[Box, ...]], ...]
    masters: tuple[Box, ...]
    balancer: Box
    pools: tuple[Box, ...]
    egress: Box
    is_private: bool


def span(least: int, most: int) -> str:
    return f"{least:,} to {most:,}" if least != most else f"{most:,}"


def diagram_of(plan: Plan, subnets: list[Subnet]) -> Diagram:
    size, vnet, access = plan.masters.machine.size, plan.vnet, plan.access
    masters = tuple(
        Box(f"Master {slot.index}", (size, f"{slot.address or 'etcd member'}{f', zone {slot.zone}' * bool(slot.zone)}"))
        for slot in plan.masters.slots
    )
    balancer = Box(
        "Internal load balancer", (f"{plan.addresses.internal_api or 'port '}:{API_PORT}".replace(" :", " "),)
    )
    jumpbox = (Box("Jumpbox", (plan.jumpbox.machine.size,)),) if plan.jumpbox else ()
    pools = {
        pool.name: Box(f"Pool {pool.name}", (pool.machine.size, f"nodes: {span(*node_range(plan, pool))}"))
        for pool in plan.pools
    }
    rows = tuple(
        (
            f"{subnet.name} {subnet.range or ''}".strip(),
            (*masters, balancer, *jumpbox) * subnet.has_masters + tuple(pools[pool.name] for pool in subnet.pools),
        )
        for subnet in subnets
    )
    sources = "from the authorized ranges" if access.api_sources else "from anywhere"
    return Diagram(
        entry=Box("Public load balancer", (f"port {PUBLIC_API_PORT}", sources))
        if access.api_name
        else Box("Clients", ("in this or a peered VNet",)),
        vnet=f"VNet {vnet.space}"
        if isinstance(vnet, OwnVnet)
        else f"Existing VNet {vnet.master_subnet.split('/')[-3]}",
        subnets=rows,
        masters=masters,
        balancer=balancer,
        pools=tuple(pools.values()),
        egress=_egress(plan),
        is_private=not access.api_name,
    )


def _egress(plan: Plan) -> Box:
    egress = plan.egress
    means = "NAT gateway" if egress.has_nat_gateway else "outbound rule" if egress.balanced else "your own routes"
    limits = ("through a proxy",) * bool(plan.proxy) + ("to listed ranges only",) * (egress.open_ranges is not None)
    return Box("Egress", (means, *limits))


def as_mermaid(diagram: Diagram) -> str:
    return "\n".join(_mermaid_lines(diagram))


def _mermaid_lines(diagram: Diagram) -> Iterator[str]:
    numbers, names = count(), dict[Box, str]()

    def node(box: Box) -> str:
        names[box] = f"n{next(numbers)}"
        return f'{names[box]}["{"<br>".join(map(_label, (box.title, *box.lines)))}"]'

    yield "flowchart TB"
    yield f"  {node(diagram.entry)}"
    yield f'  subgraph vnet["{_label(diagram.vnet)}"]'
    for index, (title, boxes) in enumerate(diagram.subnets):
        yield f'    subgraph subnet{index}["{_label(title)}"]'
        yield from (f"      {node(box)}" for box in boxes)
        yield "    end"
    yield "  end"
    yield f"  {node(diagram.egress)}"
    masters, balancer = " & ".join(names[box] for box in diagram.masters), names[diagram.balancer]
    yield f"  {names[diagram.entry]} --> {balancer if diagram.is_private else masters}"
    yield from (f"  {names[pool]} --> {balancer}" for pool in diagram.pools)
    yield f"  {balancer} --> {masters}"
    yield f"  vnet --> {names[diagram.egress]}"


def _label(text: str) -> str:
    return "".join(c if c.isalnum() or c in " .,:/_-" else f"#{ord(c)};" for c in text)
