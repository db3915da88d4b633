"""Access tokens. Each is good for one identity and one audience, until the lab stops."""

import base64
import hmac
import json
import secrets

from kubewright.lab import cloud
from kubewright.lab.services.web import Request

VAULT_AUDIENCE = f"https://{cloud.VAULT_SUFFIX}/"
_KEY = secrets.token_bytes()


def issue_token(principal: str, audience: str, machine: str | None = None) -> str:
    said = {"oid": principal, "aud": audience.rstrip("/"), "machine": machine}
    claims = base64.urlsafe_b64encode(json.dumps(said).encode()).decode()
    return f"{claims}.{_signature(claims)}"


def machine_of(request: Request) -> str | None:
    """The ID of the machine to which the request's token was given."""
    return _claims(request.headers.get("Authorization", "").removeprefix("Bearer ")).get("machine")


def caller(request: Request, audience: str) -> str | None:
    """The principal whose token the request bears, if it is a token for this audience."""
    return holder(request.headers.get("Authorization", "").removeprefix("Bearer "), audience)


def holder(text: str, audience: str) -> str | None:
    token = _claims(text)
    return token["oid"] if token.get("aud") == audience.rstrip("/") else None


def _claims(text: str) -> dict[str, str]:
    claims, _, signature = text.partition(".")
    is_genuine = hmac.compare_digest(signature.encode(), _signature(claims).encode())
    return dict(json.loads(base64.urlsafe_b64decode(claims))) if is_genuine else {}


def _signature(claims: str) -> str:
    return hmac.new(_KEY, claims.encode(), "sha256").hexdigest()
