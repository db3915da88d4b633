"""Key Vault's data plane for machines: encrypting and decrypting with a key, given a role."""

import base64
import json
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import PRIVATE
from kubewright.lab.azure.identity.roles import is_allowed
from kubewright.lab.azure.store import Store
from kubewright.lab.services.web import Request, Response, json_response

from .tokens import VAULT_AUDIENCE, caller

_NONCE_BYTES = 12


def answer_vault_keys(store: Store, request: Request) -> Response:
    address, _, operation = f"https://{request.host}{request.path}".rpartition("/")
    principal = caller(request, VAULT_AUDIENCE)
    if principal is None:
        return _error(401, "Unauthorized")
    key = next((key for key in store.all(kinds.VAULT_KEY) if key["properties"]["keyUriWithVersion"] == address), None)
    if key is None or request.method != "POST" or operation not in ("encrypt", "decrypt"):
        return _error(404, "KeyNotFound")
    permitted = operation in key["properties"].get("keyOps", [operation])
    if not permitted or not is_allowed(store, principal, f"{kinds.VAULT_KEY}/{operation}/action", key["id"]):
        return _error(403, "Forbidden")
    # The key never leaves the vault, so no caller can tell that this is not RSA.
    cipher = AESGCM(bytes.fromhex(key[PRIVATE]["material"]))
    value = base64.urlsafe_b64decode(json.loads(request.body)["value"])
    try:
        if operation == "encrypt":
            nonce = secrets.token_bytes(_NONCE_BYTES)
            result = nonce + cipher.encrypt(nonce, value, None)
        else:
            result = cipher.decrypt(value[:_NONCE_BYTES], value[_NONCE_BYTES:], None)
    except (InvalidTag, ValueError):
        return _error(400, "BadParameter")
    return json_response(200, {"kid": address, "value": base64.urlsafe_b64encode(result).decode()})


def _error(status: int, code: str) -> Response:
    return json_response(status, {"error": {"code": code}})
