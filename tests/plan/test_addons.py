"""What each add-on and component setting builds, and what is refused."""

import base64
import json

import pytest
from typer.testing import CliRunner

from kubewright.cli.main import app
from kubewright.migration import migrate_file
from kubewright.model.load import ModelSource
from kubewright.model.problems import dotted
from kubewright.render.actions.admit import admit_bundle
from kubewright.render.actions.retire import retire_bundle
from kubewright.render.addons.releases import addon_secrets
from kubewright.render.listing import rendered_files
from kubewright.render.machines.control_plane_patches import control_plane_patches
from kubewright.review import review
from tests.support.addon_models import EVERYTHING, MANIFEST, NETWORKS
from tests.support.models import errors, full, model, plan, pool, reviewed

SHA256 = "a" * 64
OWN = {"name": "app", "chart": {"url": "https://charts.test/app-1.tgz", "sha256": SHA256}}


def sent(cluster, path):
    return json.loads({**admit_bundle(cluster).files, **retire_bundle(cluster).files}[path])


def values(cluster, name):
    return sent(cluster, f"releases/{name}/values.json")


def rule(cluster, name, container):
    rules = sent(cluster, f"releases/{name}/patch.json")["containers"]
    on_linux = [found for found in rules if found["name"] == container and not found.get("windowsOnly")]
    return {key: value for found in on_linux for key, value in found.items()}


def names(cluster):
    return {release.name for release in cluster.addons.releases}


def assert_says(found, expected):
    """Exactly these paths, each with those words."""
    assert sorted(found) == sorted(map(full, expected))
    for path, words in expected.items():
        assert words in str(found[full(path)]), path


@pytest.fixture(scope="module")
def everything():
    return plan(EVERYTHING)


def test_what_is_on_by_default_goes_when_switched_off():
    always = {"cloud-provider-azure", "azuredisk-csi-driver", "azure-storage-classes"}
    assert names(plan()) == always | {"azurefile-csi-driver", "metrics-server"}
    fewer = plan(
        {"K.addons": [{"name": name, "enabled": False} for name in ("Metrics-Server", "azurefile-csi-driver")]}
    )
    assert {
        name.split("/")[1] for name in json.loads(admit_bundle(fewer).files["node.json"])["wantedReleases"]
    } == always
    classes = sent(fewer, "releases/azure-storage-classes/objects.json")["items"]
    assert {item["metadata"]["name"] for item in classes} == {"default", "managed-standard", "managed-premium"}


@pytest.mark.parametrize(
    ("network", "ranges", "routes", "tunnel", "mtu"),
    [
        ("azure-calico", "false", "false", [], None),
        ("kubenet-calico-dual", "true", "true", ["None", "None"], 1500),
        ("calico-dual", "false", "false", ["VXLAN", "VXLAN"], 1330),
    ],
)
def test_calico_and_the_cloud_controller_follow_the_plugin(network, ranges, routes, tunnel, mtu):
    cluster = plan(NETWORKS[network])
    controller = values(cluster, "cloud-provider-azure")["cloudControllerManager"]
    assert (controller["allocateNodeCidrs"], controller["configureCloudRoutes"]) == (ranges, routes)
    calico = values(cluster, "calico")["installation"]["calicoNetwork"]
    assert ([given["encapsulation"] for given in calico["ipPools"]], calico.get("mtu")) == (tunnel, mtu)
    assert [release.stage for release in cluster.addons.releases[:2]] == ["network", "network"]


def test_the_proxy_reaches_every_container_that_calls_azure(everything):
    callers = {
        "cloud-provider-azure": "cloud-controller-manager",
        "azuredisk-csi-driver": "azuredisk",
        "azurefile-csi-driver": "azurefile",
        "blob-csi-driver": "blob",
        "csi-secrets-store": "provider-azure-installer",
        "cluster-autoscaler": "cluster-autoscaler",
    }
    for name, container in callers.items():
        variables = {item["name"]: item["value"] for item in rule(everything, name, container)["env"]}
        assert variables["HTTPS_PROXY"] == "http://proxy.example.test:3128"
        assert "169.254.169.254" in variables["NO_PROXY"]


def test_settings_flags_and_overrides_arrive(everything):
    assert (
        "--concurrent-service-syncs=3" in rule(everything, "cloud-provider-azure", "cloud-controller-manager")["args"]
    )
    assert "--scan-interval=1m" in rule(everything, "cluster-autoscaler", "cluster-autoscaler")["args"]
    assert rule(everything, "azuredisk-csi-driver", "azuredisk")["resources"] == {"requests": {"memory": "2Gi"}}
    assert values(everything, "coredns-autoscaler")["config"]["linear"].items() >= {("min", 3), ("nodesPerReplica", 10)}
    assert values(everything, "gatekeeper")["auditInterval"] == 30
    assert values(everything, "csi-secrets-store")["secrets-store-csi-driver"]["enableSecretRotation"] is True
    assert values(everything, "nvidia-device-plugin")["devicePlugin"]["resources"] == {"limits": {"cpu": "50m"}}


def test_the_autoscaler_gets_its_pools_sets_and_can_picture_an_empty_one(everything):
    general, gpu, *_ = sent(everything, "node.json")["pools"]
    assert values(everything, "cluster-autoscaler")["autoscalingGroups"] == [
        {"name": gpu["set"], "minSize": 0, "maxSize": 3}
    ]
    assert (general["limits"], gpu["limits"]) == (None, {"least": 0, "most": 3})
    assert gpu["tags"]["k8s.io_cluster-autoscaler_node-template_taint_sku"] == "gpu:NoSchedule"
    assert gpu["tags"]["k8s.io_cluster-autoscaler_node-template_label_kubernetes.azure.com_agentpool"] == "gpu"


def test_limits_replace_no_pool_and_count_towards_capacity():
    addons = [{"name": "cluster-autoscaler", "config": {"min-nodes": "1", "max-nodes": "40"}}]
    assert plan({"K.addons": addons}).pools == plan().pools
    small = {"K.clusterSubnet": "10.244.0.0/20"}
    assert plan(small) and full("K.clusterSubnet") in errors(small | {"K.addons": addons})


def test_a_device_plugin_goes_only_to_the_pools_that_have_its_device():
    sizes = {
        "t4": "NC4as_T4_v3",
        "h100": "ND96isr_H100_v5",
        "amd": "NV4as_v4",
        "mi": "ND96isr_MI300X_v5",
        "fpga": "NP10s",
        "sgx": "DC4ds_v3",
        "sev": "DC4as_v5",
    }
    pools = [pool(name, vmSize=f"Standard_{size}") for name, size in sizes.items()]
    result = reviewed({"P.agentPoolProfiles": [*pools, pool("flat", vmSize="Standard_NC6s_v3", distro="flatcar")]})
    confined = {release.name: release.pools for release in result.plan.addons.releases if release.pools}
    assert confined == {"nvidia-device-plugin": ("h100", "t4"), "sgx-device-plugin": ("sgx",)}
    assert '"h100", "t4"' in json.dumps(values(result.plan, "nvidia-device-plugin")["node-feature-discovery"]["worker"])
    assert any("no GPU driver" in warning.cause for warning in result.warnings)


def test_the_users_own_text_travels_only_as_a_secret_and_its_chart_through_the_mirror():
    secret = "password: 'hunter2 $(id)'\n"
    addons = [
        OWN | {"values": secret, "mode": "EnsureExists", "namespace": "apps"},
        {"name": "notes", "data": base64.b64encode(MANIFEST.encode()).decode()},
        {"name": "node-problem-detector", "chart": {"version": "2.0.0", "sha256": SHA256}},
    ]
    components = [{"name": "cluster-init", "data": MANIFEST}]
    cluster = plan(
        {"K.addons": addons, "K.components": components, "P.mirrorProfile.downloadBaseURL": "https://m.test"}
    )
    given = addon_secrets(cluster)
    assert (given["app"]["values"], given["notes"]["manifest"], given["cluster-init"]["manifest"]) == (
        secret,
        MANIFEST,
        MANIFEST,
    )
    assert not [
        text for text in (*rendered_files(cluster).values(), repr(cluster)) if "hunter2" in text or "sleeper" in text
    ]
    first = sent(cluster, "node.json")["releases"][0]
    assert (first["namespace"], first["once"], first["download"]["url"]) == (
        "apps",
        True,
        "https://m.test/charts.test/app-1.tgz",
    )
    assert (
        f"https://m.test/ghcr.io/v2/deliveryhero/helm-charts/node-problem-detector/blobs/sha256:{SHA256}"
        in admit_bundle(cluster).files["node.json"]
    )


def test_components_and_kubeadms_addons_take_overrides():
    components = [{"name": "kube-apiserver", "containers": [{"name": "kube-apiserver", "cpuLimits": "200m"}]}]
    proxy = {"name": "kube-proxy", "config": {"metrics-bind-address": "::1", "featureGates": "{}"}}
    dns = {"name": "coredns", "containers": [{"name": "coredns", "image": "a.test/dns:1", "memoryLimits": "1Gi"}]}
    cluster = plan({"K.components": components, "K.addons": [proxy, dns]})
    (patch,) = control_plane_patches(cluster).values()
    assert json.loads(patch)["spec"]["containers"][0]["resources"] == {
        "limits": {"cpu": "200m"},
        "requests": {"cpu": "200m"},
    }
    assert sent(cluster, "kubeadm/kube-proxy.json")["metricsBindAddress"] == "[::1]:10249"
    assert sent(cluster, "patches/coredns.json")["containers"][0]["image"] == "a.test/dns:1"


def test_each_fault_of_a_list_is_reported_at_its_own_place():
    old = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: a}"
    limits = [{"name": "general", "config": {"min-nodes": "3", "max-nodes": "2"}}, {"name": "absent"}]
    addons = [
        {"name": "tiller"},
        {"name": "metric-server"},
        {"name": "container-monitoring"},
        {"name": "cilium"},
        {"name": "kube-proxy", "enabled": False},
        {"name": "cluster-autoscaler", "pools": limits, "config": {"scan-interval": "10", "scan-intervall": "1m"}},
        {"name": "old", "data": old},
        {"name": "unpinned", "chart": {"url": "oci://r.test/app"}, "values": "a: [secret"},
        {"name": "gatekeeper", "containers": [{"name": "manager", "memoryRequests": "2Gi", "memoryLimits": "1Gi"}]},
        {"name": "azure-cloud-provider", "data": MANIFEST},
        {"name": "Gatekeeper"},
    ]
    components = [{"name": "kube-scheduler", "enabled": False, "data": "eA=="}, {"name": "kube-schedule"}]
    found = errors({"K.addons": addons, "K.components": components, "K.customKubeProxyImage": "a.test/p:v1.33.0"})
    assert_says(
        found,
        {
            "K.addons[1].name": "Did you mean metrics-server?",
            "K.addons[2].name": "Azure Arc",
            "K.addons[3].name": "do not call for cilium",
            "K.addons[4].enabled": "always on",
            'K.addons[5].pools[0].config["min-nodes"]': "max-nodes is 2",
            "K.addons[5].pools[1].name": "no such pool",
            'K.addons[5].config["scan-interval"]': "a duration",
            'K.addons[5].config["scan-intervall"]': "Did you mean scan-interval?",
            "K.addons[6].data": "no longer serves",
            "K.addons[7].chart.sha256": "Nothing else can verify",
            "K.addons[7].values": "not valid YAML",
            "K.addons[8].containers[0].memoryRequests": "memoryLimits is 1Gi",
            "K.addons[9].data": "no manifest can replace it",
            "K.addons[10].name": "listed twice",
            "K.components[0].enabled": "no cluster without it",
            "K.components[0].data": "aks-engine's files",
            "K.components[1].name": "Did you mean kube-scheduler?",
            "K.customKubeProxyImage": "runs Kubernetes 1.34",
        },
    )
    assert "secret" not in str(found[full("K.addons[7].values")])


def test_old_addons_are_translated_with_warnings_and_migrate_renames_them(tmp_path):
    stale = "mcr.microsoft.com/oss/kubernetes/metrics-server:v0.5.2"
    addons = [
        {"name": "smb-flexvolume", "containers": [{"name": "keyvault-flexvolume", "cpuRequests": "50m"}]},
        {"name": "keyvault-flexvolume", "enabled": True},
        {"name": "csi-secrets-store", "enabled": False},
        {"name": "blobfuse-flexvolume", "enabled": False},
        {"name": "aad-pod-identity", "config": {"probePort": "8085"}},
        {"name": "metrics-server", "containers": [{"name": "metrics-server", "image": stale}]},
    ]
    before = reviewed({"K.addons": addons})
    unmatched = {"K.addons[0].containers[0].name": "matches no container"}
    assert_says(
        {dotted(warning.path): warning for warning in before.warnings if "addons" in warning.path},
        unmatched
        | {
            "K.addons[0].name": "Write csi-driver-smb.",
            "K.addons[1].name": "Write csi-secrets-store.",
            "K.addons[4].name": "Write workload-identity.",
            "K.addons[4].config.probePort": "no effect",
            "K.addons[5].containers[0].image": "aks-engine chose",
        },
    )
    assert names(before.plan) - names(plan()) == {"csi-driver-smb", "csi-secrets-store", "workload-identity"}

    file = tmp_path / "model.json"
    file.write_text(json.dumps(model({"K.addons": addons})))
    file.write_text(json.dumps(migrate_file(file, None).model))
    after = review(ModelSource(file), "westeurope")
    assert rendered_files(after.plan) == rendered_files(before.plan)
    assert_says({dotted(warning.path): warning for warning in after.warnings if "addons" in warning.path}, unmatched)
    assert not migrate_file(file, None).changes


def test_migrate_turns_on_the_drivers_only_of_a_cluster_that_had_volumes_without_them(tmp_path):
    def enabled(version):
        changes = {"O.orchestratorVersion": version, "K.addons": [{"name": "azuredisk-csi-driver", "enabled": False}]}
        (tmp_path / "model.json").write_text(json.dumps(model(changes)))
        migrated = migrate_file(tmp_path / "model.json", None).model
        return migrated["properties"]["orchestratorProfile"]["kubernetesConfig"]["addons"][0]["enabled"]

    assert (enabled("1.20.15"), enabled("1.34.3")) == (True, False)


def test_migrate_removes_container_monitoring_and_says_what_replaces_it(tmp_path):
    addon = {"name": "container-monitoring", "config": {"workspaceKey": "hunter2"}}
    (tmp_path / "model.json").write_text(json.dumps(model({"K.addons": [addon]})))
    result = migrate_file(tmp_path / "model.json", None)
    assert (result.model, result.remaining) == (model({"K.addons": []}), [])
    (change,) = map(str, result.changes)
    assert "Removed. Azure retired" in change and "connect it to Arc" in change and "hunter2" not in change


def test_a_manifest_that_is_huge_deep_or_not_objects_is_refused():
    texts = ("a: " + "b" * 100_000, "a: " + "[" * 2000, "just words", "kind: [List]\nitems: []")
    found = errors({"K.addons": [{"name": f"n{index}", "data": text} for index, text in enumerate(texts)]})
    assert found.keys() >= {full(f"K.addons[{index}].data") for index in range(len(texts))}


def test_mirror_list_names_every_address_that_a_machine_is_sent(tmp_path):
    changes = EVERYTHING | {"K.networkPolicy": "calico", "P.mirrorProfile.downloadBaseURL": "https://m.test"}
    (tmp_path / "model.json").write_text(json.dumps(model(changes)))
    listed = json.loads(CliRunner().invoke(app, ["mirror-list", str(tmp_path / "model.json"), "--json"]).stdout)
    documents = [text for path, text in rendered_files(plan(changes)).items() if path.endswith("node.json")]
    fetched = {word for text in documents for word in text.split('"') if word.startswith("https://m.test/")}
    files = [item for item in listed["items"] if item["kind"] != "image"]
    assert {item["mirror"] for item in files} == fetched
    assert all(item["mirror"] == item["source"].replace("https://", "https://m.test/") for item in files)
    images = {item["source"] for item in listed["items"] if item["kind"] == "image"}
    assert images >= {"docker.io/library/busybox", "registry.k8s.io/kube-proxy:v1.34.3", "registry.k8s.io/etcd"}
    assert any(image.startswith("nvcr.io/nvidia/driver:") and image.endswith("-ubuntu24.04") for image in images)
    assert any(item["source"].endswith("kubelet.exe") for item in files)
    assert any(image.endswith("-windows-hp") for image in images)
    assert any("--kubeadm" in gap for gap in listed["gaps"])


def test_pods_are_held_to_baseline_unless_an_addon_gives_its_namespace_another_level():
    app = OWN | {"namespace": "apps", "podSecurityLevel": "privileged"}
    cluster = plan({"K.addons": [app]})
    (release,) = (release for release in sent(cluster, "node.json")["releases"] if release["name"] == "app")
    assert release["namespaceLabels"]["pod-security.kubernetes.io/enforce"] == "privileged"
    assert cluster.identity.pod_security == "baseline"
    assert list(errors({"K.addons": [app | {"namespace": "kube-system"}]})) == [full("K.addons[0].podSecurityLevel")]
