"""Azure names. They follow aks-engine's where it had one, and never change for a cluster."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace

from kubewright.model.problems import PROPERTIES, Problems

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


def with_own_groups(names: Names, own: Mapping[str, str | None]) -> Names:
    """The names, with the user's own for resource groups.

    `own` has the names that a model gives, by the keys of `resourceGroupProfile`.
    """
    return replace(
        names,
        state_group=own.get("state") or names.state_group,
        network_group=own.get("network") or names.network_group,
        node_group=own.get("nodes") or names.node_group,
    )


def groups_of(names: Names) -> dict[str, str]:
    return {"state": names.state_group, "network": names.network_group, "nodes": names.node_group}


def check_groups(names: Names, problems: Problems) -> None:
    groups = groups_of(names)
    for key, name in groups.items():
        if [other.lower() for other in groups.values()].count(name.lower()) > 1:
            cause = "Two of the groups have this name. Each has roles of its own, and is deleted at its own time."
            problems.error((*PROPERTIES, "resourceGroupProfile", key), cause, "Give each another name.", name)
