"""Settings for the clients of Azure's own SDK."""

import atexit
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from azure.core.credentials import AccessToken


@dataclass(frozen=True)
class FixedToken:
    """A credential that holds one token, such as the Pulumi provider's."""

    token: str = field(repr=False)

    def get_token(self, *scopes: str, **options: Any) -> "AccessToken":
        from azure.core.credentials import AccessToken

        return AccessToken(self.token, int(time.time()) + 3600)


@cache
def trusting(root_certificates: str) -> dict[str, Any]:
    """The argument that makes a client trust these certificates too. The SDK takes them only as a file."""
    import certifi

    if not root_certificates:
        return {}
    with NamedTemporaryFile("w", suffix=".pem", delete=False) as bundle:
        bundle.write(f"{Path(certifi.where()).read_text(encoding='utf-8')}\n{root_certificates}\n")
    atexit.register(Path(bundle.name).unlink)
    return {"connection_verify": bundle.name}
