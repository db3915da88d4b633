"""Private addresses in a subnet."""

from collections import defaultdict
from collections.abc import Iterator
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from kubewright.lab.azure.documents import Document, dig
from kubewright.lab.azure.errors import AzureError, refuse_if
from kubewright.lab.azure.store import Store

from .holdings import held_by, ip_configurations

Network = IPv4Network | IPv6Network


def parse_range(text: object) -> Network:
    try:
        if not isinstance(text, str) or "/" not in text:
            raise ValueError(text)
        return ip_network(text)
    except ValueError:
        raise AzureError(400, "InvalidCIDRNotation", f"The address prefix {text} is not valid.") from None


def overlap(first: Network, second: Network) -> bool:
    return first.network_address in second or second.network_address in first


def subnet_ranges(subnet: Document) -> dict[int, Network]:
    """A subnet's ranges, by IP version."""
    one, many = dig(subnet, "properties.addressPrefix"), dig(subnet, "properties.addressPrefixes")
    refuse_if(one and many, "InvalidRequestFormat", "A subnet has addressPrefix or addressPrefixes, not both.")
    return {network.version: network for network in map(parse_range, many or [one])}


def version_of(configuration: Document) -> int:
    return 6 if dig(configuration, "properties.privateIPAddressVersion", "").lower() == "ipv6" else 4


def allocate(store: Store, new: Document, old: Document | None) -> None:
    """Gives each of the document's IP configurations that is in a subnet its address."""
    before = {entry["name"]: entry["properties"] for entry in ip_configurations(old)} if old else {}
    had, own = set(held_by(old)) if old else set(), defaultdict[str, set[str]](set)
    supplies: dict[Network, Iterator[str]] = {}
    for configuration in ip_configurations(new):
        given = configuration["properties"]
        if not (subnet_id := dig(given, "subnet.id", "").lower()):
            continue
        network = subnet_ranges(store.get(subnet_id)).get(version_of(configuration))
        if network is None:
            raise AzureError(
                400, "NoAddressPrefixOfVersion", f"{subnet_id} has no IPv{version_of(configuration)} range."
            )
        previous, taken = before.get(configuration["name"], {}), store.holdings.of(subnet_id)
        if given.setdefault("privateIPAllocationMethod", "Dynamic") == "Static":
            address = _checked_static(given.get("privateIPAddress"), network)
            in_use = address in own[subnet_id] or (address in taken and (subnet_id, address) not in had)
            refuse_if(in_use, "PrivateIPAddressInUse", f"{address} is already allocated.")
        elif dig(previous, "subnet.id", "").lower() == subnet_id:
            address = previous["privateIPAddress"]
        else:
            supply = supplies.setdefault(network, store.holdings.free(subnet_id, network))
            address = next((free for free in supply if free not in own[subnet_id]), "")
            refuse_if(not address, "SubnetIsFull", f"The subnet {network} has no address left.")
        given["privateIPAddress"] = address
        own[subnet_id].add(address)


def _checked_static(text: str | None, network: Network) -> str:
    try:
        address = ip_address(text or "")
    except ValueError:
        raise AzureError(400, "PrivateIPAddressMissing", "A static configuration needs a valid address.") from None
    refuse_if(address not in network, "PrivateIPAddressNotInSubnet", f"{address} is not in the subnet {network}.")
    reserved = int(address) < int(network[4]) or address == network[-1]
    refuse_if(reserved, "PrivateIPAddressInReservedRange", f"{address} is in the reserved range of {network}.")
    return str(address)
