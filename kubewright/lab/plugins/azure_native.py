"""The azure-native plugin, awkward habits included."""

import json
import os
from typing import Any

from .. import cloud
from ..azure import documents
from ..azure.bodies import flatten, nest, writable
from ..azure.documents import parent_of, type_of
from ..azure.errors import AzureError
from ..azure.identity.vaults import check_api_version
from ..control import Client
from .azure_types import DEPLOYMENT, GENERIC, GENERIC_PATH, RESOURCE_TYPES, ResourceType
from .diff import UNKNOWN, Properties, with_drift
from .server import PluginError

# The generic resource's own, under which the provider looks for one before it creates it (crud.go, CanCreate).
_GENERIC_API_VERSION = "2024-03-01"


class AzureNative:
    def __init__(self, lab: Client) -> None:
        self._lab = lab

    def check(self, token: str, inputs: Properties) -> Properties:
        """Checks a resource's inputs.

        Like the real plugin, this does not ask Azure. Unlike it, it makes up no names.
        """
        for name in _resource_type(token).path_inputs:
            if name not in inputs:
                raise PluginError(f"missing required property '{name}'")
        return inputs

    def replacing(self, token: str, changed: set[str], outputs: Properties) -> set[str]:
        resource = _resource_type(token)
        return changed & {*resource.path_inputs, *resource.replacing}

    def preview(self, token: str, inputs: Properties) -> Properties:
        """What Azure would work out stays unknown."""
        if token == GENERIC:
            # An untyped input comes back as the known output (convert/previewOutputs.go).
            return {"name": inputs["resourceName"], "properties": inputs.get("properties", UNKNOWN)}
        if token == DEPLOYMENT:
            return {"name": inputs["deploymentName"], "properties": {"mode": "Incremental", "outputs": UNKNOWN}}
        resource = _resource_type(token)
        echoed = _outputs(nest(resource.kind, _body_inputs(resource, inputs)))
        for configuration in (*echoed.get("ipConfigurations", ()), *echoed.get("frontendIPConfigurations", ())):
            configuration.setdefault("privateIPAddress", UNKNOWN)
        return echoed | {"name": inputs[resource.path_inputs[-1]]}

    def create(self, token: str, inputs: Properties) -> tuple[str, Properties]:
        resource = _resource_type(token)
        resource_id = resource.path.format_map(inputs).replace("//", "/")
        if token == GENERIC and (parent := parent_of(resource_id)) and self._find(parent):
            # Resource Manager answers 404 for a missing resource of its own, and passes a child on to its provider.
            _check_version(resource_id, _GENERIC_API_VERSION)
        if self._find(resource_id):
            raise PluginError(f"cannot create already existing resource '{resource_id}'")
        return resource_id, self._put(resource, resource_id, inputs, {})

    def update(self, token: str, resource_id: str, inputs: Properties, outputs: Properties) -> Properties:
        resource = _resource_type(token)
        live = (self._find(resource_id) or {}).get("properties", {}) if resource.kept else {}
        kept = {key: live[key] for key in resource.kept if key in live and key not in inputs}
        return self._put(resource, resource_id, inputs, kept)

    def read(
        self, token: str, resource_id: str, inputs: Properties, outputs: Properties
    ) -> tuple[Properties, Properties] | None:
        live = self._find(resource_id)
        if live is None:
            return None
        if token in (GENERIC, DEPLOYMENT):
            return inputs, live
        resource, current = _resource_type(token), _outputs(live)
        unset = {"provisioningState", *(key for key in resource.kept if key not in inputs)}
        # Whatever has changed between two answers, and could be an input, goes into the inputs (provider.go, Read).
        before, after = (_outputs(writable(resource.kind, nest(resource.kind, each))) for each in (outputs, current))
        drifted = with_drift(inputs, before, after)
        return {key: value for key, value in drifted.items() if key not in unset}, current

    def delete(self, resource_id: str) -> None:
        try:
            self._lab.call("delete", resource_id)
        except AzureError as error:
            if error.status != 404:
                raise PluginError(str(error)) from None

    def invoke(self, token: str, arguments: Properties) -> Properties:
        if token == "azure-native:authorization:getClientConfig":
            deployer = "1ab00000-0000-4000-8000-000000000003"
            return {
                "subscriptionId": cloud.SUBSCRIPTION,
                "tenantId": cloud.TENANT,
                "clientId": deployer,
                "objectId": deployer,
            }
        if token == "azure-native:authorization:getClientToken":
            # Without its proxy, the program would go on to use the token on the host's network.
            if "https_proxy" not in os.environ:
                raise PluginError("The lab gives tokens only to a program that `kubewright lab` has started.")
            if cloud.VAULT_SUFFIX in arguments.get("endpoint", "") and not os.environ.get("KUBEWRIGHT_LAB_HAS_SECRETS"):
                raise PluginError("The lab's vaults are empty. `kubewright lab secret VAULT NAME` stores a secret.")
            return {"token": f"deployer-for-{arguments.get('endpoint', cloud.RESOURCE_MANAGER_AUDIENCE).rstrip('/')}"}
        resource_id = _resource_type(token.replace(":get", ":")).path.format_map(arguments)
        try:
            return dict(flatten(self._lab.call("get", resource_id, arguments.get("expand") == "instanceView")))
        except AzureError as error:
            raise PluginError(f"request failed {resource_id}: {error}") from None

    def _find(self, resource_id: str) -> Properties | None:
        try:
            return dict(self._lab.call("get", resource_id, False))
        except AzureError as error:
            if error.status == 404:
                return None
            raise PluginError(str(error)) from None

    def _put(self, resource: ResourceType, resource_id: str, inputs: Properties, kept: Properties) -> Properties:
        """Always the whole body, built from the inputs."""
        if resource.path == GENERIC_PATH or resource.kind == documents.DEPLOYMENT:
            return self._put_generic(resource, resource_id, inputs)
        body = _expand_self(nest(resource.kind, _body_inputs(resource, inputs)), resource_id)
        if kept:
            body["properties"] = body.get("properties", {}) | kept
        try:
            return _outputs(self._lab.call("put", resource_id, body))
        except AzureError as error:
            live = self._find(resource_id) if error.accepted else None
            raise PluginError(str(error), (resource_id, _outputs(live)) if live else None) from None

    def _put_generic(self, resource: ResourceType, resource_id: str, inputs: Properties) -> Properties:
        """Writes a generic resource. Its properties stay nested, on the way in and out."""
        body = _body_inputs(resource, inputs)
        if "apiVersion" in body:
            _check_version(resource_id, body.pop("apiVersion"))
        try:
            return dict(self._lab.call("put", resource_id, body))
        except AzureError as error:
            raise PluginError(str(error)) from None


def _check_version(resource_id: str, version: str) -> None:
    try:
        check_api_version(type_of(resource_id), version)
    except AzureError as error:
        raise PluginError(str(error)) from None


def _resource_type(token: str) -> ResourceType:
    if token == GENERIC:
        return ResourceType(GENERIC_PATH)
    if resource := RESOURCE_TYPES.get(token.removeprefix("azure-native:")):
        return resource
    raise PluginError(f"The lab does not know {json.dumps(token)}, so it cannot vouch for it.")


def _body_inputs(resource: ResourceType, inputs: Properties) -> Properties:
    return {key: value for key, value in inputs.items() if key not in resource.path_inputs}


def _outputs(document: Properties) -> Properties:
    return {key: value for key, value in flatten(document).items() if key != "id"}


def _expand_self(value: Any, resource_id: str) -> Any:
    if isinstance(value, list):
        return [_expand_self(item, resource_id) for item in value]
    if not isinstance(value, dict):
        return value
    expanded = {key: _expand_self(item, resource_id) for key, item in value.items()}
    if str(expanded.get("id")).startswith("$self/"):
        expanded["id"] = resource_id + expanded["id"].removeprefix("$self")
    return expanded
