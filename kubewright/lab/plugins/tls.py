"""The tls plugin. It makes real keys and certificates, as terraform-provider-tls would."""

import hashlib
import ipaddress
from datetime import UTC, datetime, timedelta
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .diff import Properties
from .local import LocalResources

_PEM = serialization.Encoding.PEM
_CURVES = {"P224": ec.SECP224R1(), "P256": ec.SECP256R1(), "P384": ec.SECP384R1(), "P521": ec.SECP521R1()}
_SUBJECT = {"organization": NameOID.ORGANIZATION_NAME, "commonName": NameOID.COMMON_NAME}
_EXTENDED_USES = {"server_auth": ExtendedKeyUsageOID.SERVER_AUTH, "client_auth": ExtendedKeyUsageOID.CLIENT_AUTH}
# In the order of x509.KeyUsage's arguments.
_KEY_USES = (
    "digital_signature",
    "content_commitment",
    "key_encipherment",
    "data_encipherment",
    "key_agreement",
    "cert_signing",
    "crl_signing",
    "encipher_only",
    "decipher_only",
)


def private_key(inputs: Properties) -> tuple[str, Properties]:
    key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey
    if inputs["algorithm"] == "RSA":
        key = rsa.generate_private_key(65537, inputs.get("rsaBits", 2048))
    elif inputs["algorithm"] == "ECDSA":
        key = ec.generate_private_key(_CURVES[inputs.get("ecdsaCurve", "P224")])
    else:
        raise ValueError(f"the lab does not model the algorithm {inputs['algorithm']}")
    public = key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    forms = {
        "privateKeyPem": serialization.PrivateFormat.TraditionalOpenSSL,
        "privateKeyPemPkcs8": serialization.PrivateFormat.PKCS8,
    }
    private = {
        name: key.private_bytes(_PEM, form, serialization.NoEncryption()).decode() for name, form in forms.items()
    }
    ssh = ""
    # SSH has no name for P224, so the provider leaves the value empty.
    if key.key_size != ec.SECP224R1.key_size:
        form = (serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
        ssh = key.public_key().public_bytes(*form).decode() + "\n"
    return hashlib.sha1(public).hexdigest(), private | {
        "publicKeyPem": public.decode(),
        "publicKeyOpenssh": ssh,
    }


def cert_request(inputs: Properties) -> tuple[str, Properties]:
    builder = x509.CertificateSigningRequestBuilder().subject_name(_subject(inputs))
    if names := _alternative_names(inputs):
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    pem = builder.sign(_load_key(inputs["privateKeyPem"]), hashes.SHA256()).public_bytes(_PEM)
    return hashlib.sha1(pem).hexdigest(), {"certRequestPem": pem.decode()}


def self_signed_cert(inputs: Properties) -> tuple[str, Properties]:
    key, subject = _load_key(inputs["privateKeyPem"]), _subject(inputs)
    builder = x509.CertificateBuilder().subject_name(subject).issuer_name(subject)
    return _sign(builder, key.public_key(), _alternative_names(inputs), key, inputs)


def locally_signed_cert(inputs: Properties) -> tuple[str, Properties]:
    request = x509.load_pem_x509_csr(inputs["certRequestPem"].encode())
    authority = x509.load_pem_x509_certificate(inputs["caCertPem"].encode())
    builder = x509.CertificateBuilder().subject_name(request.subject).issuer_name(authority.subject)
    for extension in authority.extensions:
        if isinstance(extension.value, x509.SubjectKeyIdentifier):
            identifier = x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(extension.value)
            builder = builder.add_extension(identifier, critical=False)
    names = [name for e in request.extensions if isinstance(e.value, x509.SubjectAlternativeName) for name in e.value]
    return _sign(builder, request.public_key(), names, _load_key(inputs["caPrivateKeyPem"]), inputs)


def _sign(
    builder: x509.CertificateBuilder, public_key: Any, names: list[x509.GeneralName], signer: Any, inputs: Properties
) -> tuple[str, Properties]:
    uses, is_authority = inputs["allowedUses"], inputs.get("isCaCertificate", False)
    if unknown := set(uses) - {*_KEY_USES, *_EXTENDED_USES}:
        raise ValueError(f"the lab does not model the uses {sorted(unknown)}")
    start = datetime.now(UTC)
    end = start + timedelta(hours=inputs["validityPeriodHours"])
    serial = x509.random_serial_number()
    builder = builder.public_key(public_key).serial_number(serial).not_valid_before(start).not_valid_after(end)
    builder = builder.add_extension(x509.BasicConstraints(is_authority, None), critical=True)
    if set(uses) & set(_KEY_USES):
        builder = builder.add_extension(x509.KeyUsage(*(use in uses for use in _KEY_USES)), critical=True)
    if extended := [_EXTENDED_USES[use] for use in uses if use in _EXTENDED_USES]:
        builder = builder.add_extension(x509.ExtendedKeyUsage(extended), critical=False)
    if is_authority:
        builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(public_key), critical=False)
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    return str(serial), {
        "certPem": builder.sign(signer, hashes.SHA256()).public_bytes(_PEM).decode(),
        "validityStartTime": start.isoformat(),
        "validityEndTime": end.isoformat(),
        "readyForRenewal": False,
    }


def _load_key(pem: str) -> Any:
    return serialization.load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)


def _subject(inputs: Properties) -> x509.Name:
    given = inputs.get("subject", {})
    if unknown := given.keys() - _SUBJECT.keys():
        raise ValueError(f"the lab does not model the subject's {sorted(unknown)}")
    return x509.Name([x509.NameAttribute(oid, given[key]) for key, oid in _SUBJECT.items() if key in given])


def _alternative_names(inputs: Properties) -> list[x509.GeneralName]:
    addresses = (x509.IPAddress(ipaddress.ip_address(text)) for text in inputs.get("ipAddresses", []))
    return [*map(x509.DNSName, inputs.get("dnsNames", [])), *addresses]


class Tls(LocalResources):
    def __init__(self) -> None:
        super().__init__(
            {
                "tls:index/privateKey:PrivateKey": private_key,
                "tls:index/certRequest:CertRequest": cert_request,
                "tls:index/selfSignedCert:SelfSignedCert": self_signed_cert,
                "tls:index/locallySignedCert:LocallySignedCert": locally_signed_cert,
            }
        )

    def replacing(self, token: str, changed: set[str], outputs: Properties) -> set[str]:
        replacing = changed - {"earlyRenewalHours"}
        if "validityEndTime" in outputs:
            early = timedelta(hours=outputs.get("earlyRenewalHours", 0))
            if datetime.now(UTC) >= datetime.fromisoformat(outputs["validityEndTime"]) - early:
                replacing.add("readyForRenewal")
        return replacing
