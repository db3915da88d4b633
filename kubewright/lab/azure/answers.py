"""What a GET has that its PUT did not: Azure's defaults and back-references. It also lacks some of what was sent.

From the examples of Azure/azure-rest-api-specs, and for a deallocated VM from Azure/azure-powershell's issue 13213.
"""

from collections.abc import Iterator
from itertools import chain

from . import documents as kinds
from .compute.images import os_disk_size
from .compute.sizes import disk_controller
from .compute.windows import is_windows
from .documents import PRIVATE, Document, dig
from .network.holdings import ip_configurations
from .store import Store

# By type: the property that Azure fills in, and the type and the path of those that point back.
_BACK_REFERENCES = {
    kinds.AVAILABILITY_SET: [("virtualMachines", kinds.VM, "availabilitySet")],
    kinds.NAT_GATEWAY: [("subnets", kinds.SUBNET, "natGateway")],
    kinds.NIC: [("virtualMachine", kinds.VM, "networkProfile.networkInterfaces")],
    kinds.PUBLIC_ADDRESS: [("natGateway", kinds.NAT_GATEWAY, "publicIpAddresses")],
    kinds.ROUTE_TABLE: [("subnets", kinds.SUBNET, "routeTable")],
    kinds.SECURITY_GROUP: [
        ("subnets", kinds.SUBNET, "networkSecurityGroup"),
        ("networkInterfaces", kinds.NIC, "networkSecurityGroup"),
    ],
}
_DEFAULTS: dict[str, Document] = {
    kinds.DISK: {"publicNetworkAccess": "Enabled", "encryption": {"type": "EncryptionAtRestWithPlatformKey"}},
    kinds.NIC: {"nicType": "Standard", "disableTcpStateTracking": False, "enableIPForwarding": False},
    kinds.PUBLIC_ADDRESS: {"idleTimeoutInMinutes": 4, "ipTags": []},
    kinds.ROUTE_TABLE: {"disableBgpRoutePropagation": False},
    kinds.STORAGE_ACCOUNT: {"accessTier": "Hot", "allowCrossTenantReplication": False},
    kinds.SUBNET: {"privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled"},
    kinds.VNET: {"enableDdosProtection": False},
}
_POOL_MEMBERS = ("backendIPConfigurations", "loadBalancerBackendAddresses")


def complete(store: Store, document: Document, view: Document) -> None:
    """Turns `view`, a copy of the stored document, into Azure's answer."""
    kind, given = document["type"], view["properties"]
    for key, value in _DEFAULTS.get(kind, {}).items():
        given.setdefault(key, value)
    for key, user_kind, path in _BACK_REFERENCES.get(kind, ()):
        if users := [{"id": user["id"]} for user in _users(store, document, user_kind, path)]:
            given[key] = users if key.endswith("s") else users[0]
    if kind == kinds.VM:
        _complete_vm(store, document, view)
    elif kind == kinds.DISK:
        holders = (_users(store, document, each, "storageProfile.dataDisks") for each in (kinds.VM, kinds.INSTANCE))
        holder = next(chain(*holders), None)
        given["diskState"] = "Attached" if holder else "Unattached"
        view |= {"managedBy": holder["id"]} if holder else {}
    elif kind == kinds.LOAD_BALANCER:
        _list_pool_members(store, given.get("backendAddressPools", []))


def forget_back_references(new: Document) -> None:
    """Removes from a request what Azure adds to its answers.

    Azure takes no notice of these in a PUT, so that an answer may be sent back.
    """
    for key, _, _ in _BACK_REFERENCES.get(new["type"], ()):
        new["properties"].pop(key, None)
    for pool in new["properties"].get("backendAddressPools", ()):
        members = pool["properties"]
        members.pop("backendIPConfigurations", None)
        if not any(dig(entry, "properties.ipAddress") for entry in members.get("loadBalancerBackendAddresses", ())):
            members.pop("loadBalancerBackendAddresses", None)


def _users(store: Store, document: Document, kind: str, path: str) -> Iterator[Document]:
    own = document["id"].lower()
    return (user for user in store.all(kind) if own in map(str.lower, kinds.references(dig(user["properties"], path))))


def _list_pool_members(store: Store, pools: list[Document]) -> None:
    by_id = {pool["id"].lower(): pool["properties"] for pool in pools}
    for nic in store.all(kinds.NIC, kinds.INSTANCE_NIC):
        for configuration in ip_configurations(nic):
            link = {"id": f"{nic['id']}/ipConfigurations/{configuration['name']}"}
            entry = {
                "name": f"{nic['name']}{configuration['name']}",
                "properties": {"networkInterfaceIPConfiguration": link},
            }
            for pool in kinds.references(configuration["properties"].get("loadBalancerBackendAddressPools")):
                for key, member in zip(_POOL_MEMBERS, (link, entry), strict=True):
                    by_id.get(pool.lower(), {}).setdefault(key, []).append(member)


def _complete_vm(store: Store, document: Document, view: Document) -> None:
    given = view["properties"]
    system, storage = given["osProfile"], given["storageProfile"]
    for key, value in {"allowExtensionOperations": True, "requireGuestProvisionSignal": True, "secrets": []}.items():
        system.setdefault(key, value)
    if linux := system.get("linuxConfiguration"):
        linux.setdefault("patchSettings", {"patchMode": "ImageDefault", "assessmentMode": "ImageDefault"})
        linux.setdefault("enableVMAgentPlatformUpdates", False)
    storage.setdefault("diskControllerType", disk_controller(given["hardwareProfile"]["vmSize"]))
    os_disk = storage["osDisk"]
    os_disk |= {"osType": "Windows" if is_windows(given) else "Linux", "diskSizeGB": os_disk_size(given)}
    name = os_disk.setdefault("name", f"{document['name']}_OsDisk_1")
    os_disk.setdefault("managedDisk", {})["id"] = f"{kinds.group_of(document['id'])}/providers/{kinds.DISK}/{name}"
    for disk in storage.setdefault("dataDisks", []):
        disk["toBeDetached"] = False
        if attached := store.find(dig(disk, "managedDisk.id")):
            disk |= {"name": attached["name"], "diskSizeGB": attached["properties"]["diskSizeGB"]}
            disk["managedDisk"]["storageAccountType"] = dig(attached, "sku.name", "Standard_LRS")
    if document[PRIVATE]["power"] == "deallocated":
        for disk in (os_disk, *storage["dataDisks"]):
            disk.pop("diskSizeGB", None)
            disk.get("managedDisk", {}).pop("storageAccountType", None)
