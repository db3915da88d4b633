"""The service principal, sign-in, the registry, encryption, and the changes that a running cluster takes."""

import base64
import json

import pytest
import yaml

from kubewright.migration import migrate_file
from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError, Problems, dotted
from kubewright.plan.types import Subscription
from kubewright.plan.update.record import check_change, record_of
from kubewright.render.identity.encryption import KMS_MANIFEST, VaultKey, encryption_config, kms_files
from kubewright.render.identity.kubeconfigs import kubelogin_kubeconfig
from kubewright.render.listing import rendered_files
from kubewright.review import review
from tests.support.identities import (
    AAD,
    CLIENT_APP,
    EXISTING_IDENTITY,
    GUID,
    KMS,
    PRINCIPAL,
    REGISTRY,
    SECRET,
    SERVER_APP,
    VAULT,
    vault_certificates,
)
from tests.support.models import errors, full, model, plan, warnings

SP = "P.servicePrincipalProfile"
REFERENCE = {"vaultID": VAULT, "secretName": "client"}
KEY, OTHER_KEY = ({"K.etcdEncryptionKey": base64.b64encode(bytes([n]) * 32).decode()} for n in (1, 2))
STAGED = {"K.encryptSecretsWith": "GeneratedKey"}
PREMIUM = KMS | {"K.keyVaultSku": "Premium"}
BASELINE = {"K.podSecurityLevel": "baseline"}


def flag(name, value):
    return {"K.apiServerConfig": {name: value}}


@pytest.mark.parametrize(
    ("changes", "path"),
    [
        (PRINCIPAL | {f"{SP}.clientId": None}, f"{SP}.clientId"),
        (PRINCIPAL | {f"{SP}.clientId": SECRET}, f"{SP}.clientId"),
        (PRINCIPAL | {f"{SP}.objectId": "my-app"}, f"{SP}.objectId"),
        (PRINCIPAL | {f"{SP}.secret": None}, f"{SP}.secret"),
        (PRINCIPAL | {f"{SP}.keyvaultSecretRef": REFERENCE}, f"{SP}.secret"),
        ({f"{SP}.keyvaultSecretRef": REFERENCE | {"vaultID": "own"}}, f"{SP}.keyvaultSecretRef.vaultID"),
        ({"K.userAssignedID": VAULT}, "K.userAssignedID"),
        (AAD | {"P.aadProfile.serverAppID": None}, "P.aadProfile.serverAppID"),
        (AAD | {"P.aadProfile.adminGroupID": "admins"}, "P.aadProfile.adminGroupID"),
        (AAD | flag("--oidc-client-id", "x"), 'K.apiServerConfig["--oidc-client-id"]'),
        (
            BASELINE | flag("--disable-admission-plugins", "PodSecurity"),
            'K.apiServerConfig["--disable-admission-plugins"]',
        ),
        (flag("--audit-log-path", "/etc/audit.log"), 'K.apiServerConfig["--audit-log-path"]'),
        (flag("--audit-log-path", "/var/log/../../a.log"), 'K.apiServerConfig["--audit-log-path"]'),
        (
            {"K.publishServiceAccountIssuer": True} | flag("--service-account-issuer", "https://a.test"),
            'K.apiServerConfig["--service-account-issuer"]',
        ),
        ({"K.etcdEncryptionKey": "c2hvcnQ="}, "K.etcdEncryptionKey"),
        ({"K.etcdEncryptionKey": SECRET}, "K.etcdEncryptionKey"),
        ({"K.encryptSecretsWith": "Kms"}, "K.encryptSecretsWith"),
        ({"K.privateAzureRegistryServer": "ghcr.io"}, "K.privateAzureRegistryServer"),
        (REGISTRY | {"K.privateAzureRegistryServer": None}, "K.privateAzureRegistryServer"),
        (REGISTRY | {"K.privateAzureRegistryServer": "other.azurecr.io"}, "K.privateAzureRegistryServer"),
        (REGISTRY | {"K.kubernetesImageBase": "private.azurecr.io/k8s"}, "K.kubernetesImageBase"),
        (
            vault_certificates() | {"L.secrets[0].sourceVault.id": f"{VAULT}2"},
            "L.secrets[0].vaultCertificates[0].certificateUrl",
        ),
    ],
)
def test_what_could_not_work_is_refused_without_showing_a_secret(changes, path):
    found = errors(changes)
    assert list(found) == [full(path)]
    assert "HOME" not in str(found[full(path)]) and "c2hvcnQ" not in str(found[full(path)])


@pytest.mark.parametrize(
    ("changes", "path", "cause"),
    [
        (PRINCIPAL | {f"{SP}.objectId": None}, f"{SP}.objectId", "must already hold"),
        (PRINCIPAL | {f"{SP}.secret": "x\n"}, f"{SP}.secret", "white space"),
        (PRINCIPAL | {"K.useManagedIdentity": None}, SP, "no effect"),
        ({"K.useManagedIdentity": True}, "K.useManagedIdentity", "system-assigned"),
        ({"K.enablePodSecurityPolicy": True}, "K.enablePodSecurityPolicy", "enforces baseline"),
        ({"K.keyVaultSku": "premium"}, "K.keyVaultSku", "no effect"),
        (KEY | KMS, "K.etcdEncryptionKey", "only decrypts"),
        (REGISTRY | {"K.privateAzureRegistryID": None}, "K.privateAzureRegistryServer", "where to grant"),
    ],
)
def test_what_is_not_quite_as_written_draws_a_warning(changes, path, cause):
    assert cause in warnings(changes)[full(path)].cause


def test_migrate_moves_to_successors_and_keeps_a_secret(tmp_path):
    def migrated(changes):
        (tmp_path / "model.json").write_text(json.dumps(model(changes)))
        result = migrate_file(tmp_path / "model.json", None)
        assert result.remaining == []
        return result.model

    assert migrated({"K.useManagedIdentity": False}) == migrated({"K.useManagedIdentity": True}) == migrated({})
    assert migrated({"K.enablePodSecurityPolicy": True}) == migrated(BASELINE)
    assert migrated(PRINCIPAL) == model(PRINCIPAL)


def test_an_existing_identity_must_be_in_the_clusters_subscription():
    source = ModelSource(overlay=model({"K.userAssignedID": EXISTING_IDENTITY}))
    own = Subscription(EXISTING_IDENTITY.split("/")[2], GUID)
    assert review(source, "westeurope", lambda: own).plan.identity_id == EXISTING_IDENTITY
    with pytest.raises(ModelError, match="userAssignedID: This identity is in another subscription"):
        review(source, "westeurope", lambda: Subscription(GUID, GUID))


def test_a_new_secret_or_a_vault_for_it_changes_nothing_public():
    in_vault = PRINCIPAL | {f"{SP}.secret": None, f"{SP}.keyvaultSecretRef": REFERENCE | {"version": "v1"}}
    previewed = review(ModelSource(overlay=model(in_vault)), "westeurope", read_secret=lambda secret: secret.address)
    assert previewed.plan.identity.principal.secret == "https://own.vault.azure.net/secrets/client/v1"
    assert rendered_files(previewed.plan) == rendered_files(plan(PRINCIPAL))
    assert record_of(previewed.plan) == record_of(plan(PRINCIPAL))


@pytest.mark.parametrize(
    ("location", "cloud", "issuers"),
    [
        ("westeurope", "AzurePublicCloud", ["sts.windows.net", "login.microsoftonline.com"]),
        ("usgovvirginia", "AzureUSGovernmentCloud", ["sts.windows.net", "login.microsoftonline.us"]),
        ("chinanorth3", "AzureChinaCloud", ["sts.chinacloudapi.cn", "login.partner.microsoftonline.cn"]),
    ],
)
def test_sign_in_follows_the_cloud(location, cloud, issuers):
    made = plan(AAD | {"location": location, "P.aadProfile.tenantID": GUID.upper()})
    assert made.identity.sign_in.issuers == (f"https://{issuers[0]}/{GUID}/", f"https://{issuers[1]}/{GUID}/v2.0")
    (user,) = yaml.safe_load(kubelogin_kubeconfig(made, "ca", made.identity.sign_in))["users"]
    assert " ".join(user["user"]["exec"]["args"]) == (
        f"get-token --login devicecode --tenant-id {GUID} --server-id {SERVER_APP} --client-id {CLIENT_APP} "
        f"--environment {cloud}"
    )


def test_only_what_agents_get_replaces_them():
    def pool(changes):
        return plan(changes).pools[0].set_name

    assert pool(PRINCIPAL | AAD | KMS | KEY | BASELINE | {"K.publishServiceAccountIssuer": True}) == pool({})
    assert pool(REGISTRY | {"K.privateAzureRegistryID": None}) == pool(REGISTRY) != pool({})
    assert pool(vault_certificates("a", "b")) == pool(vault_certificates("b", "a")) != pool(vault_certificates("a"))


def test_the_kms_plugin_learns_of_a_custom_cloud_a_proxy_and_another_image():
    environment = {
        "resourceManagerEndpoint": "https://management.other.test",
        "keyVaultDNSSuffix": "vault.other.test",
        "resourceIdentifiers": {"keyVault": "https://audience.test"},
    }
    component = {"name": "azure-kms-provider", "containers": [{"name": "azure-kms-provider", "image": "a.test/kms:1"}]}
    changes = {"P.customCloudProfile.environment": environment, "P.proxyProfile.httpsProxy": "http://proxy.test:3128"}
    made = plan(KMS | changes | {"K.components": [component]})
    files = kms_files(made, made.identity.encryption.kms, VaultKey("vault", "key", "1", "client"))
    (container,) = json.loads(files[KMS_MANIFEST])["spec"]["containers"]
    variables = {variable["name"]: variable["value"] for variable in container["env"]}
    told = json.loads(files[variables["AZURE_ENVIRONMENT_FILEPATH"]])
    assert (told["keyVaultDNSSuffix"], told["resourceIdentifiers"]) == (
        "vault.other.test",
        environment["resourceIdentifiers"],
    )
    assert (container["image"], variables["HTTPS_PROXY"]) == ("a.test/kms:1", "http://proxy.test:3128")


def test_the_audit_log_takes_the_models_policy_or_is_off():
    def audit(addon):
        files = rendered_files(plan({"K.addons": [{"name": "audit-policy", **addon}]}))
        flags = json.loads(files["masters/converge-0/kubeadm/cluster.json"])["apiServer"]["extraArgs"]
        paths = [flag["value"] for flag in flags if flag["name"] == "audit-policy-file"]
        return [yaml.safe_load(files[f"masters/converge-0/files{path}"]) for path in paths]

    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Request"}]}
    assert audit({"data": base64.b64encode(yaml.safe_dump(policy).encode()).decode()}) == [policy]
    assert audit({"enabled": False}) == []


def test_the_key_that_encrypts_comes_first_and_the_generated_one_stays():
    def providers(changes):
        config = json.loads(encryption_config(plan(changes).identity.encryption, "generated"))
        return [kind for provider in config["resources"][0]["providers"] for kind in provider]

    short = {"K.etcdEncryptionKey": base64.b64encode(bytes(16)).decode()}
    assert providers(short | KMS) == ["kms", "secretbox", "aescbc"]
    assert providers(short) == ["aescbc", "secretbox"]
    assert providers(KMS | STAGED) == ["secretbox", "kms"]


@pytest.mark.parametrize(
    ("before", "after", "refused"),
    [
        ({}, KMS, "encryptSecretsWith"),
        ({}, KEY, "encryptSecretsWith"),
        ({"M.count": 1}, KMS, None),
        ({}, KMS | STAGED, None),
        (KMS | STAGED, KMS, None),
        (KMS | STAGED, PREMIUM, "encryptSecretsWith"),
        (KMS, {}, "enableEncryptionWithExternalKms"),
        (KMS, PREMIUM, "keyVaultSku"),
        (KMS, KMS | STAGED, None),
        (KMS | STAGED, {}, None),
        (KEY, {}, "etcdEncryptionKey"),
        (KEY | {"M.count": 1}, OTHER_KEY, "etcdEncryptionKey"),
        (KEY | STAGED, OTHER_KEY | STAGED, None),
        (KEY | KMS, KMS, None),
        ({}, PRINCIPAL | AAD | REGISTRY, None),
        ({}, {"K.userAssignedID": EXISTING_IDENTITY}, "userAssignedID"),
    ],
)
def test_a_change_is_taken_only_if_every_master_can_read_every_secret_throughout(before, after, refused):
    check_change(record_of(plan(before)), plan(after), [], problems := Problems())
    assert [dotted(problem.path) for problem in problems] == ([full(f"K.{refused}")] if refused else [])
