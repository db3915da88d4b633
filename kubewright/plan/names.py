"""Azure names. They follow aks-engine's where it had one, and never change for a cluster."""

import hashlib
import json

from .types import Names, Subscription


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def plan_names(dns_prefix: str, identity: str | None, location: str, subscription: Subscription) -> Names:
    cluster = dns_prefix.lower()
    suffix = f"{int(digest(cluster), 16) % 10**8:08d}"
    return Names(
        cluster=cluster,
        state_group=f"{cluster}-{location}-state",
        network_group=f"{cluster}-{location}-network",
        node_group=f"{cluster}-{location}-nodes",
        # An account's name is unique in the whole cloud, and must be known before anything exists.
        storage_account=f"k8s{digest([subscription.id.lower(), location, cluster])[:21]}",
        marker_container="etcd",
        record_container="record",
        identity=identity or f"k8s-master-{suffix}-identity",
        vnet=f"k8s-vnet-{suffix}",
        master_subnet="subnetmaster",
        agent_subnet="subnetagent",
        security_group=f"k8s-master-{suffix}-nsg",
        route_table=f"k8s-master-{suffix}-routetable",
        nat_gateway=f"k8s-nat-{suffix}",
        api_address=f"k8s-master-ip-{suffix}",
        public_load_balancer=f"k8s-master-lb-{suffix}",
        internal_load_balancer=f"k8s-master-internal-lb-{suffix}",
        availability_set=f"master-availabilityset-{suffix}",
        master_scale_set=f"k8s-master-{suffix}-vmss",
        master_prefix=f"k8s-master-{suffix}",
    )
