"""Access tokens. Each is good for one identity and one audience, until the lab stops."""

import base64
import hmac
import json
import secrets

from kubewright.lab import cloud
from kubewright.lab.services.web import Request

VAULT_AUDIENCE = f"https://{cloud.VAULT_SUFFIX}/"
_KEY = secrets.token_bytes()


def issue_token(principal: str, audience: str) -> str:
    claims = base64.urlsafe_b64encode(json.dumps({"oid": principal, "aud": audience.rstrip("/")}).encode()).decode()
    return f"{claims}.{_signature(claims)}"


def caller(request: Request, audience: str) -> str | None:
    """The principal whose token the request bears, if it is a token for this audience."""
    return holder(request.headers.get("Authorization", "").removeprefix("Bearer "), audience)


def holder(text: str, audience: str) -> str | None:
    claims, _, signature = text.partition(".")
    if not hmac.compare_digest(signature.encode(), _signature(claims).encode()):
        return None
    token = json.loads(base64.urlsafe_b64decode(claims))
    return str(token["oid"]) if token["aud"] == audience.rstrip("/") else None


def _signature(claims: str) -> str:
    return hmac.new(_KEY, claims.encode(), "sha256").hexdigest()
