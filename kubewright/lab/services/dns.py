"""DNS. It knows the lab's own names and forwards nothing."""

import socketserver
import threading

from dnslib import QTYPE, RCODE, RR, A, DNSError, DNSRecord

from .. import cloud
from ..azure import documents as kinds
from ..azure.documents import dig
from ..azure.store import Store
from ..faults import Faults
from .registry import REGISTRY_SUFFIX


def known_names(store: Store) -> dict[str, str]:
    suffixes = {
        kinds.STORAGE_ACCOUNT: cloud.BLOB_SUFFIX,
        kinds.VAULT: cloud.VAULT_SUFFIX,
        kinds.REGISTRY: REGISTRY_SUFFIX,
    }
    accounts = [f"{account['name'].lower()}.{suffixes[account['type']]}" for account in store.all(*suffixes)]
    names = dict.fromkeys([cloud.RESOURCE_MANAGER_HOST, cloud.LOGIN_HOST, *accounts], cloud.SERVICES_ADDRESS)
    names[cloud.MIRROR_HOST] = cloud.MIRROR_ADDRESS
    for address in store.all(kinds.PUBLIC_ADDRESS):
        if name := dig(address, "properties.dnsSettings.fqdn"):
            names[name] = address["properties"]["ipAddress"]
    return names


def start_dns(store: Store, faults: Faults, address: str) -> socketserver.UDPServer:
    """Starts the DNS server. It listens in the calling thread's network namespace."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            packet, connection = self.request
            try:
                query = DNSRecord.parse(packet)
            except DNSError:
                return
            reply, found = query.reply(), known_names(store).get(str(query.q.qname).lower().rstrip("."))
            if faults.applies("broken-dns", str(query.q.qname).lower()):
                reply.header.rcode = RCODE.SERVFAIL
            elif found is None:
                reply.header.rcode = RCODE.NXDOMAIN
            elif query.q.qtype == QTYPE.A:
                reply.add_answer(RR(query.q.qname, rdata=A(found), ttl=10))
            connection.sendto(reply.pack(), self.client_address)

    server = socketserver.UDPServer((address, 53), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
