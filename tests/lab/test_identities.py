"""The lab's Entra ID, Key Vault, registry and anonymous blobs refuse what Azure's would."""

import json
from email.message import Message
from urllib.parse import urlencode

import pytest

from kubewright.lab import cloud
from kubewright.lab.azure.identity import roles
from kubewright.lab.azure.identity.directory import register_principal
from kubewright.lab.services.blobs import answer_blobs
from kubewright.lab.services.identity.sign_in import answer_sign_in
from kubewright.lab.services.identity.tokens import VAULT_AUDIENCE, holder, issue_token
from kubewright.lab.services.identity.vault_keys import answer_vault_keys
from kubewright.lab.services.registry import REGISTRY_SUFFIX, answer_registry
from kubewright.lab.services.web import Request
from tests.lab.azure_fixture import GROUP, refusal
from tests.support.identities import CLIENT_ID, GUID, OBJECT_ID, SECRET

VAULT = f"{GROUP}/providers/Microsoft.KeyVault/vaults/vault"
ACCOUNT = f"{GROUP}/providers/Microsoft.Storage/storageAccounts/account"
CRYPTO_USER = "/providers/Microsoft.Authorization/roleDefinitions/12338af0-0e69-4776-bea7-57ae8d297424"


def request(url, body=None, token=None):
    headers, (host, _, path) = Message(), url.removeprefix("https://").partition("/")
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return Request("POST" if body else "GET", host, f"/{path}", {}, headers, (body or "").encode(), "")


@pytest.fixture
def key(azure):
    azure.put(VAULT, tenantId=cloud.TENANT, sku={"family": "A", "name": "standard"})
    return azure.manager.put(f"{VAULT}/keys/key", {"properties": {"kty": "RSA"}})


def test_only_the_exact_secret_signs_in(azure):
    def sign_in(**changes):
        form = {"grant_type": "client_credentials", "client_id": CLIENT_ID, "client_secret": SECRET}
        form |= {"scope": f"{cloud.RESOURCE_MANAGER_AUDIENCE}.default", **changes}
        return answer_sign_in(azure.store, request(f"login/{cloud.TENANT}/oauth2/v2.0/token", urlencode(form)))

    register_principal(azure.store, CLIENT_ID, OBJECT_ID, SECRET)
    assert holder(json.loads(sign_in().body)["access_token"], cloud.RESOURCE_MANAGER_AUDIENCE) == OBJECT_ID
    faults = ({"client_secret": f"{SECRET} "}, {"client_id": GUID}, {"scope": cloud.RESOURCE_MANAGER_AUDIENCE})
    assert [sign_in(**fault).status for fault in faults] == [401, 400, 400]
    assert "{%k%}" not in azure.folder.resources.read_text()


def test_a_key_needs_a_token_for_the_vault_a_role_and_its_version(azure, key, monkeypatch):
    def encrypt(audience=VAULT_AUDIENCE, address="keyUriWithVersion"):
        call = request(f"{key['properties'][address]}/encrypt", '{"value": "YQ=="}', issue_token(OBJECT_ID, audience))
        return answer_vault_keys(azure.store, call).status

    monkeypatch.setattr(roles, "PROPAGATION_SECONDS", 0)
    register_principal(azure.store, CLIENT_ID, OBJECT_ID, SECRET)
    assert encrypt() == 403
    grant = f"{VAULT}/providers/Microsoft.Authorization/roleAssignments/{GUID}"
    azure.put(grant, principalId=OBJECT_ID, roleDefinitionId=CRYPTO_USER)
    assert [encrypt(), encrypt(cloud.RESOURCE_MANAGER_AUDIENCE), encrypt(address="keyUri")] == [200, 401, 404]


def test_resource_manager_neither_deletes_a_key_nor_puts_one_in_an_hsm_that_is_not_paid_for(azure, key):
    assert refusal(azure.manager.delete, key["id"]) == "DeleteNotSupported"
    hardware = {"properties": {"kty": "RSA-HSM"}}
    assert refusal(azure.manager.put, f"{VAULT}/keys/other", hardware) == "HardwareKeysNotSupported"


def test_anonymous_reads_need_the_account_and_the_container_to_allow_them(azure):
    def read():
        return answer_blobs(azure.manager.context, request(f"account.{cloud.BLOB_SUFFIX}/open/blob")).status

    container, kind = (
        f"{ACCOUNT}/blobServices/default/containers/open",
        {"kind": "StorageV2", "sku": {"name": "Standard_LRS"}},
    )
    azure.put(ACCOUNT, kind)
    assert refusal(azure.put, container, publicAccess="Blob") == "PublicAccessNotPermitted"
    azure.put(ACCOUNT, kind, allowBlobPublicAccess=True)
    azure.put(container)
    assert read() == 401
    azure.put(container, publicAccess="Blob")
    assert read() == 404


def test_a_pull_needs_an_exchanged_token_and_the_role(azure, monkeypatch):
    def ask(path, token=None, **form):
        return answer_registry(azure.folder, azure.store, request(f"{host}/{path}", urlencode(form), token))

    monkeypatch.setattr(roles, "PROPAGATION_SECONDS", 0)
    host, registry = f"private.{REGISTRY_SUFFIX}", f"{GROUP}/providers/Microsoft.ContainerRegistry/registries/private"
    azure.put(registry)
    register_principal(azure.store, CLIENT_ID, OBJECT_ID, SECRET)
    signed_in = issue_token(OBJECT_ID, cloud.RESOURCE_MANAGER_AUDIENCE)
    exchanged = ask("oauth2/exchange", grant_type="access_token", service=host, access_token=signed_in)
    password = json.loads(exchanged.body)["refresh_token"]
    assert ask("oauth2/token", password=password).status == 401
    acr_pull = "/providers/Microsoft.Authorization/roleDefinitions/7f951dda-4ed3-4680-a7ca-43fe172d538d"
    azure.put(
        f"{registry}/providers/Microsoft.Authorization/roleAssignments/{GUID}",
        principalId=OBJECT_ID,
        roleDefinitionId=acr_pull,
    )
    token = json.loads(ask("oauth2/token", password=password).body)["access_token"]
    # A lab without machines has no images.
    assert [ask("v2/app/manifests/1", given).status for given in (None, signed_in, token)] == [401, 401, 404]
