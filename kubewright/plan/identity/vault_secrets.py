"""Values that a model leaves in Key Vault."""

import re
from dataclasses import dataclass

from kubewright.model.problems import KeyPath, Problems
from kubewright.model.schema.identity import SECRET_NAME, SECRET_VERSION, VAULT_ID

from ..types import Cloud
from .types import SecretReader, UnreadableSecret, VaultSecret

_SECRET_PATH = re.compile(rf"{VAULT_ID}/secrets/(?P<secret>{SECRET_NAME}(/{SECRET_VERSION})?)/?", re.ASCII)


@dataclass(frozen=True)
class Vaults:
    """Reads the secrets that a model leaves in Key Vault. `read` is None offline."""

    cloud: Cloud
    read: SecretReader | None
    problems: Problems

    def value_of(self, text: str, path: KeyPath) -> str | None:
        """The text itself, unless it is a secret's path in aks-engine's form."""
        return self.secret_at(text, path) if text.lower().startswith("/subscriptions/") else text

    def secret_at(self, secret_path: str, path: KeyPath) -> str | None:
        """The secret's value. It is None offline, or if the reference is refused."""
        match = _SECRET_PATH.fullmatch(secret_path)
        if not match:
            fix = "Write the vault's resource ID, then /secrets/<name>, and /<version> if you pin one."
            self.problems.error(path, "This is not the path of a secret in Key Vault.", fix)
        if not match or not self.read:
            return None
        address = f"https://{match['vault'].lower()}.{self.cloud.vault_suffix}/secrets/{match['secret']}"
        try:
            return self.read(VaultSecret(address, self.cloud.vault_audience, self.cloud.root_certificates))
        except UnreadableSecret as error:
            self.problems.error(path, *error.args)
            return None
