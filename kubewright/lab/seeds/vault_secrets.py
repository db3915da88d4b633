"""Secrets in the user's own vaults, which the program reads from outside the seal."""

from contextlib import AbstractContextManager
from email.message import Message
from pathlib import Path
from urllib.parse import SplitResult

from .. import cloud
from ..folder import LabFolder, read_json, write_json


def store_secret(folder: LabFolder, vault: str, name: str, value: str) -> None:
    write_json(_path(folder), read_json(_path(folder), {}) | {f"{vault}/{name}".lower(): value})


def stored_secret(folder: LabFolder, vault: str, name: str) -> str | None:
    """A secret of a vault. The lab keeps one version of each, which answers for any."""
    value: str | None = read_json(_path(folder), {}).get(f"{vault}/{name}".lower())
    return value


def vault_proxy(folder: LabFolder) -> AbstractContextManager[dict[str, str]]:
    """The proxy that leads a program to these vaults."""
    from ..services.deployer import deployer_proxy

    return deployer_proxy(folder)


def has_secrets(folder: LabFolder) -> bool:
    return _path(folder).exists()


def answer_vault(folder: LabFolder, headers: Message, target: SplitResult) -> tuple[int, object]:
    if headers.get("Authorization") != f"Bearer deployer-for-https://{cloud.VAULT_SUFFIX}":
        return 401, {"error": {"code": "Unauthorized"}}
    if "api-version=" not in target.query or not target.path.startswith("/secrets/"):
        return 400, {"error": {"code": "BadParameter"}}
    value = stored_secret(folder, headers.get("Host", "").partition(".")[0], target.path.split("/")[2])
    return (404, {"error": {"code": "SecretNotFound"}}) if value is None else (200, {"value": value})


def _path(folder: LabFolder) -> Path:
    return folder.root / "vault-secrets.json"
