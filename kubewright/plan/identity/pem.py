"""Reads certificates and keys as people store them. No message quotes any part of one."""

import base64
import binascii
from functools import cache

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

PrivateKey = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey

_FORMS = "Give it as PEM with its BEGIN and END lines, as PEM in base64, or as `<vault ID>/secrets/<name>`."
_CURVES = ("secp256r1", "secp384r1", "secp521r1")


class UnusablePem(Exception):
    """Its arguments are the cause and the fix."""


def read_certificate(text: str) -> x509.Certificate:
    pem = _as_pem(text)
    if b"PRIVATE KEY" in pem:
        raise UnusablePem("This holds a private key, and a certificate is shown to everyone.", "Keep them apart.")
    try:
        first, *others = x509.load_pem_x509_certificates(pem)
        _ = first.extensions, first.subject, first.public_key()  # These are parsed on first use.
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion, x509.DuplicateExtension):
        raise UnusablePem("This is not a certificate, or it is cut short.", _FORMS) from None
    if others:
        raise UnusablePem(f"This holds {len(others) + 1} certificates.", "Give the one, without its chain.")
    return first


@cache  # Validating an RSA key takes a good part of a second.
def read_key(text: str) -> PrivateKey:
    try:
        key = serialization.load_pem_private_key(_as_pem(text), None)
    except TypeError:
        raise UnusablePem("This key has a passphrase.", "Remove it with `openssl pkey`.") from None
    except (ValueError, UnsupportedAlgorithm):
        raise UnusablePem("This is not a private key, or it is cut short.", _FORMS) from None
    if isinstance(key, rsa.RSAPrivateKey) and key.key_size >= 2048:
        return key
    if isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name in _CURVES:
        return key
    raise UnusablePem("This kind of key is not taken.", "Use RSA of 2048 bits or more, or ECDSA on P-256 to P-521.")


def certificate_pem(certificate: x509.Certificate) -> str:
    return certificate.public_bytes(serialization.Encoding.PEM).decode()


def key_pem(key: PrivateKey) -> str:
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def _as_pem(text: str) -> bytes:
    if "-----BEGIN" in text:
        # Copied out of aks-engine's JSON, it still has the escapes.
        return text.replace("\\r", "").replace("\\n", "\n").encode()
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except (binascii.Error, ValueError):
        return b""
