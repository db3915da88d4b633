"""What Azure wants each machine's guest agent to run, and what the agent last reported of it."""

import base64
import json
import threading
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7, pkcs12

from ..azure.documents import Document, dig
from ..azure.hardware import MANAGED_RUN_COMMAND
from ..folder import read_json, write_json


class TenantCertificate:
    """The certificate to which protected settings are encrypted. The wire server hands its key to the guest agent."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            path.write_bytes(_new_pfx())
        self._pfx = path.read_bytes()
        (holder,) = filter(None, [pkcs12.load_pkcs12(self._pfx, None).cert])
        self._certificate = holder.certificate
        self.thumbprint = self._certificate.fingerprint(hashes.SHA1()).hex().upper()

    def protect(self, settings: Mapping[str, object]) -> str:
        return base64.b64encode(_enveloped(json.dumps(settings).encode(), self._certificate)).decode()

    def wrapped_for(self, transport_certificate: str) -> str:
        """A certificate as the guest agent fetches it.

        With its key, encrypted to the agent's own certificate. OpenSSL needs the line breaks.
        """
        recipient = x509.load_der_x509_certificate(base64.b64decode(transport_certificate))
        return base64.encodebytes(_enveloped(self._pfx, recipient)).decode()


class GoalState:
    """One VM's. It is kept in a file, because a handler runs a sequence number once, even after the lab's restart."""

    def __init__(self, path: Path, certificate: TenantCertificate) -> None:
        self._path = path
        self._certificate = certificate
        self._lock = threading.Lock()
        self._state: Document = read_json(path, {"incarnation": 1, "isProvisioned": False, "handlers": {}})
        self._statuses: list[Document] = []

    @property
    def incarnation(self) -> int:
        return int(self._state["incarnation"])

    @property
    def is_provisioned(self) -> bool:
        """Whether the machine has ever reported that it is ready."""
        return bool(self._state["isProvisioned"])

    @property
    def handlers(self) -> Mapping[str, Mapping[str, Document]]:
        """The extensions of a VM's goal state.

        By handler and by extension, its `sequence` and `settings`. A handler's only extension is unnamed.
        """
        return dict(self._state["handlers"])

    def mark_provisioned(self) -> None:
        with self._lock:
            self._save(isProvisioned=True)

    def enable(self, handler: str, name: str, public: Mapping[str, Any], protected: Mapping[str, Any]) -> int:
        """Gives an extension new settings, and returns their sequence number."""
        settings = {
            "publicSettings": public,
            "protectedSettings": self._certificate.protect(protected),
            "protectedSettingsCertThumbprint": self._certificate.thumbprint,
        }
        with self._lock:
            extensions, key = self.handlers.get(handler, {}), extension_key(handler, name)
            sequence: int = extensions[key]["sequence"] + 1 if key in extensions else 0
            changed = {**extensions, key: {"sequence": sequence, "settings": settings}}
            self._save(incarnation=self.incarnation + 1, handlers={**self.handlers, handler: changed})
        return sequence

    def report(self, status: Document) -> None:
        self._statuses = dig(status, "aggregateStatus.handlerAggregateStatus", [])

    def status_of(self, handler: str, name: str, sequence: int) -> Document | None:
        """What the agent last reported of that run."""
        for entry in self._statuses:
            run = entry.get("runtimeSettingsStatus", {})
            reported = (entry["handlerName"], run.get("extensionName", ""), run.get("sequenceNumber"))
            if reported == (handler, extension_key(handler, name), sequence):
                return dict(run["settingsStatus"]["status"])
        return None

    def _save(self, **changes: object) -> None:
        self._state = self._state | changes
        write_json(self._path, self._state)


def extension_key(handler: str, name: str) -> str:
    """The name under which the guest agent knows an extension. Only managed Run Commands are several to a handler."""
    return name if handler == MANAGED_RUN_COMMAND else ""


def _enveloped(content: bytes, recipient: x509.Certificate) -> bytes:
    builder = pkcs7.PKCS7EnvelopeBuilder().set_data(content).add_recipient(recipient)
    return builder.encrypt(serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary])


def _new_pfx() -> bytes:
    key, now = rsa.generate_private_key(65537, 2048), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=kubewright lab extensions")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=825))
    certificate = builder.sign(key, hashes.SHA256())
    return pkcs12.serialize_key_and_certificates(None, key, certificate, None, serialization.NoEncryption())
