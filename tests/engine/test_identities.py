"""Every kind of identity at once, through the real engine, without machines."""

import base64

import pytest

from tests.support import identities as on
from tests.support.certificates import AUTHORITY, Pair
from tests.support.lab import LabDriver

pytestmark = [pytest.mark.engine, pytest.mark.long]

CA = Pair("CN=ca", AUTHORITY)
KEY = base64.b64encode(b"k" * 32).decode()
IN_VAULT = {
    "P.certificateProfile": {"caCertificate": f"{on.VAULT}/secrets/crt", "caPrivateKey": f"{on.VAULT}/secrets/key"},
    "P.servicePrincipalProfile.secret": None,
    "P.servicePrincipalProfile.keyvaultSecretRef": {"vaultID": on.VAULT, "secretName": "client"},
}
OTHERS = {"K.userAssignedID": on.EXISTING_IDENTITY, "K.publishServiceAccountIssuer": True, "K.etcdEncryptionKey": KEY}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    changes = on.PRINCIPAL | on.AAD | on.KMS | on.REGISTRY | on.vault_certificates() | IN_VAULT | OTHERS
    lab = LabDriver(tmp_path_factory.mktemp("identities"), changes=changes)
    try:
        yield lab
    finally:
        lab.destroy()


def test_a_secret_that_key_vault_lacks_is_refused_before_anything_is_made(lab):
    assert "`kubewright lab secret VAULT NAME`" in lab.up(ok=False).text
    lab.run("secret", "own", "crt", stdin=base64.b64encode(CA.certificate.encode()).decode())
    lab.run("secret", "own", "client", stdin=on.SECRET)
    assert "caPrivateKey: Key Vault answered HTTP 404" in lab.up(ok=False).text
    assert lab.resources("storageAccounts") == []


def test_it_comes_up_and_settles(lab):
    lab.run("secret", "own", "key", stdin=CA.key)
    lab.up()
    lab.assert_settled()
    lab.rerun("--refresh", "--expect-no-changes")
    outputs = lab.outputs()
    assert base64.b64encode(CA.certificate.encode()).decode() in outputs["kubeloginKubeconfig"]
    assert outputs["kmsKeyUrl"] == lab.resources("vaults/keys")[0]["properties"]["keyUriWithVersion"]
    (pull,) = (grant for grant in lab.resources("roleAssignments") if "/registries/" in grant["id"])
    assert pull["properties"]["principalId"] == outputs["registryPullPrincipalId"]


def test_a_new_secret_in_the_vault_passes_through_each_master_and_replaces_nothing(lab):
    since = len(lab.journal())
    lab.run("secret", "own", "client", stdin=f"second {on.SECRET}")
    lab.up()
    steps = ["0/converge", "1/converge", "2/converge", "0/admit-0", "0/retire-0"]
    assert lab.writes(since) == [f"update {step}" for step in steps]


def test_a_new_principal_has_its_roles_before_the_old_one_loses_them(lab):
    since = len(lab.journal())
    lab.up({"P.servicePrincipalProfile.clientId": on.GUID, "P.servicePrincipalProfile.objectId": on.ADMINS})
    kinds = [f"{entry['op']} {entry['type'].rpartition('/')[2]}" for entry in lab.journal(since)]
    assert list(dict.fromkeys(kinds)) == ["create roleAssignments", "update runCommands", "delete roleAssignments"]


def test_kms_is_left_in_two_updates(lab):
    assert "encrypted with the key that this change takes away" in lab.up(dict.fromkeys(on.KMS), ok=False).text
    lab.up(on.KMS | {"K.encryptSecretsWith": "EtcdEncryptionKey"})
    lab.up(dict.fromkeys(on.KMS))
    assert [vault["name"] for vault in lab.resources("/vaults")] == ["own"]


def test_no_secret_was_printed_or_is_in_plain_state(lab):
    state = "".join(path.read_text() for path in (lab.folder / "backend").rglob("*.json"))
    key_lines = [CA.key.splitlines()[1][-24:], "PRIVATE KEY-----\\nM"]
    for text in (state, "".join(lab.printed), lab.run("resources").stdout):
        assert [secret for secret in ("{%k%}", KEY, "deployer-for", *key_lines) if secret in text] == []
