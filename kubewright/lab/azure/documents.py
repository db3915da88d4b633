"""Resource IDs, and the JSON documents that they name."""

import copy
from collections.abc import Iterator
from typing import Any

Document = dict[str, Any]

GROUP = "Microsoft.Resources/resourceGroups"
DEPLOYMENT = "Microsoft.Resources/deployments"
ROLE_ASSIGNMENT = "Microsoft.Authorization/roleAssignments"
IDENTITY = "Microsoft.ManagedIdentity/userAssignedIdentities"
FEDERATED_CREDENTIAL = f"{IDENTITY}/federatedIdentityCredentials"
STORAGE_ACCOUNT = "Microsoft.Storage/storageAccounts"
CONTAINER = f"{STORAGE_ACCOUNT}/blobServices/containers"
VAULT = "Microsoft.KeyVault/vaults"
VAULT_KEY = f"{VAULT}/keys"
ACTION_GROUP = "Microsoft.Insights/actionGroups"
METRIC_ALERT = "Microsoft.Insights/metricAlerts"
REGISTRY = "Microsoft.ContainerRegistry/registries"
VNET = "Microsoft.Network/virtualNetworks"
SUBNET = f"{VNET}/subnets"
PEERING = f"{VNET}/virtualNetworkPeerings"
SECURITY_GROUP = "Microsoft.Network/networkSecurityGroups"
SECURITY_RULE = f"{SECURITY_GROUP}/securityRules"
ROUTE_TABLE = "Microsoft.Network/routeTables"
ROUTE = f"{ROUTE_TABLE}/routes"
PUBLIC_ADDRESS = "Microsoft.Network/publicIPAddresses"
NAT_GATEWAY = "Microsoft.Network/natGateways"
LOAD_BALANCER = "Microsoft.Network/loadBalancers"
NAT_RULE = f"{LOAD_BALANCER}/inboundNatRules"
BACKEND_POOL = f"{LOAD_BALANCER}/backendAddressPools"
PRIVATE_LINK_SERVICE = "Microsoft.Network/privateLinkServices"
NIC = "Microsoft.Network/networkInterfaces"
AVAILABILITY_SET = "Microsoft.Compute/availabilitySets"
ENCRYPTION_SET = "Microsoft.Compute/diskEncryptionSets"
PROXIMITY_GROUP = "Microsoft.Compute/proximityPlacementGroups"
IMAGE = "Microsoft.Compute/images"
GALLERY = "Microsoft.Compute/galleries"
GALLERY_IMAGE = f"{GALLERY}/images"
GALLERY_VERSION = f"{GALLERY_IMAGE}/versions"
DISK = "Microsoft.Compute/disks"
VM = "Microsoft.Compute/virtualMachines"
RUN_COMMAND = f"{VM}/runCommands"
SCALE_SET = "Microsoft.Compute/virtualMachineScaleSets"
INSTANCE = f"{SCALE_SET}/virtualMachines"
INSTANCE_NIC = f"{INSTANCE}/networkInterfaces"

# What the lab knows of a resource and Azure never returns is kept under this key.
PRIVATE = "_lab"


def type_of(resource_id: str) -> str:
    """The type of a resource or of a collection, in the ID's own letter case."""
    start = resource_id.lower().rfind("/providers/")
    if start < 0:
        return GROUP
    namespace, *steps = resource_id[start:].split("/")[2:]
    return "/".join([namespace, *steps[::2]])


def group_of(resource_id: str) -> str | None:
    steps = resource_id.split("/")
    return "/".join(steps[:5]) if len(steps) >= 5 and steps[3].lower() == "resourcegroups" else None


def parent_of(resource_id: str) -> str | None:
    """The resource, other than a group, that this one lives in."""
    kind = type_of(resource_id).lower()
    steps = 4 if kind == CONTAINER.lower() else 2
    return resource_id.rsplit("/", steps)[0] if kind.count("/") > 1 else None


def is_within(resource_id: str, scope: str) -> bool:
    return f"{resource_id.lower()}/".startswith(f"{scope.lower()}/")


def dig(document: Any, path: str, default: Any = None) -> Any:
    for key in path.split("."):
        if not isinstance(document, dict) or document.get(key) is None:
            return default
        document = document[key]
    return document


def public_copy(document: Document) -> Document:
    """A copy without what only the lab knows of a resource."""
    return copy.deepcopy({key: value for key, value in document.items() if key != PRIVATE})


def references(value: Any) -> Iterator[str]:
    """The IDs of the resources that a document, or a part of one, points at."""
    if isinstance(value, list):
        for item in value:
            yield from references(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == "id" and "properties" not in value:
                yield item
            elif key == "userAssignedIdentities":
                yield from item
            elif key not in (PRIVATE, "tags", "metadata", "settings", "protectedSettings"):
                yield from references(item)
