"""Certificates as a user would bring them."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

SERVER = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
CLIENT = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
AUTHORITY = x509.BasicConstraints(True, None)


class Pair:
    def __init__(self, subject, *extensions, signer=None, days=(-1, 400), key=None):
        self.private = key or ec.generate_private_key(ec.SECP256R1())
        self.subject = x509.Name.from_rfc4514_string(subject)
        signer = signer or self
        start, end = (datetime.now(UTC) + timedelta(days=day) for day in days)
        builder = x509.CertificateBuilder(
            signer.subject, self.subject, self.private.public_key(), x509.random_serial_number(), start, end
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        signed = builder.sign(signer.private, hashes.SHA256())
        self.certificate = signed.public_bytes(serialization.Encoding.PEM).decode()
        self.key = self.key_text(serialization.NoEncryption())

    def key_text(self, encryption):
        return self.private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption
        ).decode()

    def fields(self, stem):
        return {
            f"P.certificateProfile.{stem}Certificate": self.certificate,
            f"P.certificateProfile.{stem}PrivateKey": self.key,
        }


def names(*given):
    return x509.SubjectAlternativeName(
        [x509.IPAddress(ip_address(name)) if name[0].isdigit() else x509.DNSName(name) for name in given]
    )
