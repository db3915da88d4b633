import base64

from tests.support.identities import AAD, GUID, KMS, PRINCIPAL, REGISTRY, REGISTRY_ID, VAULT, vault_certificates

KEY = base64.b64encode(bytes(32)).decode()
SAMPLES = {
    "privateAzureRegistryServer": "other.azurecr.io",
    "privateAzureRegistryID": REGISTRY_ID,
    "etcdEncryptionKey": KEY,
    "P.servicePrincipalProfile.clientId": GUID,
    "P.servicePrincipalProfile.objectId": GUID,
    **{f"P.aadProfile.{name}": GUID for name in ("serverAppID", "clientAppID", "tenantID", "adminGroupID")},
    "L.secrets[0].sourceVault.id": VAULT.replace("/owners/", "/others/"),
    "L.secrets[0].vaultCertificates[0].certificateUrl": "https://own.vault.azure.net/secrets/other/2",
    "activeDirectoryEndpoint": "https://login.other.test/",
    "keyVaultDNSSuffix": "vault.other.test",
    "keyVault": "https://vault.other.test",
}
_CUSTOM_CLOUD = {"P.customCloudProfile.environment.resourceManagerEndpoint": "https://management.other.test"}
NEEDED = {
    "kubernetesConfig.useManagedIdentity": PRINCIPAL | {"K.useManagedIdentity": None},
    **{f"servicePrincipalProfile.{name}": PRINCIPAL for name in ("clientId", "secret", "objectId")},
    **{f"aadProfile.{name}": AAD for name in ("serverAppID", "clientAppID", "tenantID", "adminGroupID")},
    "privateAzureRegistryID": REGISTRY | {"K.privateAzureRegistryID": None},
    "keyVaultSku": KMS,
    "encryptSecretsWith": KMS | {"K.etcdEncryptionKey": KEY},
    "linuxProfile.secrets[0].sourceVault.id": vault_certificates(),
    "linuxProfile.secrets[0].vaultCertificates[0].certificateUrl": vault_certificates(),
    "activeDirectoryEndpoint": AAD,
    "keyVaultDNSSuffix": KMS | _CUSTOM_CLOUD,
    "resourceIdentifiers.keyVault": KMS | _CUSTOM_CLOUD,
}
# Their parts must agree with each other, or with a vault. tests/plan has tests of both.
GATES = ("certificateProfile", "keyvaultSecretRef")
