"""The shapes of request bodies, taken from Microsoft's azure-mgmt packages rather than written here."""

import enum
import hashlib
import importlib
import threading
import types
import typing
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from ..folder import cache_folder, read_json, write_json
from . import documents as kinds

# A field is {"type", "readonly", "required", "clientName"}. A type is a name, or a pair such as ["list", type].
Models = dict[str, dict[str, dict[str, Any]]]

BODY_MODELS = {
    kinds.GROUP: "resource.resources:ResourceGroup",
    kinds.ROLE_ASSIGNMENT: "authorization:RoleAssignmentCreateParameters",
    kinds.IDENTITY: "msi:Identity",
    kinds.STORAGE_ACCOUNT: "storage:StorageAccountCreateParameters",
    kinds.CONTAINER: "storage:BlobContainer",
    kinds.VAULT: "keyvault:VaultCreateOrUpdateParameters",
    kinds.VAULT_KEY: "keyvault:KeyCreateParameters",
    # Only the lab itself makes a registry, with no more than any resource has.
    kinds.REGISTRY: "resource.resources:GenericResource",
    kinds.DEPLOYMENT: "resource.resources:GenericResource",
    kinds.ACTION_GROUP: "monitor:ActionGroupResource",
    kinds.METRIC_ALERT: "monitor:MetricAlertResource",
    kinds.VNET: "network:VirtualNetwork",
    kinds.PEERING: "network:VirtualNetworkPeering",
    kinds.FEDERATED_CREDENTIAL: "msi:FederatedIdentityCredential",
    kinds.SUBNET: "network:Subnet",
    kinds.SECURITY_GROUP: "network:NetworkSecurityGroup",
    kinds.SECURITY_RULE: "network:SecurityRule",
    kinds.ROUTE_TABLE: "network:RouteTable",
    kinds.ROUTE: "network:Route",
    kinds.PUBLIC_ADDRESS: "network:PublicIPAddress",
    kinds.NAT_GATEWAY: "network:NatGateway",
    kinds.LOAD_BALANCER: "network:LoadBalancer",
    kinds.NAT_RULE: "network:InboundNatRule",
    kinds.ENCRYPTION_SET: "compute:DiskEncryptionSet",
    kinds.PROXIMITY_GROUP: "compute:ProximityPlacementGroup",
    kinds.IMAGE: "compute:Image",
    kinds.GALLERY: "compute:Gallery",
    kinds.GALLERY_IMAGE: "compute:GalleryImage",
    kinds.GALLERY_VERSION: "compute:GalleryImageVersion",
    kinds.NIC: "network:NetworkInterface",
    kinds.AVAILABILITY_SET: "compute:AvailabilitySet",
    kinds.DISK: "compute:Disk",
    kinds.VM: "compute:VirtualMachine",
    kinds.RUN_COMMAND: "compute:VirtualMachineRunCommand",
    kinds.SCALE_SET: "compute:VirtualMachineScaleSet",
    kinds.INSTANCE: "compute:VirtualMachineScaleSetVM",
}
_SCALARS = {str: "str", int: "int", float: "float", bool: "bool"}
# The packages fill in their own tables on first use, which two threads cannot do at once.
_LOADING = threading.Lock()


def load_models() -> Models:
    """Loads the request models of Azure's SDK.

    Importing the packages takes seconds, so what is needed of them is cached.
    """
    with _LOADING:
        return _cached_models()


@cache
def _cached_models() -> Models:
    packages = sorted({name.partition(":")[0].partition(".")[0] for name in BODY_MODELS.values()})
    recipe = [metadata.version(f"azure-mgmt-{package}") for package in packages] + [Path(__file__).read_text()]
    path = cache_folder() / f"arm-models-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}.json"
    models: Models = read_json(path, {})
    if not models:
        for name in BODY_MODELS.values():
            _add_model(name, models)
        write_json(path, models)
    return models


def _add_model(name: str, models: Models) -> None:
    if name in models:
        return
    package, _, class_name = name.partition(":")
    module = importlib.import_module(f"azure.mgmt.{package}.models")
    model = getattr(module, class_name)
    fields = models[name] = {}
    if hasattr(model, "_attribute_map"):
        _add_flattened_fields(name, model, models)
        return
    model.__new__(model)  # The package fills in the field table on first use.
    hints = typing.get_type_hints(model, localns={"_models": module})
    for attribute, field in model._attr_to_rest_field.items():
        readonly = field._visibility == ["read"]
        fields[field._rest_name] = {
            "type": _type(hints[attribute], package, models),
            "clientName": attribute.replace("_", ""),
            "readonly": readonly,
            "required": not readonly and type(None) not in typing.get_args(hints[attribute]),
        }


def _add_flattened_fields(name: str, model: Any, models: Models) -> None:
    """Nests the fields that a package lists flat. Older packages list keys like properties.principalId."""
    models[name]["properties"] = {"type": ["model", f"{name}.properties"], "readonly": False, "required": False}
    models[f"{name}.properties"] = {}
    for attribute, field in model._attribute_map.items():
        holder, _, key = field["key"].rpartition(".")
        rules = model._validation.get(attribute, {})
        models[f"{name}.{holder}" if holder else name][key] = {
            "type": {"str": "str", "{str}": ["map", "str"]}.get(field["type"], "any"),
            "readonly": rules.get("readonly", False),
            "required": rules.get("required", False),
        }


def _type(hint: Any, package: str, models: Models) -> Any:
    origin, arguments = typing.get_origin(hint), [part for part in typing.get_args(hint) if part is not type(None)]
    if origin in (typing.Union, types.UnionType):
        # An enumeration is written as `str | TheEnum`.
        return _type(arguments[-1], package, models)
    if origin in (list, dict):
        return ["list" if origin is list else "map", _type(arguments[-1], package, models)]
    if isinstance(hint, enum.EnumMeta) and hint.__name__ == "VirtualMachineSizeTypes":
        return "str"  # Microsoft no longer adds to this list.
    if isinstance(hint, enum.EnumMeta):
        return ["enum", [str(member.value) for member in typing.cast(Any, hint)]]
    if isinstance(hint, type) and hint.__module__.startswith("azure.mgmt."):
        _add_model(f"{package}:{hint.__name__}", models)
        return ["model", f"{package}:{hint.__name__}"]
    return _SCALARS.get(hint, "any")
