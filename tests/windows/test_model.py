"""Windows settings: what is refused, what is migrated, and what each one builds."""

import json

import pytest

from kubewright.migration import migrate_file
from kubewright.model.reading.shapes import model_shape
from kubewright.render.listing import rendered_files
from tests.support.models import errors, full, model, plan, pool, warnings
from tests.windows.models import PASSWORD, windows, windows_plan

VAULT = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/g/providers/Microsoft.KeyVault/vaults/own"
SECRETS = {
    "sourceVault": {"id": VAULT},
    "vaultCertificates": [
        {"certificateUrl": f"https://own.vault.azure.net/secrets/c/{'a' * 32}", "certificateStore": "My"}
    ],
}
OTHER_PUBLISHER = {"W.windowsPublisher": "acme", "W.windowsOffer": "server", "W.windowsSku": "hardened"}
SETTINGS = [
    {"W.adminUsername": "operator"},
    {"W.sshEnabled": False},
    {"W.enableAutomaticUpdates": True},
    {"W.enableAHUB": True},
    OTHER_PUBLISHER,
    {"W.imageVersion": "20348.5499.260809"},
    {"W.imageReference": {"name": "image", "resourceGroup": "images"}},
    {"W.windowsPauseImageURL": "images.test/pause:3.10"},
    {"W.alwaysPullWindowsPauseImage": True},
    {"W.enableCSIProxy": True, "W.csiProxyImage": "images.test/csi-proxy:v1"},
    {"W.windowsSecureTLSEnabled": True},
    {"W.secrets": [SECRETS]},
    {"W.downloads": {"containerd": {"version": "2.2.0"}}},
    {"A.windowsVersion": 2025},
    {"A.acceleratedNetworkingEnabledWindows": True},
    {"P.featureFlags.enableWinDSR": True},
]


def path_of(short):
    return full(short.replace("W.", "P.windowsProfile.", 1) if short.startswith("W.") else short)


def document(changes=None):
    return json.loads(rendered_files(windows_plan(changes))["pools/windows/join/node.json"])


def test_every_setting_but_the_password_replaces_the_pool():
    names = {windows_plan(changes).pools[0].set_name for changes in [{}, *SETTINGS]}
    assert len(names) == len(SETTINGS) + 1
    assert windows_plan({"W.adminPassword": "Another-Passw0rd"}).pools[0].set_name in names
    fields = model_shape().fields["properties"].fields["windowsProfile"].fields
    tried = {path[2:] for changes in SETTINGS for path in changes}
    assert {name for name, shape in fields.items() if shape.in_schema} - tried == {"adminPassword"}


def test_the_password_is_in_no_rendered_file_and_no_repr():
    built = windows_plan()
    assert PASSWORD not in repr(built) + "".join(rendered_files(built).values())


@pytest.mark.parametrize(
    "password", ["Ab1-xyz", "Ab1-" * 31, "lowercase-only", "UPPER1234567", "P@ssw0rd", "Tab\tInside1"]
)
def test_a_password_that_would_be_refused_later_is_refused_unquoted(password):
    ((path, problem),) = errors(windows({"W.adminPassword": password})).items()
    assert path == path_of("W.adminPassword")
    assert password not in str(problem) and problem.value is None


@pytest.mark.parametrize(
    ("changes", "path", "words"),
    [
        ({"P.windowsProfile": None}, "P.windowsProfile", "needs this"),
        ({"W.adminPassword": None}, "W.adminPassword", "required"),
        ({"W.adminUsername": "Administrator"}, "W.adminUsername", "Azure refuses"),
        ({"W.adminUsername": PASSWORD}, "W.adminPassword", "the account's name"),
        ({"W.adminUsername": "a" * 21}, "W.adminUsername", "up to 20"),
        ({"W.adminUsername": "name."}, "W.adminUsername", "not ending in a dot"),
        ({"W.windowsSku": "2019-Datacenter-Core"}, "W.windowsSku", "migrate"),
        ({"W.imageVersion": "26100.1.1"}, "W.imageVersion", "start with 20348"),
        ({"W.windowsPublisher": "acme", "W.windowsSku": "x"}, "W.windowsOffer", "needs this"),
        (
            {"W.imageReference": {"name": "i", "resourceGroup": "g"}, "W.windowsSku": "x"},
            "W.windowsSku",
            "one of the two",
        ),
        ({"W.windowsSku": "2025-datacenter-g2", "A.osDiskSizeGB": 64}, "A.osDiskSizeGB", "127 GB"),
        ({"W.windowsSku": "2025-datacenter-g2", "A.vmSize": "Standard_D2_v3"}, "A.vmSize", "Generation 2"),
        ({"A.vmSize": "Standard_D2ps_v5"}, "A.vmSize", "no Arm image"),
        ({"W.windowsPauseImageURL": "k8s.gcr.io/pause:3.4.1"}, "W.windowsPauseImageURL", "no build"),
        ({"W.secrets": [SECRETS | {"sourceVault": {"id": VAULT[:-2]}}]}, "W.secrets[0].sourceVault.id", "3 to 24"),
        ({"W.secrets": [SECRETS, SECRETS]}, "W.secrets[1].sourceVault.id", "twice"),
        ({"W.downloads.kubelet.url": "https://own.test/k.exe"}, "W.downloads.kubelet.sha256", "verify"),
        ({"W.WindowsImageSourceUrl": "https://own.test/a.vhd"}, "W.WindowsImageSourceUrl", "az image create"),
        ({"W.windowsRuntimes.default": "hyperv"}, "W.windowsRuntimes.default", "process isolation"),
        ({"A.sysctldConfig": {"vm.swappiness": "1"}}, "A.sysctldConfig", "no sysctls"),
        ({"K.networkPlugin": "flannel"}, "K.networkPlugin", "Linux nodes only"),
        ({"K.networkPlugin": "kubenet", "P.featureFlags.enableIPv6DualStack": True}, "A.osType", "IPv4 only"),
        ({"A.kubernetesConfig.kubeletConfig": {"--cgroups-per-qos": "true"}}, "A.kubernetesConfig", "only Linux"),
        ({"K.kubeletConfig": {"--vmodule": "%PATH%=1"}}, "K.kubeletConfig", "as a variable"),
        ({"A.osType": "Linux", "A.windowsVersion": 2025}, "A.windowsVersion", "runs Linux"),
        (
            {
                "P.extensionProfiles": [{"name": "hello-world", "version": "v1"}],
                "A.extensions": [{"name": "hello-world"}],
            },
            "A.extensions[0].name",
            "PowerShell scripts only",
        ),
        (
            {"P.extensionProfiles": [{"name": "big", "content": "x" * 7000}], "A.extensions": [{"name": "big"}]},
            "A",
            "scripts' content",
        ),
    ],
)
def test_what_could_not_work_is_refused(changes, path, words):
    ((found, problem),) = errors(windows(changes)).items()
    assert found.startswith(path_of(path)) and words in str(problem)


@pytest.mark.parametrize(
    ("changes", "path"),
    [
        ({"A.osType": "Linux"}, "P.windowsProfile"),
        ({"A.distro": "ubuntu-22.04"}, "A.distro"),
        ({"A.windowsVersion": 2025, "W.windowsSku": "2022-datacenter"}, "W.windowsSku"),
        ({"K.kubeletConfig": {"--resolv-conf": "/etc/own"}}, 'K.kubeletConfig["--resolv-conf"]'),
        ({"K.networkPolicy": "calico"}, "K.networkPolicy"),
        ({"W.enableAutomaticUpdates": True}, "W.enableAutomaticUpdates"),
        ({"W.windowsOffer": "WindowsServer", "W.windowsSku": "2022-datacenter"}, "W.windowsOffer"),
        ({"P.featureFlags.blockOutboundInternet": True, "P.proxyProfile.httpProxy": "http://10.1.0.4"}, "W.sshEnabled"),
    ],
)
def test_what_works_otherwise_than_it_reads_draws_a_warning(changes, path):
    assert path_of(path) in warnings(windows(changes))


@pytest.mark.parametrize(
    ("changes", "image"),
    [
        ({}, "windowsserver2022:2022-datacenter-core-smalldisk-g2:latest"),
        ({"A.vmSize": "Standard_D2_v3"}, "windowsserver2022:2022-datacenter-core-smalldisk:latest"),
        ({"W.windowsSku": "2025-datacenter-azure-edition"}, "WindowsServer:2025-datacenter-azure-edition:latest"),
        (OTHER_PUBLISHER, "server:hardened:latest"),
        (
            OTHER_PUBLISHER | {"W.imageVersion": "1.2.3", "A.windowsVersion": 2025},
            "WindowsServer:2025-datacenter-core-smalldisk-g2:latest",
        ),
        ({"A.imageVersion": "20348.1.2"}, "windowsserver2022:2022-datacenter-core-smalldisk-g2:20348.1.2"),
    ],
)
def test_the_image_follows_the_pool_and_then_the_profile(changes, image):
    given = windows_plan(changes).pools[0].machine.image
    assert f"{given.offer}:{given.sku}:{given.version}" == image


@pytest.mark.parametrize(
    "old",
    [
        {},
        {"windowsPublisher": "microsoft-aks", "windowsOffer": "aks-windows", "windowsSku": "2022-datacenter-core-ctrd"},
        {"windowsOffer": "WindowsServerSemiAnnual", "windowsSku": "Datacenter-Core-1809-with-Containers-smalldisk"},
        {"windowsSku": "datacenter-core-20h2-smalldisk", "imageVersion": "latest"},
        {"windowsSku": "2019-Datacenter", "windowsDockerVersion": "20.10.9"},
        {"imageVersion": "17763.4252.230414", "windowsPauseImageURL": "mcr.microsoft.com/oss/kubernetes/pause:1.4.1"},
    ],
)
def test_migrate_moves_an_old_image_to_2022_once(old, tmp_path):
    file = tmp_path / "model.json"
    file.write_text(json.dumps(model(windows({f"W.{key}": value for key, value in old.items()}))))
    first = migrate_file(file, None)
    assert not first.remaining and first.model == model(windows({"A.windowsVersion": 2022}))
    assert {change.path[-1] for change in first.changes} == {*old, "windowsVersion"}
    file.write_text(json.dumps(first.model))
    assert not migrate_file(file, None).changes


def test_host_names_fit_and_differ_between_pools_whose_names_start_alike():
    pools = [pool(f"windowspool{n}", 200, osType="Windows", availabilityProfile="AvailabilitySet") for n in "ab"]
    built = plan(windows({"P.agentPoolProfiles": pools}))
    names = [name for each in built.pools for name in each.vm_names]
    assert len(set(names)) == 400 and max(map(len, names)) <= 15


def test_the_kubelet_gets_the_clusters_flags_but_not_those_of_linux():
    flags = {"--eviction-hard": "nodefs.available<10%,imagefs.available<15%", "--cgroups-per-qos": "true"}
    command = document({"K.kubeletConfig": flags | {"--vmodule": 'a "b"=1'}})["services"]["kubelet"]
    assert " --eviction-hard=nodefs.available<10%,imagefs.available<15% " in command
    assert command.endswith(r' "--vmodule=a \"b\"=1"') and "cgroups-per-qos" not in command


@pytest.mark.parametrize(("version", "rotates"), [("1.33.4", False), ("1.34.3", True)])
def test_the_kubelets_log_rotates_where_kube_log_runner_can(version, rotates):
    node = document({"A.orchestratorVersion": version})
    assert ("--log-file-size" in node["services"]["kubelet"]) == rotates
    assert all(f"/v{version}/" in item["url"] for item in node["downloads"] if item["name"].startswith("kube"))


@pytest.mark.parametrize("plugin", ["azure", "kubenet"])
@pytest.mark.parametrize("direct", [False, True])
def test_pods_are_kept_from_the_host_endpoint_and_reach_services_one_way(plugin, direct):
    node = document({"K.networkPlugin": plugin, "P.featureFlags.enableWinDSR": direct})
    (config,) = json.loads(node["network"]["config"])["plugins"]
    policies = [item["Value"] for item in config.get("AdditionalArgs", ())]
    policies += [item["value"]["Settings"] for item in config.get("policies", ())]
    blocked = {(rule["RemoteAddresses"], rule["RemotePorts"]) for rule in policies if rule.get("Action") == "Block"}
    assert blocked == {("169.254.169.254/32", "80"), ("168.63.129.16/32", "80"), ("168.63.129.16/32", "32526")}
    assert any(rule.get("DestinationPrefix") == "10.0.0.0/16" for rule in policies) != direct
    (proxy,) = (json.loads(file["text"]) for file in node["files"] if file["path"] == "k/kube-proxy.json")
    assert proxy["winkernel"] == {"networkName": plugin, "enableDSR": direct}
