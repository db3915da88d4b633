"""The changes that Kubernetes makes in a cluster's resources, for rehearsing that an update leaves them alone."""

from ..azure import documents as kinds
from ..azure.documents import Document, dig, group_of, public_copy
from ..azure.manager import ResourceManager
from ..azure.network.holdings import ip_configurations
from ..errors import LabError

_NAME = "kubernetes"


def act_as_kubernetes(manager: ResourceManager) -> None:
    """Writes what Kubernetes would for two Services, a volume on each single VM, and one more node in each set."""
    vms = manager.store.all(kinds.VM)
    if not vms:
        raise LabError("The lab has no cluster. Run `kubewright lab up` first.")
    nic = manager.get(vms[0]["properties"]["networkProfile"]["networkInterfaces"][0]["id"])
    subnet = manager.get(ip_configurations(nic)[0]["properties"]["subnet"]["id"])
    _serve(manager, vms[0], subnet)
    rule = {
        "priority": 500,
        "direction": "Inbound",
        "access": "Allow",
        "protocol": "Tcp",
        "sourceAddressPrefix": "Internet",
        "sourcePortRange": "*",
        "destinationAddressPrefix": "*",
        "destinationPortRange": "80",
    }
    group = dig(subnet, "properties.networkSecurityGroup.id") or dig(nic, "properties.networkSecurityGroup.id")
    manager.put(f"{group}/securityRules/{_NAME}", {"properties": rule})
    if table := dig(subnet, "properties.routeTable.id"):
        manager.put(
            f"{table}/routes/{_NAME}", {"properties": {"addressPrefix": "192.0.2.64/26", "nextHopType": "None"}}
        )
    for vm in vms:
        _attach_volume(manager, vm)
    for scale_set in manager.store.all(kinds.SCALE_SET):
        if "sku" in scale_set:
            body = public_copy(scale_set)
            body["sku"]["capacity"] += 1
            manager.put(scale_set["id"], body)


def _serve(manager: ResourceManager, vm: Document, subnet: Document) -> None:
    network = f"{group_of(vm['id'])}/providers/Microsoft.Network"
    standard = {"location": vm["location"], "sku": {"name": "Standard"}}
    address = manager.put(
        f"{network}/publicIPAddresses/{_NAME}", standard | {"properties": {"publicIPAllocationMethod": "Static"}}
    )
    frontends = {
        _NAME: {"publicIPAddress": {"id": address["id"]}},
        f"{_NAME}-internal": {"subnet": {"id": subnet["id"]}},
    }
    for name, frontend in frontends.items():
        own = f"{network}/loadBalancers/{name}"
        rule = {
            "protocol": "Tcp",
            "frontendPort": 80,
            "frontendIPConfiguration": {"id": f"{own}/frontendIPConfigurations/service"},
            "backendAddressPool": {"id": f"{own}/backendAddressPools/{_NAME}"},
        }
        parts = {
            "frontendIPConfigurations": [{"name": "service", "properties": frontend}],
            "backendAddressPools": [{"name": _NAME}],
            "loadBalancingRules": [{"name": "service", "properties": rule}],
        }
        manager.put(own, standard | {"properties": parts})


def _attach_volume(manager: ResourceManager, vm: Document) -> None:
    body = public_copy(vm)
    disks = body["properties"]["storageProfile"].setdefault("dataDisks", [])
    lun = max((disk["lun"] for disk in disks), default=-1) + 1
    empty = {"creationData": {"createOption": "Empty"}, "diskSizeGB": 1}
    volume = manager.put(
        f"{group_of(vm['id'])}/providers/Microsoft.Compute/disks/pvc-{vm['name']}-{lun}",
        {key: vm[key] for key in ("location", "zones") if key in vm} | {"properties": empty},
    )
    disks.append({"lun": lun, "createOption": "Attach", "caching": "ReadOnly", "managedDisk": {"id": volume["id"]}})
    manager.put(vm["id"], body)
