"""Usage: python -m cloud_provider.kms --flag=value... A stand-in for the KMS plugin for Key Vault."""

import base64
import hashlib
import json
import os
import signal
import sys
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .clients import CallError, call, metadata, system_trust
from .kms_service import serve


class Plugin:
    """A stand-in for Azure's KMS plugin.

    Like the real one, it knows a cloud that is not Microsoft's only from a file, and an identity by client ID.
    """

    def __init__(self, flags: Mapping[str, str]) -> None:
        config = json.loads(Path(flags["config-file-path"]).read_text())
        if config["cloud"].upper() != "AZURESTACKCLOUD":
            raise SystemExit(f"There is no cloud environment matching the name {config['cloud']}.")
        environment = json.loads(Path(os.environ["AZURE_ENVIRONMENT_FILEPATH"]).read_text())
        self._identity = {
            "resource": environment["resourceIdentifiers"]["keyVault"],
            "client_id": config["userAssignedIdentityID"],
        }
        vault = f"https://{flags['keyvault-name']}.{environment['keyVaultDNSSuffix']}"
        self._key = f"{vault}/keys/{flags['key-name']}/{flags['key-version']}"
        self._key_id = hashlib.sha256(self._key.encode()).hexdigest()
        self._tls = system_trust()

    def status(self, request: object = None) -> dict[str, str]:
        self._use("decrypt", self._use("encrypt", b"health"))
        return {"version": "v2", "healthz": "ok", "key_id": self._key_id}

    def encrypt(self, request: Any) -> dict[str, object]:
        return {"ciphertext": self._use("encrypt", request.plaintext), "key_id": self._key_id}

    def decrypt(self, request: Any) -> dict[str, object]:
        if request.key_id != self._key_id:
            raise CallError(400, "This was encrypted with another key or version.")
        return {"plaintext": self._use("decrypt", request.ciphertext)}

    def _use(self, operation: str, value: bytes) -> bytes:
        token = metadata("identity/oauth2/token", **self._identity)["access_token"]
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        body = {"alg": "RSA-OAEP-256", "value": base64.urlsafe_b64encode(value).decode()}
        result = call("POST", f"{self._key}/{operation}?api-version=2016-10-01", headers, body, self._tls)
        return base64.urlsafe_b64decode(result["value"])


def main(arguments: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    flags = dict(argument.removeprefix("--").partition("=")[::2] for argument in arguments)
    plugin = Plugin(flags)

    class Health(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            try:
                status, text = 200, plugin.status()["healthz"].encode()
            except (CallError, OSError) as error:
                status, text = 500, str(error).encode()
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(text)

    health = ThreadingHTTPServer(("", int(flags["healthz-port"])), Health)
    threading.Thread(target=health.serve_forever, daemon=True).start()
    socket = Path(flags["listen-addr"].removeprefix("unix://"))
    socket.unlink(missing_ok=True)
    serve(f"unix:{socket}", {"Status": plugin.status, "Encrypt": plugin.encrypt, "Decrypt": plugin.decrypt})


if __name__ == "__main__":
    main(sys.argv[1:])
