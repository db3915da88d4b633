"""Changes to the example model that switch on one kind of identity each."""

GUID, CLIENT_ID, OBJECT_ID, SERVER_APP, CLIENT_APP, ADMINS = (
    f"{digit * 8}-0000-4000-8000-000000000000" for digit in "abcdef"
)
OWNERS = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/owners/providers"
VAULT = f"{OWNERS}/Microsoft.KeyVault/vaults/own"
REGISTRY_ID = f"{OWNERS}/Microsoft.ContainerRegistry/registries/private"
EXISTING_IDENTITY = f"{OWNERS}/Microsoft.ManagedIdentity/userAssignedIdentities/existing"
SECRET = "a\"b\\c$HOME'd`e`(f)&g %h #i: {{j}}{%k%}"

PRINCIPAL = {
    "K.useManagedIdentity": False,
    "P.servicePrincipalProfile": {"clientId": CLIENT_ID, "secret": SECRET, "objectId": OBJECT_ID},
}
AAD = {"P.aadProfile": {"serverAppID": SERVER_APP, "clientAppID": CLIENT_APP, "adminGroupID": ADMINS}}
KMS = {"K.enableEncryptionWithExternalKms": True}
REGISTRY = {"K.privateAzureRegistryServer": "private.azurecr.io", "K.privateAzureRegistryID": REGISTRY_ID}


def vault_certificates(*names):
    urls = [f"https://own.vault.azure.net/secrets/{name}/1" for name in names or ["web"]]
    return {
        "L.secrets": [{"sourceVault": {"id": VAULT}, "vaultCertificates": [{"certificateUrl": url}]} for url in urls]
    }
