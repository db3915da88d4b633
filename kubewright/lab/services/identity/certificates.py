"""The CA of the lab's endpoints. A model must be told to trust it, as in any cloud with a private CA."""

import ssl
from pathlib import Path

from kubewright.lab import cloud
from kubewright.lab.services.registry import REGISTRY_SUFFIX

_HOURS = 24 * 825


def ensure_certificates(folder: Path) -> str:
    """Returns the CA's certificate. Its key is not kept."""
    authority_path = folder / "ca.pem"
    if not authority_path.exists():
        # It brings Pulumi's SDK along, which would double the time of every small command.
        from kubewright.lab.plugins import tls

        authority_key, key = (tls.private_key({"algorithm": "ECDSA", "ecdsaCurve": "P256"})[1] for _ in range(2))
        _, authority = tls.self_signed_cert(
            {
                "privateKeyPem": authority_key["privateKeyPem"],
                "subject": {"commonName": "kubewright lab"},
                "isCaCertificate": True,
                "allowedUses": ["cert_signing"],
                "validityPeriodHours": _HOURS,
            }
        )
        names = [cloud.RESOURCE_MANAGER_HOST, cloud.MIRROR_HOST, cloud.LOGIN_HOST]
        names += [f"*.{suffix}" for suffix in (cloud.BLOB_SUFFIX, cloud.VAULT_SUFFIX, REGISTRY_SUFFIX)]
        _, request = tls.cert_request(key | {"subject": {"commonName": cloud.DOMAIN}, "dnsNames": names})
        _, server = tls.locally_signed_cert(
            {
                **request,
                "caCertPem": authority["certPem"],
                "caPrivateKeyPem": authority_key["privateKeyPem"],
                "allowedUses": ["digital_signature", "server_auth"],
                "validityPeriodHours": _HOURS,
            }
        )
        (folder / "server.pem").write_text(key["privateKeyPem"] + server["certPem"])
        authority_path.write_text(authority["certPem"])
    return authority_path.read_text()


def server_context(folder: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return context
