"""Calls to Kubernetes, to the metadata service and to Resource Manager."""

import json
import os
import ssl
import urllib.request
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode

Json = dict[str, Any]

_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


class CallError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def call(
    method: str, url: str, headers: Mapping[str, str], body: Json | str | None, tls: ssl.SSLContext | None
) -> Json:
    text = json.dumps(body) if isinstance(body, dict) else body
    request = urllib.request.Request(url, text.encode() if text else None, dict(headers), method=method)
    try:
        with urllib.request.urlopen(request, timeout=5, context=tls) as response:
            return dict(json.load(response))
    except HTTPError as error:
        raise CallError(error.code, f"{method} {url}: {error.code} {error.read()[:400].decode()}") from None


def system_trust() -> ssl.SSLContext:
    """The system's root certificates. As Go does, this trusts every file in the folder."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for path in filter(Path.is_file, Path(os.environ.get("SSL_CERT_DIR", "/etc/ssl/certs")).iterdir()):
        tls.load_verify_locations(path)
    return tls


def metadata(path: str, **query: str) -> Json:
    url = f"http://169.254.169.254/metadata/{path}?{urlencode({'api-version': '2021-10-01', **query})}"
    return call("GET", url, {"Metadata": "true"}, None, None)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Kubernetes:
    """A client of the API server. Like any pod it uses the Service address, so kube-proxy must work first."""

    def __init__(self) -> None:
        self._url = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
        self._tls = ssl.create_default_context(cafile=_ACCOUNT / "ca.crt")
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Go is not strict either.

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {(_ACCOUNT / 'token').read_text()}", "Content-Type": kind}
        return call(method, self._url + path, headers, body, self._tls)

    def set_network_unavailable(self, node: str, unavailable: bool, reason: str) -> None:
        condition = {"type": "NetworkUnavailable", "status": str(unavailable), "reason": reason}
        self.call("PATCH", f"/api/v1/nodes/{node}/status", {"status": {"conditions": [condition]}})


class Azure:
    """A client of Resource Manager. It knows only what azure.json says."""

    def __init__(self, config: Json) -> None:
        self._config = config
        self._tls = system_trust()
        if not config.get("useManagedIdentityExtension") and not config.get("aadClientSecret"):
            raise SystemExit("azure.json gives no identity that the lab's stand-in can use.")

    def resource(self, group_key: str, path: str) -> str:
        group = self._config.get(group_key) or self._config["resourceGroup"]
        return f"/subscriptions/{self._config['subscriptionId']}/resourceGroups/{group}/providers/{path}"

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        endpoint = self._config["resourceManagerEndpoint"]
        token = self._sign_in(endpoint)["access_token"]
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        return call(method, f"{endpoint}{path}?api-version=2024-05-01", headers, body, self._tls)

    def _sign_in(self, endpoint: str) -> Json:
        """Gets a token. As in the real one, a managed identity goes before a client secret."""
        config = self._config
        if config.get("useManagedIdentityExtension"):
            identity = config["userAssignedIdentityID"]
            selector = "msi_res_id" if "/SUBSCRIPTIONS/" in identity.upper() else "client_id"
            return metadata("identity/oauth2/token", resource=endpoint, **{selector: identity})
        form = {
            "grant_type": "client_credentials",
            "client_id": config["aadClientId"],
            "client_secret": config["aadClientSecret"],
            "scope": f"{endpoint}/.default",
        }
        # The real one asks Resource Manager where to sign in.
        login = endpoint.replace("//management.", "//login.")
        return call("POST", f"{login}/{config['tenantId']}/oauth2/v2.0/token", {}, urlencode(form), self._tls)
