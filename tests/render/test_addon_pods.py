"""What the add-ons' real programs need, in the values and in the pods that our patch leaves."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml

from kubewright.lab.supply.programs import ensure_kubernetes
from kubewright.plan.network.security_rules import security_rules
from kubewright.render.listing import rendered_files
from tests.support.models import ROOT, plan, pool, warnings

# For its download of kubectl.
pytestmark = pytest.mark.engine

WINDOWS = {
    "P.agentPoolProfiles": [pool("general"), pool("win", osType="Windows")],
    "P.windowsProfile": {"adminUsername": "azureuser", "adminPassword": "Correct-horse-9"},
}
HUB = {"location": "local", "P.customCloudProfile": {"portalURL": "https://portal.local.example.com/"}}
AUTOSCALED = {"K.addons": [{"name": "cluster-autoscaler", "enabled": True}]}


def release_file(changes, release, name):
    (text,) = (text for path, text in rendered_files(plan(changes)).items() if path.endswith(f"/{release}/{name}"))
    return json.loads(text)


def post_render(patch, pod, kind="DaemonSet"):
    """The pod of a workload, after the post-renderer that masters run, with the real kubectl."""
    workload = {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "any"}, "spec": {"template": {"spec": pod}}}
    environment = os.environ | {"PATH": f"{ensure_kubernetes('1.34.3')}:{os.environ['PATH']}", "KUBECONFIG": os.devnull}
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "patch.json").write_text(json.dumps(patch))
        command = ["bash", ROOT / "scripts/linux/helm/patch/patch.sh", file]
        text = subprocess.check_output(command, input=json.dumps(workload), text=True, env=environment)
    return yaml.safe_load(text)["spec"]["template"]["spec"]


def two_containers(system="linux"):
    resources = {"requests": {"cpu": "10m"}, "limits": {"memory": "500Mi"}}
    variable = {"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
    named = {"name": "c", "image": "a.test/c", "args": ["--v=2", "--keep"], "resources": resources, "env": [variable]}
    return {
        "nodeSelector": {"kubernetes.io/os": system},
        "containers": [{"name": "other", "image": "a.test/other"}, named],
    }


def test_a_patch_changes_only_the_container_that_it_names_and_lifts_a_limit_to_its_request():
    rule = {
        "name": "c",
        "args": ["--v=4"],
        "resources": {"requests": {"memory": "1Gi"}},
        "env": [{"name": "A", "value": "no"}],
    }
    patch = {"imagePrefixes": {"a.test/": "b.test/x/"}, "containers": [rule, {"name": "absent", "image": "x"}]}
    other, named = post_render(patch, two_containers())["containers"]
    assert other == {"image": "b.test/x/other", "name": "other"}
    assert (named["args"], named["env"]) == (["--keep", "--v=4"], [{"name": "A", "value": "no"}])
    assert named["resources"] == {"limits": {"memory": "1Gi"}, "requests": {"cpu": "10m", "memory": "1Gi"}}


def test_a_windows_pod_gets_neither_a_linux_image_nor_a_linux_path():
    patch = {"containers": [{"name": "c", "image": "mine", "hostPaths": ["/etc/x.pem"]}]}
    linux, windows = (post_render(patch, two_containers(system)) for system in ("linux", "windows"))
    assert (linux["containers"][1]["image"], linux["volumes"][0]["hostPath"]) == ("mine", {"path": "/etc/x.pem"})
    assert (windows["containers"][1]["image"], windows.get("volumes")) == ("a.test/c", None)


def patched(changes, release, container, *, kind="DaemonSet", system="linux", arguments=()):
    """A container of that chart, after the post-renderer that masters run."""
    pod = {
        "nodeSelector": {"kubernetes.io/os": system},
        "containers": [{"name": container, "image": "the/charts:own", "args": list(arguments)}],
    }
    result = post_render(release_file(changes, release, "patch.json"), pod, kind)
    found = result["containers"][0]
    return {"args": []} | found | {"env": {entry["name"]: entry["value"] for entry in found.get("env", ())}}


@pytest.mark.parametrize("driver", ["azuredisk", "azurefile"])
def test_a_windows_node_pod_calls_the_api_by_its_own_name_and_a_linux_one_is_left_alone(driver):
    windows, linux = (
        patched(WINDOWS, f"{driver}-csi-driver", driver, system=system) for system in ("windows", "linux")
    )
    assert windows["env"] == {"KUBERNETES_SERVICE_HOST": "api.kubewright.internal", "KUBERNETES_SERVICE_PORT": "6443"}
    assert windows["args"] == ["--get-node-info-from-labels=true"] * (driver == "azuredisk")
    assert (linux["env"], linux["args"]) == ({}, [])


def test_the_node_manager_for_windows_has_its_own_image_which_a_mirror_must_hold():
    windows, linux = (
        patched(WINDOWS, "cloud-provider-azure", "cloud-node-manager", system=system) for system in ("windows", "linux")
    )
    assert windows["image"] == "mcr.microsoft.com/oss/v2/kubernetes/azure-cloud-node-manager:v1.34.10-windows-hpc-1"
    assert linux["image"] == "the/charts:own"
    assert any(windows["image"] in release.images for release in plan(WINDOWS).addons.releases)


def test_metrics_server_is_on_the_hosts_network_only_where_pods_have_no_ipv4():
    values = release_file({"P.featureFlags.enableIPv6Only": True}, "metrics-server", "values.json")
    assert values["hostNetwork"] == {"enabled": True} and values["containerPort"] != 10250
    assert "hostNetwork" not in release_file(
        {"P.featureFlags.enableIPv6DualStack": True}, "metrics-server", "values.json"
    )


@pytest.mark.parametrize(
    ("location", "suffix"),
    [("westeurope", None), ("usgovvirginia", "core.usgovcloudapi.net"), ("chinanorth3", "core.chinacloudapi.cn")],
)
def test_the_file_class_names_the_clouds_storage_domain(location, suffix):
    classes = release_file({"location": location}, "azure-storage-classes", "objects.json")["items"]
    assert classes[-1]["parameters"].get("storageEndpointSuffix") == suffix


def test_blocking_the_internet_leaves_the_ports_of_the_installed_drivers_open():
    def storage_ports(changes):
        blocked = {
            "P.featureFlags.blockOutboundInternet": True,
            "K.allowedOutboundRanges": ["198.51.100.1"],
            "P.proxyProfile": {"httpsProxy": "http://198.51.100.1:3128"},
        }
        return {rule.port for rule in security_rules(plan(blocked | changes)) if rule.destinations == ("Storage",)}

    assert storage_ports({}) == {443, 445, 2049}
    assert storage_ports({"K.addons": [{"name": "azurefile-csi-driver", "enabled": False}]}) == {443}


def test_antrea_over_azure_cni_warns_of_the_pods_that_escape_it():
    found = warnings({"K.networkPlugin": "azure", "K.networkPolicy": "antrea"})
    assert (
        "escapes every network policy" in found["properties.orchestratorProfile.kubernetesConfig.networkPolicy"].cause
    )


@pytest.mark.parametrize(
    ("release", "container"),
    [
        ("cloud-provider-azure", "cloud-controller-manager"),
        ("azuredisk-csi-driver", "azuredisk"),
        ("cluster-autoscaler", "cluster-autoscaler"),
    ],
)
def test_on_a_hub_each_controller_gets_the_endpoints_from_a_file_that_only_masters_have(release, container):
    controller = patched(HUB | AUTOSCALED, release, container, kind="Deployment")
    path = controller["env"]["AZURE_ENVIRONMENT_FILEPATH"]
    assert path in [mount["mountPath"] for mount in controller["volumeMounts"]]
    endpoints = json.loads(rendered_files(plan(HUB))[f"masters/converge-0/files{path}"])
    assert endpoints["resourceManagerEndpoint"] == "https://management.local.example.com"
    assert patched(HUB | AUTOSCALED, release, container)["env"] == {}


def test_a_metadata_address_of_ones_own_draws_a_warning():
    (problem,) = (
        problem
        for path, problem in warnings({"P.customCloudProfile.environment.instanceMetadataAddress": "192.0.2.9"}).items()
        if path.endswith("instanceMetadataAddress")
    )
    assert "always ask 169.254.169.254" in problem.cause


def test_the_autoscaler_can_balance_pools_and_knows_how_many_pods_an_empty_one_takes():
    changes = AUTOSCALED | {"K.networkPlugin": "azure"}
    arguments = patched(changes, "cluster-autoscaler", "cluster-autoscaler", kind="Deployment")["args"]
    assert "--balancing-ignore-label=kubewright.io/set" in arguments
    (general,) = json.loads(rendered_files(plan(changes))["masters/retire/node.json"])["pools"]
    assert general["tags"]["k8s.io_cluster-autoscaler_node-template_resources_pods"] == "30"


def test_a_public_service_gives_nodes_no_second_egress():
    assert json.loads(rendered_files(plan())["masters/converge-0/azure.json"])["disableOutboundSNAT"] is True


def test_the_slots_that_every_pool_uses_itself_are_reserved():
    pools = {"P.agentPoolProfiles": [pool("a", diskSizesGB=[8, 8]), pool("b", diskSizesGB=[8, 8, 8])]}
    assert release_file(pools, "azuredisk-csi-driver", "values.json")["node"] == {"reservedDataDiskSlotNum": 2}


@pytest.mark.parametrize(("driver", "flag"), [("azuredisk", "--feature-gates"), ("azurefile", "-feature-gates")])
@pytest.mark.parametrize(("version", "wanted"), [("1.33.4", "false"), ("1.34.3", "true")])
def test_a_resizer_watches_attribute_classes_only_where_they_are_served(driver, flag, version, wanted):
    gates = f"{flag}=RecoverVolumeExpansionFailure=true,VolumeAttributesClass="
    changes = {"O.orchestratorVersion": version}
    resizer = patched(changes, f"{driver}-csi-driver", "csi-resizer", kind="Deployment", arguments=[f"{gates}true"])
    assert resizer["args"] == [gates + wanted]


@pytest.mark.parametrize(
    "environment", [{"name": "Sovereign"}, {"resourceManagerEndpoint": "https://management.example.com"}]
)
def test_in_any_other_cloud_of_ones_own_the_autoscaler_is_told_to_read_the_endpoints_from_that_file(environment):
    model = {"P.customCloudProfile": {"environment": environment}} | AUTOSCALED
    told = patched(model, "cluster-autoscaler", "cluster-autoscaler", kind="Deployment")["env"]
    # go-autorest's EnvironmentFromName reads a file for this one name, and fails for any that it does not know.
    assert told["ARM_CLOUD"] == "AzureStackCloud"
    endpoints = json.loads(rendered_files(plan(model))[f"masters/converge-0/files{told['AZURE_ENVIRONMENT_FILEPATH']}"])
    assert endpoints["resourceManagerEndpoint"] == plan(model).cloud.resource_manager
    assert "ARM_CLOUD" not in patched(AUTOSCALED, "cluster-autoscaler", "cluster-autoscaler", kind="Deployment")["env"]
