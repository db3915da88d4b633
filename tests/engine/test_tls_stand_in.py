"""The tls stand-in against terraform-provider-tls, which pulumi-tls wraps."""

import json
import os
import subprocess

import pytest
from cryptography import x509
from pydantic.alias_generators import to_snake

from kubewright.lab.plugins import tls
from kubewright.lab.supply.cache import built
from kubewright.lab.supply.programs import conda_tool, install_from_conda

pytestmark = pytest.mark.engine

AUTHORITY = {
    "subject": {"commonName": "kubernetes"},
    "isCaCertificate": True,
    "allowedUses": ["cert_signing", "digital_signature", "key_encipherment"],
    "validityPeriodHours": 87600,
}
REQUEST = {
    "subject": {"commonName": "admin", "organization": "kubeadm:cluster-admins"},
    "dnsNames": ["b.example", "a.example"],
    "ipAddresses": ["10.0.0.1", "::1"],
}
LEAF = {
    "allowedUses": ["digital_signature", "key_encipherment", "server_auth", "client_auth"],
    "validityPeriodHours": 5,
}
KEYS = {"ca": {"algorithm": "RSA", "rsaBits": 3072}, "leaf": {"algorithm": "RSA"}, "default": {"algorithm": "ECDSA"}}


def snake(value):
    return {to_snake(key): snake(item) for key, item in value.items()} if isinstance(value, dict) else value


@pytest.fixture(scope="module")
def real(tmp_path_factory, cannot_run):
    if not conda_tool():
        cannot_run("OpenTofu and the provider come from conda-forge, and no conda tool is installed.")
    packages = ["opentofu", "terraform-provider-tls"]
    prefix = built("opentofu", "Fetching OpenTofu", lambda folder: install_from_conda(packages, folder / "env")) / "env"
    (provider,) = (
        path for path in prefix.rglob("terraform-provider-tls*") if path.is_file() and os.access(path, os.X_OK)
    )
    folder = tmp_path_factory.mktemp("tofu")
    plugins = folder / "plugins/registry.opentofu.org/hashicorp/tls/4.0.0/linux_amd64"
    plugins.mkdir(parents=True)
    (plugins / "terraform-provider-tls").symlink_to(provider)
    signed_by = {
        "cert_request_pem": "${tls_cert_request.leaf.cert_request_pem}",
        "ca_private_key_pem": "${tls_private_key.ca.private_key_pem}",
        "ca_cert_pem": "${tls_self_signed_cert.ca.cert_pem}",
    }
    resources = {
        "tls_private_key": snake(KEYS),
        "tls_self_signed_cert": {"ca": snake(AUTHORITY) | {"private_key_pem": signed_by["ca_private_key_pem"]}},
        "tls_cert_request": {"leaf": snake(REQUEST) | {"private_key_pem": "${tls_private_key.leaf.private_key_pem}"}},
        "tls_locally_signed_cert": {"leaf": snake(LEAF) | signed_by},
    }
    (folder / "main.tf.json").write_text(json.dumps({"resource": resources}))
    for words in (["init", "-plugin-dir=plugins"], ["apply", "-auto-approve"]):
        subprocess.run([prefix / "bin/tofu", *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    state = json.loads((folder / "terraform.tfstate").read_text())
    return {(item["type"], item["name"]): item["instances"][0]["attributes"] for item in state["resources"]}


def traits(pem):
    certificate = x509.load_pem_x509_certificate(pem.encode())
    identifiers = (x509.SubjectKeyIdentifier, x509.AuthorityKeyIdentifier)
    return {
        "names": (certificate.subject, certificate.issuer),
        "lifetime": certificate.not_valid_after_utc - certificate.not_valid_before_utc,
        "signature": certificate.signature_algorithm_oid,
        "extensions": {
            extension.oid: (extension.critical, isinstance(extension.value, identifiers) or extension.value)
            for extension in certificate.extensions
        },
    }


def test_certificates_have_the_same_names_uses_and_lifetime(real):
    ca_key, leaf_key = (real["tls_private_key", name]["private_key_pem"] for name in ("ca", "leaf"))
    authority = tls.self_signed_cert(AUTHORITY | {"privateKeyPem": ca_key})[1]["certPem"]
    request = tls.cert_request(REQUEST | {"privateKeyPem": leaf_key})[1]
    leaf = tls.locally_signed_cert(LEAF | request | {"caPrivateKeyPem": ca_key, "caCertPem": authority})[1]["certPem"]
    assert traits(authority) == traits(real["tls_self_signed_cert", "ca"]["cert_pem"])
    assert traits(leaf) == traits(real["tls_locally_signed_cert", "leaf"]["cert_pem"])


@pytest.mark.parametrize("name", KEYS)
def test_keys_have_the_same_form_and_size(real, name):
    ours, theirs = snake(tls.private_key(KEYS[name])[1]), real["tls_private_key", name]
    assert len(ours["public_key_pem"]) == len(theirs["public_key_pem"])
    line, their_line = ours.pop("public_key_openssh"), theirs["public_key_openssh"]
    # The first 32 characters are the algorithm and the exponent.
    assert (line[:32], len(line), line[-1:]) == (their_line[:32], len(their_line), their_line[-1:])
    for form, pem in ours.items():
        assert pem.splitlines()[0] == theirs[form.replace("pkcs_8", "pkcs8")].splitlines()[0]
