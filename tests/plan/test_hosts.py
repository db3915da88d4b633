"""Images, operating systems, and the user's own scripts and files."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubewright.migration import migrate_file
from kubewright.model.load import ModelSource
from kubewright.plan.machines.linked_resources import linked_grants
from kubewright.render.actions.join import node_secrets
from kubewright.render.delivery import custom_data
from kubewright.render.listing import rendered_files
from kubewright.review import review
from tests.support.models import errors, errors_of, full, model, plan, warnings

OWN = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/g/providers/Microsoft.Compute"
EXTRAS = "files/etc/systemd/system/kubewright-extras.service"
USED = {"A.preProvisionExtension": {"name": "a"}}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"name": "i", "resourceGroup": "g"}, {"id": f"{OWN}/images/i"}),
        ({"name": "i", "resourceGroup": "g", "gallery": "y"}, {"id": f"{OWN}/galleries/y/images/i"}),
        (
            {
                "name": "i",
                "resourceGroup": "g",
                "gallery": "y",
                "version": "1.2.3",
                "subscriptionID": "1" * 8 + "-0000" * 3 + "-" + "0" * 12,
            },
            {"id": f"{OWN}/galleries/y/images/i/versions/1.2.3".replace("0" * 8, "1" * 8, 1)},
        ),
        (
            {"name": "i", "communityGallery": "c"},
            {"community_gallery_image_id": "/CommunityGalleries/c/Images/i/Versions/latest"},
        ),
        (
            {"publisher": "p", "offer": "o", "sku": "s"},
            {"publisher": "p", "offer": "o", "sku": "s", "version": "latest"},
        ),
    ],
)
def test_an_image_is_a_setting_of_masters_and_of_each_pool(given, expected):
    result = plan({"M.imageReference": given, "A.imageReference": given})
    for machine in (result.masters.machine, result.pools[0].machine):
        assert {key: value for key, value in vars(machine.image).items() if value} == expected
    assert len(linked_grants(result)) == ("id" in expected)


def test_a_purchase_plan_is_sent_only_when_asked_for():
    image = {"publisher": "p", "offer": "o", "sku": "s"}
    plans = [
        plan({"A.imageReference": image | {"purchasePlan": given}}).pools[0].machine.purchase_plan
        for given in (True, False)
    ]
    assert plans == [True, None]


@pytest.mark.parametrize(
    ("changes", "path", "words"),
    [
        ({"A.imageReference": {"name": "i"}}, "A.imageReference.resourceGroup", "needs this"),
        (
            {"A.imageReference": {"name": "i", "resourceGroup": "g", "version": "1.0.0"}},
            "A.imageReference.version",
            "no such",
        ),
        (USED, "A.preProvisionExtension.name", "no such item"),
        (
            USED | {"P.extensionProfiles": [{"name": "a", "version": "v1"}]},
            "P.extensionProfiles[0].script",
            "ARM template",
        ),
        (
            USED | {"P.extensionProfiles": [{"name": "a", "content": "x", "extensionParameters": "'hunter2"}]},
            "P.extensionProfiles[0].extensionParameters",
            "quote",
        ),
        ({"M.customFiles": [{"dest": "/etc/../a", "content": "a"}]}, "M.customFiles[0].dest", "plain absolute path"),
        (
            {"M.distro": "flatcar", "M.customFiles": [{"dest": "/usr/a", "content": "a"}]},
            "M.customFiles[0].dest",
            "read-only",
        ),
        ({"M.customFiles": [{"dest": "/a", "source": "/nowhere"}]}, "M.customFiles[0].source", "cannot be read"),
        ({"M.customFiles": [{"dest": f"/{n}", "content": "a" * 50_000} for n in "ab"]}, "M", "own scripts and files"),
    ],
)
def test_a_bad_image_script_or_file_is_refused(changes, path, words):
    found = errors(changes)
    assert list(found) == [full(path)]
    assert words in found[full(path)].cause and "hunter2" not in str(found[full(path)])


def test_coreos_means_flatcar_which_gets_ignition():
    result = plan({"A.distro": "CoreOS"})
    assert json.loads(custom_data(result, result.pools[0].machine))["ignition"] == {"version": "3.3.0"}
    assert warnings({"A.distro": "CoreOS"})[full("A.distro")].fix == "Write flatcar."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_custom_file_is_read_beside_its_model_and_a_flag_may_name_it(tmp_path, encoding):
    (tmp_path / "ca.pem").write_text(" é\n", encoding=encoding)
    changes = {
        "M.customFiles": [{"source": "ca.pem", "dest": "/etc/a/ca.pem"}],
        "K.apiServerConfig": {"--oidc-ca-file": "/etc/a/ca.pem"},
    }
    (tmp_path / "m.json").write_text(json.dumps(model(changes)))
    result = review(ModelSource(tmp_path / "m.json"), "westeurope").plan
    assert node_secrets(result, result.masters.machine)["ownFiles"] == {"/etc/a/ca.pem": " é\n"}
    api_server = json.loads(rendered_files(result)["masters/converge-0/kubeadm/cluster.json"])["apiServer"]
    assert "/etc/a/ca.pem" in [volume["mountPath"] for volume in api_server["extraVolumes"]]


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc", "Z"], include_characters=" \n"), max_size=9), max_size=3
    )
)
def test_a_scripts_arguments_arrive_as_written_and_only_in_secret(words):
    script = {"name": "a", "content": "secret-script", "extensionParameters": shlex.join(["secret-word", *words])}
    result = plan(USED | {"P.extensionProfiles": [script]})
    assert node_secrets(result, result.pools[0].machine)["hooks"][0]["arguments"] == ("secret-word", *words)
    assert "secret-word" not in "".join(rendered_files(result).values())


def test_a_machine_with_a_script_to_run_first_starts_nothing_by_itself():
    result = plan(USED | {"P.extensionProfiles": [{"name": "a", "content": "true"}]})
    assert "runcmd" not in custom_data(result, result.pools[0].machine)
    assert "runcmd" in custom_data(result, result.masters.machine)


def test_migrate_removes_an_extension_of_aks_engine_that_has_rotted_and_check_refuses_it(tmp_path):
    old = {
        "P.extensionProfiles": [{"name": "hello-world-k8s", "version": "v1"}],
        "M.extensions": [{"name": "hello-world-k8s"}],
    }
    (tmp_path / "m.json").write_text(json.dumps(model(old)))
    assert list(errors_of(ModelSource(tmp_path / "m.json"))) == [full("P.extensionProfiles[0].name")]
    result = migrate_file(tmp_path / "m.json", None)
    assert (len(result.changes), result.remaining, result.model["properties"]["extensionProfiles"]) == (2, [], [])


def join_files(changes):
    files = rendered_files(plan(changes)).items()
    return {path.removeprefix("pools/general/join/"): text for path, text in files if "/join/" in path}


@pytest.mark.parametrize("distro", ["ubuntu-24.04", "debian-13", "azurelinux-3", "flatcar"])
def test_patching_is_started_or_masked_as_the_model_says(distro):
    on, off = (join_files({"A.distro": distro, "L.enableUnattendedUpgrades": wanted}) for wanted in (True, False))
    units = json.loads(on["node.json"])["patchingUnits"]
    assert units and not set(units) & set(json.loads(on["node.json"])["maskedUnits"])
    assert set(units) <= set(json.loads(off["node.json"])["maskedUnits"])
    assert [(unit in on[EXTRAS], unit in off[EXTRAS]) for unit in units] == [(True, False)] * len(units)


@pytest.mark.parametrize("wanted", [True, False])
def test_auditd_and_its_rules_come_only_when_asked_for(wanted):
    files = join_files({"A.auditDEnabled": wanted})
    assert ("auditd.service" in files[EXTRAS], "files/etc/audit/rules.d/kubewright.rules" in files) == (wanted, wanted)


def test_a_binary_of_ones_own_is_fetched_with_its_digest():
    own = {"url": "https://a.test/kubelet", "sha256": "b" * 64}
    downloads = json.loads(join_files({"K.downloads.kubelet": own})["node.json"])["downloads"]
    assert [item for item in downloads if item.items() >= own.items()]


def test_azure_json_has_the_models_back_off_limits_and_tags_and_is_for_masters_only():
    settings = {
        "cloudProviderBackoffRetries": 9,
        "cloudProviderRateLimit": True,
        "cloudProviderRateLimitQPSWrite": 2.5,
        "maximumLoadBalancerRuleCount": 100,
        "excludeMasterFromStandardLB": False,
        "tags": 'team=a "b" \\c',
    }
    files = rendered_files(plan({f"K.{key}": value for key, value in settings.items()}))
    assert json.loads(files["masters/converge-0/azure.json"]).items() >= settings.items()
    assert not [path for path in files if path.startswith("pools/") and path.endswith("azure.json")]


def test_cosmos_gives_way_to_local_etcd_with_a_warning():
    assert "etcd runs on the masters" in warnings({"M.cosmosEtcd": True})[full("M.cosmosEtcd")].cause
    assert plan({"M.cosmosEtcd": True}) == plan()
