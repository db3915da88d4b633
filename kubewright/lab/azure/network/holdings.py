"""An index of the private addresses in use, so that thousands of machines do not each search them all."""

from collections import defaultdict
from collections.abc import Iterator
from ipaddress import IPv4Network, IPv6Network

from kubewright.lab.azure.documents import Document, dig

_RESERVED = 4


def ip_configurations(document: Document) -> list[Document]:
    given = document["properties"]
    return list(given.get("ipConfigurations") or given.get("frontendIPConfigurations") or [])


def held_by(document: Document) -> Iterator[tuple[str, str]]:
    """The addresses that a resource holds, each with its subnet's ID in lower case."""
    for configuration in ip_configurations(document):
        if subnet := dig(configuration, "properties.subnet.id"):
            yield subnet.lower(), configuration["properties"]["privateIPAddress"]


class Holdings:
    def __init__(self) -> None:
        self._taken: defaultdict[str, set[str]] = defaultdict(set)
        # Below this offset a subnet's range has nothing free.
        self._floors: dict[tuple[str, int], int] = {}

    def of(self, subnet_id: str) -> set[str]:
        return self._taken[subnet_id.lower()]

    def add(self, document: Document) -> None:
        for subnet, address in held_by(document):
            self._taken[subnet].add(address)

    def remove(self, document: Document) -> None:
        for subnet, address in held_by(document):
            self._taken[subnet].discard(address)
            self._floors.clear()

    def free(self, subnet_id: str, network: IPv4Network | IPv6Network) -> Iterator[str]:
        """The free addresses, from the lowest up, as Azure allocates them."""
        key, taken, is_first = (subnet_id, network.version), self.of(subnet_id), True
        for offset in range(self._floors.get(key, _RESERVED), network.num_addresses - 1):
            if (address := str(network[offset])) not in taken:
                if is_first:
                    self._floors[key], is_first = offset, False
                yield address
