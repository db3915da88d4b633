"""Calls from machines need a token for the right audience, and a role that has had time to spread."""

import uuid

import pytest

from kubewright.lab import cloud
from kubewright.lab.azure.identity import roles
from kubewright.lab.services.blobs import answer_blobs
from kubewright.lab.services.identity.tokens import issue_token
from kubewright.lab.services.metadata import answer_metadata
from tests.lab.azure_fixture import GROUP, NETWORK, SUBNET, VNET, refusal
from tests.support.calls import call, request

IDENTITY = f"{GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/identity"
ACCOUNT = f"{GROUP}/providers/Microsoft.Storage/storageAccounts/account"


@pytest.fixture
def principal(azure, monkeypatch):
    monkeypatch.setattr(roles, "PROPAGATION_SECONDS", 0)
    return azure.put(IDENTITY)["properties"]["principalId"]


def grant(azure, principal, name, scope, kind="ServicePrincipal"):
    (guid,) = (guid for guid, role in roles.ROLES.items() if role.name == name)
    authorization = "providers/Microsoft.Authorization"
    definition = f"/subscriptions/{cloud.SUBSCRIPTION}/{authorization}/roleDefinitions/{guid}"
    assignment = f"{scope}/{authorization}/roleAssignments/{uuid.uuid4()}"
    azure.put(assignment, principalId=principal, principalType=kind, roleDefinitionId=definition)


def test_a_role_holds_in_its_scope_for_its_verbs_once_it_has_spread(azure, principal, monkeypatch):
    assert call(azure.manager, principal, "GET", SUBNET) == "AuthorizationFailed"
    grant(azure, principal, "Reader", VNET)
    assert call(azure.manager, principal, "GET", SUBNET) == 200
    assert call(azure.manager, principal, "DELETE", SUBNET) == "AuthorizationFailed"
    assert call(azure.manager, principal, "GET", f"{VNET}2") == "AuthorizationFailed"
    assert (
        call(azure.manager, principal, "GET", SUBNET, audience=cloud.STORAGE_AUDIENCE) == "InvalidAuthenticationToken"
    )
    monkeypatch.setattr(roles, "PROPAGATION_SECONDS", 600)
    assert call(azure.manager, principal, "GET", SUBNET) == "AuthorizationFailed"


def test_a_write_needs_a_role_on_what_it_links_to(azure, principal):
    nic = azure.nic("nic")["id"]
    grant(azure, principal, "Network Contributor", nic)
    assert call(azure.manager, principal, "PATCH", nic, {"tags": {}}) == "LinkedAuthorizationFailed"
    grant(azure, principal, "Network Contributor", VNET)
    assert call(azure.manager, principal, "PATCH", f"{NETWORK}/networkInterfaces/nic", {"tags": {}}) == 200


def test_an_identity_is_not_a_user(azure, principal):
    assert refusal(grant, azure, principal, "Reader", GROUP, kind="User") == "UnmatchedPrincipalType"


def test_contributor_does_not_reach_blobs_and_a_create_only_write_happens_once(azure, principal):
    azure.put(ACCOUNT, {"kind": "StorageV2", "sku": {"name": "Standard_LRS"}})
    azure.put(f"{ACCOUNT}/blobServices/default/containers/etcd")
    token = issue_token(principal, cloud.STORAGE_AUDIENCE)
    headers = {
        "Authorization": f"Bearer {token}",
        "x-ms-version": "2023-11-03",
        "x-ms-blob-type": "BlockBlob",
        "If-None-Match": "*",
    }

    def blob(method):
        response = answer_blobs(azure.manager.context, request(method, "/etcd/formed", headers, host="account.blob"))
        return response.headers.get("x-ms-error-code", response.status)

    grant(azure, principal, "Contributor", GROUP)
    assert blob("GET") == "AuthorizationPermissionMismatch"
    grant(azure, principal, "Storage Blob Data Contributor", ACCOUNT)
    assert [blob(method) for method in ("GET", "PUT", "PUT", "GET")] == ["BlobNotFound", 201, "BlobAlreadyExists", 200]


def test_a_machine_gets_a_token_only_for_an_identity_that_it_has(azure, principal):
    asking = request("GET", "/metadata/identity/oauth2/token", {"Metadata": "true"}, resource=cloud.STORAGE_AUDIENCE)
    azure.vm()
    assert answer_metadata(azure.store, VNET.lower(), asking).status == 400
    azure.vm(top={"identity": {"type": "UserAssigned", "userAssignedIdentities": {IDENTITY: {}}}})
    assert answer_metadata(azure.store, VNET.lower(), asking).status == 200
