"""Key Vault's vaults and keys, and the certificates that machines take from a vault."""

import secrets
from urllib.parse import urlsplit

from kubewright.lab import cloud
from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import PRIVATE, Document, dig
from kubewright.lab.azure.errors import not_modelled, refuse_if
from kubewright.lab.azure.handler import Handler
from kubewright.lab.azure.store import Store

# Key Vault's earlier versions are retired on 2027-02-27.
OLDEST_API_VERSION = "2026-02-01"


def check_api_version(kind: str, version: str) -> None:
    """Checks the API version of a call that names its own: a generic resource, or a template."""
    if not kind.startswith(kinds.VAULT):
        raise not_modelled(f"the API versions of {kind}")
    message = f"No registered resource provider found for API version '{version}' and type '{kind}'."
    refuse_if(version < OLDEST_API_VERSION, "NoRegisteredProviderFound", message)


class Vaults(Handler):
    kind = kinds.VAULT
    name_pattern = r"(?=.{3,24}$)[A-Za-z](-?[A-Za-z0-9])+"
    fixed = ("properties.enablePurgeProtection",)
    fixed_code = "BadRequest"

    def admit(self, new: Document, old: Document | None) -> None:
        given = new["properties"]
        taken = any(other["name"] == new["name"] and other is not old for other in self.store.all(self.kind))
        refuse_if(taken, "VaultAlreadyExists", f"The vault name '{new['name']}' is already in use.", 409)
        refuse_if(given["tenantId"] != cloud.TENANT, "BadRequest", "An invalid value was provided for 'tenantId'.")
        refuse_if(given.get("enablePurgeProtection") is False, "BadRequest", "enablePurgeProtection cannot be false.")
        if given.get("enableRbacAuthorization") is False:
            raise not_modelled("a vault with access policies")
        given["vaultUri"] = f"https://{new['name']}.{cloud.VAULT_SUFFIX}/"


class Keys(Handler):
    kind = kinds.VAULT_KEY
    name_pattern = r"[A-Za-z0-9-]{1,127}"
    regional = False

    def admit(self, new: Document, old: Document | None) -> None:
        if old:  # Resource Manager makes a key's first version, and changes nothing afterwards.
            new["properties"] = old["properties"]
            return
        given, vault = new["properties"], self.store.get(kinds.parent_of(new["id"]) or "")
        needs_hsm = given.get("kty", "").endswith("-HSM") and dig(vault, "properties.sku.name").lower() != "premium"
        refuse_if(needs_hsm, "HardwareKeysNotSupported", "Hardware key operations need a Premium vault.")
        given["keyUri"] = f"{vault['properties']['vaultUri']}keys/{new['name']}"
        given["keyUriWithVersion"] = f"{given['keyUri']}/{secrets.token_hex(16)}"
        new[PRIVATE]["material"] = secrets.token_hex(32)


def check_vault_certificates(store: Store, machine: Document) -> None:
    """Checks the certificates that a machine takes from Key Vault.

    That each vault exists, and in the machine's region, is checked as for any reference.
    """
    os_profile = dig(machine, "properties.osProfile") or dig(machine, "properties.virtualMachineProfile.osProfile", {})
    groups = os_profile.get("secrets", [])
    repeated = len({dig(group, "sourceVault.id", "").lower() for group in groups}) < len(groups)
    refuse_if(repeated, "InvalidParameter", "The list of secrets contains repeated instances of a vault.")
    for group in groups:
        vault = store.get(dig(group, "sourceVault.id", ""))
        enabled = dig(vault, "properties.enabledForDeployment")
        refuse_if(not enabled, "KeyVaultAccessForbidden", f"{vault['name']} is not enabled for deployment.")
        for certificate in group.get("vaultCertificates", []):
            url = urlsplit(certificate.get("certificateUrl", ""))
            own = (url.hostname or "").startswith(f"{vault['name'].lower()}.")
            versioned = url.path.startswith("/secrets/") and url.path.count("/") == 3
            refuse_if(not own or not versioned, "InvalidParameter", "The URL is not a versioned secret of the vault.")
            misplaced = ("certificateStore" in certificate) != ("windowsConfiguration" in os_profile)
            refuse_if(misplaced, "InvalidParameter", "certificateStore is required on Windows, and only there.")
