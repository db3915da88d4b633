"""Identities, their roles and their secrets, under Pulumi's mocks."""

import base64
import json
import os
import subprocess

import pulumi
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pulumi.runtime import rpc

from kubewright.model.load import ModelSource
from kubewright.render.identity.encryption import KMS_MANIFEST
from kubewright.render.network.cloud_provider import AZURE_JSON, azure_json
from kubewright.review import review
from tests.components.mocks import declare
from tests.components.test_cluster import public_part
from tests.support import identities as on
from tests.support.certificates import AUTHORITY, CLIENT, Pair
from tests.support.models import ROOT, model

CA = Pair("CN=ca", AUTHORITY)
ADMIN = Pair("CN=me,O=system:masters", CLIENT, signer=CA)
KEY = base64.b64encode(b"k" * 32).decode()


@pytest.fixture(scope="module")
def azure():
    changes = on.PRINCIPAL | on.AAD | on.KMS | on.REGISTRY | on.vault_certificates("a", "b")
    changes |= {"K.publishServiceAccountIssuer": True, "K.etcdEncryptionKey": KEY, "K.keyVaultSku": "Premium"}
    return declare(changes=changes | CA.fields("ca") | ADMIN.fields("kubeConfig"))


def master_files(azure):
    (step,) = (r for r in azure.resources if r.custom and r.name == "cluster-master-converge-1")
    return json.loads(rpc.unwrap_rpc_secret(step.inputs["protectedParameters"])[0]["value"])["files"]


def roles(azure, principal):
    grants = [grant for grant in azure.inputs("RoleAssignment") if grant["principalId"] == principal]
    return {(grant["scope"].rpartition("/")[2], grant["roleDefinitionId"].rpartition("/")[2][:8]) for grant in grants}


def test_secrets_reach_masters_in_the_protected_parameter_and_are_nowhere_else(azure):
    files = master_files(azure)
    config = json.loads(files[AZURE_JSON])
    assert (config["aadClientId"], config["aadClientSecret"]) == (on.CLIENT_ID, on.SECRET)
    assert "useManagedIdentityExtension" not in config
    assert KEY in files["/etc/kubernetes/pki/encryption.json"]
    assert files["/etc/kubernetes/pki/ca.crt"] == CA.certificate
    for resource in azure.resources:
        text = json.dumps(public_part(resource.inputs))
        assert "{%k%}" not in text and KEY not in text and "BEGIN EC PRIVATE KEY" not in text, resource.name


def test_a_ca_of_ones_own_signs_for_the_cluster_but_not_for_etcd(azure):
    signers = {r.name: r.inputs["caCertPem"] for r in azure.resources if r.typ.endswith(":LocallySignedCert")}
    assert {name for name, ca in signers.items() if ca == CA.certificate} == {
        f"cluster-pki-apiserver-{end}" for end in (0, 1, 2, "kubelet-client")
    }
    assert base64.b64encode(ADMIN.certificate.encode()).decode() in azure.kubeconfig


def test_the_principal_has_only_the_cloud_controllers_roles(azure):
    own = roles(azure, on.OBJECT_ID)
    assert {("cluster-nodes", "b24988ac"), ("own", "a959dbd1")} < own
    assert roles(azure, "p") - own == {
        ("cluster-state-etcd", "ba92f5b4"),
        ("cluster-state-issuer", "ba92f5b4"),
        ("kms" + "0" * 20, "12338af0"),
        ("private", "7f951dda"),
    }


def test_agents_get_only_the_pull_identity_and_every_machine_the_certificates(azure):
    (scale_set,) = azure.inputs("VirtualMachineScaleSet")
    (identity,) = scale_set["identity"]["userAssignedIdentities"]
    assert identity.endswith("-nodes/providers/Microsoft.ManagedIdentity/userAssignedIdentities/cluster-pull")
    for machine in (rpc.unwrap_rpc_secret(scale_set["virtualMachineProfile"]), *azure.inputs("VirtualMachine")):
        (group,) = machine["osProfile"]["secrets"]
        assert (group["sourceVault"]["id"], len(group["vaultCertificates"])) == (on.VAULT, 2)


def test_the_vault_avoids_the_retired_api_and_its_plugin_knows_the_key(azure):
    (vault,), (deployment,) = azure.inputs("Resource"), azure.inputs("Deployment")
    (key,) = deployment["properties"]["template"]["resources"]
    assert vault["apiVersion"] == key["apiVersion"] == "2026-02-01"
    assert (vault["properties"]["sku"]["name"], key["properties"]["kty"]) == ("premium", "RSA-HSM")
    files = master_files(azure)
    (container,) = json.loads(files[KMS_MANIFEST])["spec"]["containers"]
    assert {f"--keyvault-name={vault['resourceName']}", "--key-version=1"} < set(container["args"])
    settings = json.loads(files["/etc/kubernetes/kms/azure.json"])
    assert (settings["cloud"], settings["userAssignedIdentityID"]) == ("AzurePublicCloud", "c")


def test_only_the_issuers_account_is_open_to_anyone(azure):
    accounts = {inputs["accountName"][:3]: inputs["allowBlobPublicAccess"] for inputs in azure.inputs("StorageAccount")}
    assert accounts == {"k8s": False, "oid": True}


def test_an_existing_identity_is_given_roles_and_is_not_made():
    azure = declare(
        ["blue", "green"], changes={"K.userAssignedID": on.EXISTING_IDENTITY, "M.count": 1, "P.agentPoolProfiles": None}
    )
    assert azure.inputs("UserAssignedIdentity") == []
    assert azure.inputs("VirtualMachine")[0]["identity"]["userAssignedIdentities"] == [on.EXISTING_IDENTITY]
    grants = azure.inputs("RoleAssignment")
    assert {grant["principalId"] for grant in grants} == {"existing-principal"}
    assert len({grant["roleAssignmentName"] for grant in grants}) == len(grants)
    with pytest.raises(pulumi.RunError, match="userAssignedID: There is no such identity"):
        declare(changes={"K.userAssignedID": f"{on.EXISTING_IDENTITY}-not"})


@settings(max_examples=15)
@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1).filter(str.strip))
@example(on.SECRET)
@example(" 007\n\u2028\x85\U0001f600\0\\u0041 ")
def test_any_secret_goes_from_a_model_file_to_a_masters_disk_byte_for_byte(tmp_path_factory, secret):
    folder = tmp_path_factory.mktemp("secret")
    (folder / "model.json").write_text(json.dumps(model(on.PRINCIPAL | {"P.servicePrincipalProfile.secret": secret})))
    text = azure_json(review(ModelSource(folder / "model.json"), "westeurope").plan, with_secret=True)
    (folder / "secrets.json").write_text(json.dumps({"files": {AZURE_JSON: text}}))
    script = f"source '{ROOT}/scripts/linux/lib/common/files.sh' && install_secret_files"
    subprocess.run(["bash", "-c", script], env=os.environ | {"ROOT": str(folder), "BUNDLE": str(folder)}, check=True)
    installed = folder / AZURE_JSON[1:]
    # The cloud controller reads the file as YAML.
    for read in (json.loads, yaml.safe_load):
        assert read(installed.read_bytes())["aadClientSecret"] == secret
    assert installed.stat().st_mode & 0o777 == 0o600
