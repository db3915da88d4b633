"""The inventory of certificates: who signs each, for what, and where a master keeps it."""

from dataclasses import dataclass

from ..types import INTERNAL_API_NAME, Plan, Slot

AUTHORITY_HOURS = 10 * 365 * 24
LEAF_HOURS = 3 * 365 * 24
# Nothing is renewed between updates, so any update in a leaf's last two years renews it.
LEAF_RENEWAL_HOURS = 2 * 365 * 24

# Unlike system:masters, this group has its rights from a binding, which can be taken away.
ADMIN_GROUP = "kubeadm:cluster-admins"
KUBELET_CLIENT = "kube-apiserver-kubelet-client"

# By file name under /etc/kubernetes/pki, with their common names.
AUTHORITIES = {"ca": "kubernetes", "etcd/ca": "etcd-ca", "front-proxy-ca": "front-proxy-ca"}

_CLIENT = ("client_auth",)
_SERVER = ("server_auth",)


@dataclass(frozen=True)
class Leaf:
    file: str
    authority: str
    common_name: str
    uses: tuple[str, ...]
    group: str | None = None
    dns_names: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()


ADMINISTRATOR = Leaf("admin", "ca", "kubewright-admin", _CLIENT, ADMIN_GROUP)

SHARED_LEAVES = (
    Leaf("apiserver-etcd-client", "etcd/ca", "kube-apiserver-etcd-client", _CLIENT),
    Leaf("apiserver-kubelet-client", "ca", KUBELET_CLIENT, _CLIENT),
    Leaf("front-proxy-client", "front-proxy-ca", "front-proxy-client", _CLIENT),
)


def shared_api_names(plan: Plan) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The DNS names and the addresses under which every API server is called."""
    access = plan.access
    service = ("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")
    names = (*service, INTERNAL_API_NAME, *filter(None, [access.api_name]), *access.extra_dns_names)
    return names, (str(plan.addresses.services[0][1]), *access.extra_addresses)


def slot_leaves(plan: Plan, slot: Slot) -> tuple[Leaf, ...]:
    """The leaf certificates of one master.

    Each also names the slot's own address, and the API server's the internal load balancer's.
    """
    names, addresses = (slot.name, "localhost"), ("127.0.0.1",)
    api_names, api_addresses = shared_api_names(plan)
    return (
        Leaf("apiserver", "ca", "kube-apiserver", _SERVER, None, (*names, *api_names), (*addresses, *api_addresses)),
        # etcd's JSON gateway calls etcd with the server's own certificate.
        Leaf("etcd/server", "etcd/ca", slot.name, _SERVER + _CLIENT, None, names, addresses),
        Leaf("etcd/peer", "etcd/ca", slot.name, _SERVER + _CLIENT, None, names, addresses),
    )
