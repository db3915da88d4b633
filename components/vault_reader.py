"""Reads a secret from Key Vault as whoever runs Pulumi. Resource Manager never returns a secret's value."""

from functools import cache
from typing import Any

import pulumi
from pulumi_azure_native import authorization

from kubewright.azure_sdk import FixedToken, trusting
from kubewright.plan.identity.types import SecretReader, UnreadableSecret, VaultSecret

_NO_ACCESS = "Give whoever runs Pulumi the role Key Vault Secrets User on it, and a way through the vault's firewall."
_ADVICE: dict[int | None, str] = {401: _NO_ACCESS, 403: _NO_ACCESS, 404: "Check the secret's name and version."}


def vault_reader(options: pulumi.InvokeOptions) -> SecretReader:
    @cache
    def token(audience: str) -> str:
        try:
            return str(authorization.get_client_token(audience, options).token)
        except Exception as error:  # Pulumi raises no narrower type.
            raise UnreadableSecret("The provider has no token for Key Vault:", str(error)) from None

    @cache
    def read(secret: VaultSecret) -> str:
        return _fetch(secret, token(secret.audience))

    return read


def _fetch(secret: VaultSecret, token: str) -> str:
    # Imported here, so that only a model that names a vault pays for it.
    from azure.core.exceptions import AzureError, HttpResponseError
    from azure.keyvault.secrets import KeyVaultSecretIdentifier, SecretClient

    address = KeyVaultSecretIdentifier(secret.address)
    settings: dict[str, Any] = {"api_version": "7.4", "retry_total": 2, "connection_timeout": 20, "read_timeout": 20}
    try:
        with SecretClient(
            address.vault_url, FixedToken(token), **settings, **trusting(secret.root_certificates)
        ) as client:
            value = client.get_secret(address.name, address.version).value
    except HttpResponseError as error:
        fix = _ADVICE.get(error.status_code, "Try again later.")
        raise UnreadableSecret(f"Key Vault answered HTTP {error.status_code}.", fix) from None
    except (AzureError, ValueError) as error:
        cause = f"The vault cannot be reached: {str(error).splitlines()[0]}"
        raise UnreadableSecret(cause, "Check its name, and the network's way to it.") from None
    if value is None:
        raise UnreadableSecret("The vault's answer holds no secret.", "Check what stands between Pulumi and the vault.")
    return value
