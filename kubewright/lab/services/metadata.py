"""The instance metadata service. It knows a caller by its address, so a pod that gets out as its node is that node."""

import time

from .. import cloud
from ..azure import documents as kinds
from ..azure.compute.guests import size_of
from ..azure.documents import Document, dig
from ..azure.network.topology import Port, port_at
from ..azure.store import Store
from .identity.tokens import VAULT_AUDIENCE, issue_token
from .web import Request, Response, json_response

_TOKEN_SECONDS = 86_400


def answer_metadata(store: Store, vnet_id: str, request: Request) -> Response:
    port = port_at(store, vnet_id, request.client)
    if port is None:
        return json_response(403, {"error": "Forbidden"})
    if request.headers.get("Metadata", "").lower() != "true" or "api-version" not in request.query:
        return json_response(400, {"error": "Bad request. The Metadata header and api-version are required."})
    if request.path == "/metadata/instance":
        return json_response(200, _instance(port))
    if request.path == "/metadata/instance/compute":
        return json_response(200, _instance(port)["compute"])
    if request.path == "/metadata/identity/oauth2/token":
        return _token(store, port.machine, request)
    return json_response(404, {"error": "Not found"})


def answer_host(request: Request) -> Response:
    """The host endpoint of a VNet that has no wire server."""
    return Response(200, f"The lab's host endpoint, asked by {request.client}.\n".encode())


def _instance(port: Port) -> Document:
    machine, profile = port.machine, port.machine["properties"]["osProfile"]
    compute = {
        "name": machine["name"],
        "resourceId": machine["id"],
        "location": machine["location"],
        "zone": "".join(machine.get("zones", [])),
        "vmId": machine["properties"]["vmId"],
        "vmSize": size_of(machine),
        "subscriptionId": cloud.SUBSCRIPTION,
        "resourceGroupName": machine["id"].split("/")[4],
        "osType": "Linux",
        "azEnvironment": cloud.NAME,
        "platformFaultDomain": "0",
        "vmScaleSetName": _scale_set_of(machine).rpartition("/")[2],
        "osProfile": {
            **{key: profile[key] for key in ("computerName", "adminUsername")},
            "disablePasswordAuthentication": "true",
        },
        "publicKeys": dig(profile, "linuxConfiguration.ssh.publicKeys", []),
    }
    interface: Document = {
        f"ipv{version}": {"ipAddress": [{"privateIpAddress": address} for address in port.of_version(version)]}
        for version in (4, 6)
    }
    interface["ipv4"]["ipAddress"][0]["publicIpAddress"] = port.public_address or ""
    subnet = port.networks[4]
    interface["ipv4"]["subnet"] = [{"address": str(subnet.network_address), "prefix": str(subnet.prefixlen)}]
    interface["macAddress"] = port.mac_address.replace(":", "").upper()
    return {"compute": compute, "network": {"interface": [interface]}}


def _scale_set_of(machine: Document) -> str:
    return str(kinds.parent_of(machine["id"]) or dig(machine, "properties.virtualMachineScaleSet.id", ""))


def _token(store: Store, machine: Document, request: Request) -> Response:
    holder = store.get(kinds.parent_of(machine["id"]) or machine["id"])
    identities = list(filter(None, map(store.find, dig(holder, "identity.userAssignedIdentities", {}))))
    for parameter, path in (("client_id", "properties.clientId"), ("msi_res_id", "id"), ("mi_res_id", "id")):
        if wanted := request.query.get(parameter):
            identities = [identity for identity in identities if dig(identity, path).lower() == wanted.lower()]
    if len(identities) != 1:
        return json_response(400, {"error": "invalid_request", "error_description": "Identity not found"})
    audience = request.query.get("resource", "")
    if f"{audience.rstrip('/')}/" not in (cloud.RESOURCE_MANAGER_AUDIENCE, cloud.STORAGE_AUDIENCE, VAULT_AUDIENCE):
        return json_response(400, {"error": "invalid_resource", "error_description": f"{audience} was not found."})
    token = issue_token(identities[0]["properties"]["principalId"], audience, machine["id"])
    times = {"expires_in": str(_TOKEN_SECONDS), "expires_on": str(int(time.time()) + _TOKEN_SECONDS)}
    return json_response(200, {"access_token": token, **times, "resource": audience, "token_type": "Bearer"})
