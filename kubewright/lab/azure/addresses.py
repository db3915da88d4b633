"""Private addresses in a subnet."""

from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network

from .documents import INSTANCE_NIC, LOAD_BALANCER, NIC, Document, dig
from .errors import AzureError, refuse_if
from .store import Store


def parse_range(text: object) -> IPv4Network:
    try:
        if not isinstance(text, str) or "/" not in text:
            raise ValueError(text)
        return IPv4Network(text)
    except ValueError:
        raise AzureError(400, "InvalidCIDRNotation", f"The address prefix {text} is not valid.") from None


def subnet_range(subnet: Document) -> IPv4Network:
    return parse_range(dig(subnet, "properties.addressPrefix"))


def ip_configurations(document: Document) -> list[Document]:
    given = document["properties"]
    return list(given.get("ipConfigurations") or given.get("frontendIPConfigurations") or [])


def addresses_in(store: Store, subnet_id: str, without: str = "") -> Iterator[str]:
    for document in store.all(NIC, INSTANCE_NIC, LOAD_BALANCER):
        if document["id"].lower() != without.lower():
            for configuration in ip_configurations(document):
                if dig(configuration, "properties.subnet.id", "").lower() == subnet_id.lower():
                    yield configuration["properties"]["privateIPAddress"]


def allocate(store: Store, new: Document, old: Document | None) -> None:
    """Gives each of the document's IP configurations that is in a subnet its address."""
    before = (
        {configuration["name"]: configuration["properties"] for configuration in ip_configurations(old)} if old else {}
    )
    own: set[str] = set()
    for configuration in ip_configurations(new):
        given = configuration["properties"]
        if subnet_id := dig(given, "subnet.id"):
            network = subnet_range(store.get(subnet_id))
            taken = own | set(addresses_in(store, subnet_id, without=new["id"]))
            previous = before.get(configuration["name"], {})
            if given.setdefault("privateIPAllocationMethod", "Dynamic") == "Static":
                _check_static(given.get("privateIPAddress"), network, taken)
            elif dig(previous, "subnet.id") == subnet_id:
                given["privateIPAddress"] = previous["privateIPAddress"]
            else:
                given["privateIPAddress"] = _lowest_free(network, taken)
            own.add(given["privateIPAddress"])


def _check_static(text: str | None, network: IPv4Network, taken: set[str]) -> None:
    try:
        address = IPv4Address(text)
    except ValueError:
        raise AzureError(400, "PrivateIPAddressMissing", "A static configuration needs a valid address.") from None
    refuse_if(address not in network, "PrivateIPAddressNotInSubnet", f"{address} is not in the subnet {network}.")
    reserved = address < network[4] or address == network[-1]
    refuse_if(reserved, "PrivateIPAddressInReservedRange", f"{address} is in the reserved range of {network}.")
    refuse_if(text in taken, "PrivateIPAddressInUse", f"{address} is already allocated.")


def _lowest_free(network: IPv4Network, taken: set[str]) -> str:
    for offset in range(4, network.num_addresses - 1):
        if str(network[offset]) not in taken:
            return str(network[offset])
    raise AzureError(400, "SubnetIsFull", f"The subnet {network} has no address left.")
