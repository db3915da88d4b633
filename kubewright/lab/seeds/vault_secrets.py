"""Secrets in the user's own vaults, which the program reads from outside the seal.

It reaches them through a proxy on loopback, as it would from behind a company's, and the proxy leads nowhere else.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from .. import cloud
from ..folder import LabFolder, read_json, write_json
from ..services.identity.certificates import server_context


def store_secret(folder: LabFolder, vault: str, name: str, value: str) -> None:
    write_json(_path(folder), read_json(_path(folder), {}) | {f"{vault}/{name}".lower(): value})


def stored_secret(folder: LabFolder, vault: str, name: str) -> str | None:
    """The lab keeps one version of each, which answers for any."""
    value: str | None = read_json(_path(folder), {}).get(f"{vault}/{name}".lower())
    return value


@contextmanager
def vault_proxy(folder: LabFolder) -> Iterator[dict[str, str]]:
    """Yields the environment that sends a program there. It is empty if the lab holds no secret."""
    if not _path(folder).exists():
        yield {}
        return

    class Vault(_Quiet):
        def do_GET(self) -> None:
            status, body = _answer(folder, self.headers, urlsplit(self.path))
            self.send_response_only(status)
            if status == 401:
                challenge = f'authorization="https://{cloud.LOGIN_HOST}/{cloud.TENANT}", resource="https://{cloud.VAULT_SUFFIX}"'
                self.send_header("WWW-Authenticate", f"Bearer {challenge}")
            self.send_header("Content-Type", "application/json")
            self.send_header("Connection", "close")
            self.send_header("Content-Length", str(len(text := json.dumps(body).encode())))
            self.end_headers()
            self.wfile.write(text)

    class Tunnel(_Quiet):
        def do_CONNECT(self) -> None:
            is_vault = self.path.endswith(f".{cloud.VAULT_SUFFIX}:443")
            self.send_response_only(200 if is_vault else 403)
            self.end_headers()
            if is_vault:
                with suppress(OSError), server_context(folder.root).wrap_socket(self.request, True) as inner:
                    Vault(inner, self.client_address, self.server)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        settings = {"https_proxy": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1,localhost"}
        try:
            yield settings | {name.upper(): value for name, value in settings.items()}
        finally:
            server.shutdown()


class _Quiet(BaseHTTPRequestHandler):
    def log_message(self, *arguments: Any, **options: Any) -> None:
        pass


def _answer(folder: LabFolder, headers: Message, target: SplitResult) -> tuple[int, object]:
    if headers.get("Authorization") != f"Bearer deployer-for-https://{cloud.VAULT_SUFFIX}":
        return 401, {"error": {"code": "Unauthorized"}}
    if "api-version=" not in target.query or not target.path.startswith("/secrets/"):
        return 400, {"error": {"code": "BadParameter"}}
    value = stored_secret(folder, headers.get("Host", "").partition(".")[0], target.path.split("/")[2])
    return (404, {"error": {"code": "SecretNotFound"}}) if value is None else (200, {"value": value})


def _path(folder: LabFolder) -> Path:
    return folder.root / "vault-secrets.json"
