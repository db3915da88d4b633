"""A cluster with a service principal, a CA of its own, KMS, a published issuer and a private registry."""

import base64
import json

import pytest

from kubewright.lab.cloud import SERVICES_ADDRESS
from tests.support import identities as on
from tests.support.certificates import AUTHORITY, Pair
from tests.support.cluster import assert_all_usable, etcdctl, pod_spec
from tests.support.issuer import claims_of, verify
from tests.support.lab import eventually

pytestmark = [pytest.mark.booted, pytest.mark.long]

# An intermediate, which no machine can trace to a root.
COMPANY = Pair("CN=company", AUTHORITY)
CA = Pair("CN=cluster", AUTHORITY, signer=COMPANY)
STAGED = on.KMS | {"K.encryptSecretsWith": "GeneratedKey"}
SECRET_FIELD = "P.servicePrincipalProfile.secret"


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    changes = on.PRINCIPAL | on.AAD | on.KMS | on.REGISTRY | on.vault_certificates() | CA.fields("ca")
    changes |= {"M.count": 1, "A.count": 1, "K.publishServiceAccountIssuer": True, "K.podSecurityLevel": "baseline"}
    lab = new_booted_lab(changes)
    try:
        lab.up()
        lab.kubectl("create", "secret", "generic", "sealed", "--from-literal=word=sesame")
        yield lab
    finally:
        lab.destroy()


def client_secret(lab):
    return json.loads(lab.shell(lab.masters()[0], "cat /etc/kubernetes/azure.json"))["aadClientSecret"]


def controllers(lab):
    pods = lab.get("pods", "--namespace", "kube-system", "--selector", "component=cloud-controller-manager")
    return {pod["metadata"]["uid"] for pod in pods["items"]}


def keys_in_use(lab):
    assert base64.b64decode(lab.get("secret", "sealed")["data"]["word"]) == b"sesame"
    stored = etcdctl(lab, lab.masters()[0], "get", "--prefix", "/registry/secrets/")["kvs"]
    return {b":".join(base64.b64decode(item["value"]).split(b":")[2:5]).decode() for item in stored}


def test_the_principal_routes_nodes_whose_certificates_come_from_the_models_ca(lab):
    assert_all_usable(lab)
    assert client_secret(lab) == on.SECRET
    assert lab.shell(lab.agents()[0], "cat /etc/kubernetes/pki/ca.crt") == CA.certificate
    lab.shell(lab.agents()[0], "test -e /etc/kubernetes/azure.json", ok=False)
    assert keys_in_use(lab) == {"kms:v2:keyvault-standard"}


def test_anyone_can_verify_a_service_accounts_token(lab):
    def fetched(url):
        options = f"--noproxy '*' --cacert '{lab.folder}/ca.pem' --resolve {url.split('/')[2]}:443:{SERVICES_ADDRESS}"
        return json.loads(lab.from_internet(f"curl -fsS {options} {url}").stdout)

    token = lab.kubectl("create", "token", "default", "--audience", "api://AzureADTokenExchange").strip()
    issuer = claims_of(token)["iss"]
    discovery = fetched(f"{issuer}/.well-known/openid-configuration")
    assert discovery["issuer"] == issuer == lab.outputs()["serviceAccountIssuer"]
    verify(token, fetched(discovery["jwks_uri"]))


def test_a_kubelet_pulls_from_the_private_registry_and_nothing_else_can(lab):
    image, agent = "private.azurecr.lab.test/team/app:1", lab.agents()[0]
    assert "401" in lab.run("exec", agent, "ctr", "images", "pull", image, ok=False).text
    spec = pod_spec("sleep inf", nodeName=agent)
    spec["containers"][0]["image"] = image
    lab.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "private"}, "spec": spec})
    lab.run("kubectl", "wait", "--for=condition=Ready", "--timeout=40s", "pod/private")


def test_a_new_secret_reaches_the_controller_and_secrets_move_to_another_key(lab):
    before = controllers(lab)
    lab.up({SECRET_FIELD: f" é{on.SECRET}\n"} | STAGED)
    assert client_secret(lab) == f" é{on.SECRET}\n"
    assert keys_in_use(lab) == {"secretbox:v1:key0"}

    def restarted():
        assert (now := controllers(lab)) and not now & before

    eventually(restarted, 30)


def test_a_key_that_a_failed_update_has_used_is_not_taken_away(lab):
    lab.run("fault", "failed-script", "admit")
    lab.up({"K.encryptSecretsWith": None}, ok=False)
    lab.run("fault", "lift")
    since = len(lab.journal())
    assert "Secrets are encrypted with the key that this" in lab.up(dict.fromkeys(on.KMS), ok=False).text
    assert lab.writes(since) == [] and keys_in_use(lab) == {"kms:v2:keyvault-standard"}
    lab.up(on.KMS)


def test_a_wrong_secret_fails_the_update_and_the_right_one_stays(lab):
    kept, settings = client_secret(lab), "apiModel.properties.orchestratorProfile.kubernetesConfig"
    lab.run("pulumi", "config", "set", "--secret", "--path", "apiModel.properties.servicePrincipalProfile.secret", "no")
    lab.run("pulumi", "config", "set", "--path", f"{settings}.bootstrapTimeoutSeconds", "30")
    for flags in ([], ["--refresh"]):
        assert "AADSTS7000215" in lab.rerun(*flags, ok=False).text
    assert client_secret(lab) == kept


def test_kms_and_the_principal_can_be_left(lab):
    lab.up(STAGED)
    lab.up(dict.fromkeys([*STAGED, "K.useManagedIdentity"]))
    assert keys_in_use(lab) == {"secretbox:v1:key0"}
    files = lab.shell(lab.masters()[0], "ls /etc/kubernetes/manifests; cat /etc/kubernetes/azure.json")
    assert "kms" not in files and "aadClientSecret" not in files
    assert_all_usable(lab)


def test_a_renewed_ca_reaches_the_masters_own_kubelet(lab):
    renewed = Pair("CN=cluster", AUTHORITY, signer=COMPANY, key=CA.private, days=(-1, 900))
    lab.up(renewed.fields("ca") | {"P.agentPoolProfiles": []})
    kubeconfig = lab.shell(lab.masters()[0], "cat /etc/kubernetes/kubelet.conf")
    assert base64.b64encode(renewed.certificate.encode()).decode() in kubeconfig
    assert_all_usable(lab)


def test_the_secret_was_never_printed_or_logged(lab):
    logs = lab.shell(lab.masters()[0], "cat /var/log/kubewright/* /var/log/kubeaudit/audit.log; journalctl")
    assert "{%k%}" not in logs + "".join(lab.printed)
