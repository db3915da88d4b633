"""certificateProfile: what is taken, what is refused, and that no message shows a key."""

import base64

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption

from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError, Problems
from kubewright.plan.identity.types import UnreadableSecret
from kubewright.plan.update.record import check_change, record_of
from kubewright.review import review
from tests.support.certificates import AUTHORITY, CLIENT, SERVER, Pair, names
from tests.support.identities import VAULT
from tests.support.models import errors, model, plan, warnings

PROFILE = "properties.certificateProfile"
CA, OTHER_CA = Pair("CN=ca", AUTHORITY), Pair("CN=ca", AUTHORITY)
SERVICE = ("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")
FIXED = (*SERVICE, "api.kubewright.internal", "10.0.0.1", "10.240.0.4", "10.240.0.5", "10.240.0.6")
API_NAMES = names(*FIXED, "*.westeurope.cloudapp.azure.com")
BASE = CA.fields("ca") | {"M.firstConsecutiveStaticIP": "10.240.0.4", "location": "westeurope"}
NO_SIGNING = x509.KeyUsage(True, *[False] * 8)


def api(*extensions, **options):
    return Pair("CN=api", *extensions, **{"signer": CA} | options).fields("apiServer")


def given(name, value):
    return {f"P.certificateProfile.{name}": value}


@pytest.mark.parametrize(
    "form",
    [
        lambda pem: pem,
        lambda pem: pem.replace("\n", "\r\n"),
        lambda pem: pem.replace("\n", "\\n"),
        lambda pem: base64.b64encode(pem.encode()).decode(),
        lambda pem: base64.encodebytes(pem.encode()).decode(),
    ],
    ids=["plain", "CRLF", "escaped", "base64", "wrapped base64"],
)
def test_each_form_gives_the_same_ca(form):
    pairs = plan({field: form(pem) for field, pem in CA.fields("ca").items()}).identity.own_pairs
    assert pairs == plan(CA.fields("ca")).identity.own_pairs
    assert pairs["ca"].certificate == CA.certificate
    assert "PRIVATE" not in repr(pairs)


def test_a_full_set_is_taken_without_a_word():
    admin = Pair("CN=me,O=kubeadm:cluster-admins", CLIENT, signer=CA)
    changes = BASE | api(SERVER, API_NAMES) | admin.fields("kubeConfig")
    assert list(plan(changes).identity.own_pairs) == ["ca", "apiserver", "admin"]
    assert not [path for path in warnings(changes) if path.startswith(PROFILE)]


FAULTS = {
    "no key": (given("caPrivateKey", None), "caPrivateKey", "needed with its key"),
    "another key": (given("caPrivateKey", OTHER_CA.key), "caPrivateKey", "not the key of"),
    "cut short": (given("caPrivateKey", CA.key[:120]), "caPrivateKey", "not a private key"),
    "passphrase": (given("caPrivateKey", CA.key_text(BestAvailableEncryption(b"x"))), "caPrivateKey", "passphrase"),
    "key for certificate": (given("caCertificate", CA.key), "caCertificate", "holds a private key"),
    "hidden key": (given("caCertificate", base64.b64encode(CA.key.encode()).decode()), "caCertificate", "private key"),
    "garbage": (given("caCertificate", "é"), "caCertificate", "not a certificate"),
    "chain": (given("caCertificate", CA.certificate * 2), "caCertificate", "2 certificates"),
    "bad path": (given("caCertificate", f"{VAULT}/keys/ca"), "caCertificate", "not the path of a secret"),
    "weak key": (
        Pair("CN=ca", AUTHORITY, key=ec.generate_private_key(ec.SECP224R1())).fields("ca"),
        "caPrivateKey",
        "kind of key",
    ),
    "not a CA": (Pair("CN=ca").fields("ca"), "caCertificate", "may not sign"),
    "no keyCertSign": (Pair("CN=ca", AUTHORITY, NO_SIGNING).fields("ca"), "caCertificate", "may not sign"),
    "servers only": (Pair("CN=ca", AUTHORITY, SERVER).fields("ca"), "caCertificate", "servers and clients"),
    "expired": (Pair("CN=ca", AUTHORITY, days=(-9, -2)).fields("ca"), "caCertificate", "expired on"),
    "too early": (Pair("CN=ca", AUTHORITY, days=(2, 400)).fields("ca"), "caCertificate", "not valid before"),
    "leaf alone": (
        api(API_NAMES) | given("caCertificate", None) | given("caPrivateKey", None),
        "caCertificate",
        "without the CA",
    ),
    "other signer": (api(API_NAMES, signer=OTHER_CA), "apiServerCertificate", "did not sign"),
    "wrong use": (api(CLIENT, API_NAMES), "apiServerCertificate", "lacks serverAuth"),
    "other region": (api(names(*FIXED)), "apiServerCertificate", "not name kubewright-dev.westeurope.cloudapp"),
    "fewer masters": (api(API_NAMES) | {"M.count": 5}, "apiServerCertificate", "not name 10.240.0.7, 10.240.0.8."),
    "private": (api(API_NAMES) | {"K.privateCluster.enabled": True}, "apiServerCertificate", "not name 10.240.0.14."),
    "no user": (Pair("O=system:masters", signer=CA).fields("kubeConfig"), "kubeConfigCertificate", "no common name"),
}


@pytest.mark.parametrize(("changes", "field", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_and_nothing_is_quoted(changes, field, cause):
    found = errors(BASE | changes)
    assert list(found) == [f"{PROFILE}.{field}"]
    (problem,) = found.values()
    assert cause in problem.cause
    assert problem.value is None and CA.key.splitlines()[1][:40] not in str(problem)


def test_the_public_name_is_not_checked_while_the_region_is_unknown():
    assert "apiserver" in plan(BASE | api(names(*FIXED)) | {"location": None}).identity.own_pairs


def test_what_works_but_may_surprise_draws_a_warning():
    soon = Pair("CN=ca", AUTHORITY, days=(-1, 30))
    plain = Pair("CN=me", signer=soon).fields("kubeConfig")
    found = warnings(soon.fields("ca") | plain | given("etcdPeerCertificates", ["x"]) | given("clientPrivateKey", "x"))
    assert "expires on" in found[f"{PROFILE}.caCertificate"].cause
    assert "only the rights that you bind" in found[f"{PROFILE}.kubeConfigCertificate"].cause
    assert "CA of its own" in found[f"{PROFILE}.etcdPeerCertificates"].cause
    assert found[f"{PROFILE}.clientPrivateKey"].value is None


def test_values_in_key_vault_are_read_at_preview_and_checked_like_others():
    changes = given("caCertificate", f"{VAULT}/secrets/crt") | given("caPrivateKey", f"{VAULT}/secrets/key/v2")
    vault = {"https://own.vault.azure.net/secrets/crt": base64.b64encode(CA.certificate.encode()).decode()}

    def read(secret):
        if secret.address not in vault:
            raise UnreadableSecret("It is not there.", "Store it.")
        return vault[secret.address]

    def previewed():
        return review(ModelSource(overlay=model(changes)), "westeurope", read_secret=read).plan.identity.own_pairs

    assert plan(changes).identity.own_pairs == {}
    with pytest.raises(ModelError, match=r"caPrivateKey: It is not there"):
        previewed()
    vault["https://own.vault.azure.net/secrets/key/v2"] = OTHER_CA.key
    with pytest.raises(ModelError, match=r"caPrivateKey: This is not the key"):
        previewed()
    vault["https://own.vault.azure.net/secrets/key/v2"] = CA.key
    assert previewed()["ca"].certificate == CA.certificate


def test_a_running_cluster_takes_a_renewed_ca_and_no_other():
    def refusals(before, after):
        check_change(record_of(before), after, [], problems := Problems())
        return [problem.path[-1] for problem in problems]

    made, own, other = plan(), plan(CA.fields("ca")), plan(OTHER_CA.fields("ca"))
    renewed = plan(Pair("CN=ca", AUTHORITY, key=CA.private, days=(-1, 900)).fields("ca"))
    assert refusals(made, own) == refusals(own, made) == refusals(own, other) == ["caCertificate"]
    assert refusals(own, renewed) == []
    # Agents keep the CA that they joined with, which would expire under them.
    assert renewed.pools[0].set_name != own.pools[0].set_name
