"""Reads a secret from Key Vault as whoever runs Pulumi. Resource Manager never returns a secret's value."""

import json
import ssl
import time
import urllib.request
from functools import cache
from http.client import HTTPException
from urllib.error import HTTPError

import pulumi
from pulumi_azure_native import authorization

from kubewright.plan.identity.types import SecretReader, UnreadableSecret, VaultSecret

_API = "api-version=7.4"
_TRIES = 3
_NO_ACCESS = "Give whoever runs Pulumi the role Key Vault Secrets User on it, and a way through the vault's firewall."
_ADVICE = {401: _NO_ACCESS, 403: _NO_ACCESS, 404: "Check the secret's name and version."}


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
    trust = ssl.create_default_context()
    if secret.root_certificates:
        trust.load_verify_locations(cadata=secret.root_certificates)
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=trust))
    for attempt in range(_TRIES):
        time.sleep(attempt)
        request = urllib.request.Request(f"{secret.address}?{_API}")
        request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with opener.open(request, timeout=20) as response:
                return str(json.load(response)["value"])
        except HTTPError as error:
            cause, fix = f"Key Vault answered HTTP {error.code}.", _ADVICE.get(error.code, "Try again later.")
            if error.code in _ADVICE:
                break
        except (OSError, HTTPException) as error:
            cause, fix = f"The vault cannot be reached: {error}.", "Check its name, and the network's way to it."
        except (KeyError, TypeError, ValueError):
            cause, fix = "The vault's answer holds no secret.", "Check what stands between Pulumi and the vault."
    raise UnreadableSecret(cause, fix)
