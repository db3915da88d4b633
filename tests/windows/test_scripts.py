"""The rendered PowerShell, started as Azure starts it. A run takes a second or two, so the rarer cases are `long`."""

import hashlib
import json
from dataclasses import replace

import pytest

from kubewright.lab.services.identity.certificates import ensure_certificates
from tests.windows.machine import ADDRESS, CA, NAME, SWITCHED_OFF, TOKEN_SECRET, VM_ID

NODE = NAME.lower()
CNI_CONFIG = "k/cni/conf/10-pods.conflist"


def succeeds(result):
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "Done\n")


def assert_report(text, action, code, step, cause):
    head, step_line, cause_line = text.splitlines()[:3]
    assert head == f"{action} failed on {NODE} with exit code {code}", text
    assert step_line == f"Step:  {step}"
    assert cause in cause_line
    assert "\nNext:  " in text and f"{action}.log):\n" in text
    assert text.isascii() and len(text) < 4096


def test_a_stock_image_is_prepared_restarts_and_joins(new_machine):
    machine = new_machine()
    succeeds(machine.run_extension())
    assert machine.calls("shutdown.exe") and not machine.calls("Start-Service")
    assert machine.read("k/pki/token") == f"{machine.pool.token_id}.{TOKEN_SECRET}"
    assert machine.read("k/pki/ca.crt") == CA
    assert machine.read("k/bin/kubelet.exe") == "kubelet" and (machine.drive / "k/bin/ctr.exe").exists()
    hosts = f"# The image's own\r\n{machine.plan.addresses.internal_api} api.kubewright.internal\r\n"
    assert machine.read("Windows/System32/drivers/etc/hosts") == hosts
    assert machine.calls("icacls.exe")[0][:2] == [str(machine.drive / "k"), "/inheritance:r"]
    assert machine.state["partition"] == 128 * 2**30
    assert machine.state["task"] | {"command": ""} == {"command": "", "user": "SYSTEM", "atStartup": True, "limit": 0}
    assert machine.state["services"]["kubelet"]["PathName"].endswith(f"--hostname-override={NODE} --node-ip={ADDRESS}")

    succeeds(machine.boot())
    assert machine.calls("Start-Service") == [["hns"], ["containerd"], ["kubelet"], ["sshd"]]
    assert [(n["Name"], n["NetworkAdapterName"]) for n in machine.state["hns"]["networks"]] == [("ext", "Ethernet 0")]
    assert machine.state["images"] == [machine.plan.software.pause_image]
    assert json.loads(machine.read(CNI_CONFIG))["plugins"][0]["type"] == "azure-vnet"
    assert machine.read("ProgramData/ssh/administrators_authorized_keys") == machine.plan.access.ssh_keys[0] + "\n"
    assert machine.state["reports"] == {}


def test_a_failure_after_the_restart_is_reported_to_the_cluster_until_it_heals(new_machine):
    machine = new_machine({"K.networkPlugin": "kubenet", "W.sshEnabled": False}, rounds=2, lifted=True)
    succeeds(machine.run_command())
    noise = "I0101 chatter\n" * 50 + f"E0101 {'é' * 900}\n" * 20
    machine.state["faults"]["kubelet"] = f"{noise}E0101 bad flag near {machine.read('k/pki/token')}\n"
    succeeds(machine.boot())

    (seen,) = machine.state["reportsSeen"]
    assert seen[VM_ID]["metadata"] == {"namespace": "kubewright-reports", "name": VM_ID}
    report = seen[VM_ID]["data"]["report"]
    assert_report(report, "start", 34, "Joining the cluster", "The kubelet exits as soon as it starts.")
    assert report.endswith("bad flag near [token]") and "chatter" not in report
    assert machine.state["reports"] == {}

    (bridge,) = json.loads(machine.read(CNI_CONFIG))["plugins"]
    assert bridge["ipam"]["ranges"] == [[{"subnet": "10.244.7.0/24", "rangeStart": "10.244.7.3"}]]
    assert machine.state["hns"]["networks"][1]["Subnets"] == [
        {"AddressPrefix": "10.244.7.0/24", "GatewayAddress": "10.244.7.1"}
    ]
    assert machine.state["forwarding"] == [ADDRESS, "10.244.7.2"]
    assert "sshd" not in machine.state["services"]


def test_a_passing_fault_is_retried_and_a_wrong_digest_fails_the_extension(new_machine):
    machine = new_machine()
    machine.state["faults"][machine.downloads["containerd"].url] = [6, 503, 200]
    machine.serve(machine.downloads["kubelet"].url, b"tampered")
    result = machine.run_extension()
    assert result.returncode == 31
    assert_report(result.stderr, "join", 31, "Downloading kubelet", hashlib.sha256(b"tampered").hexdigest())
    assert "windowsProfile.downloads.kubelet.sha256" in result.stderr
    assert (machine.drive / "k/bin/containerd.exe").exists() and not (machine.drive / "k/bin/kubelet.exe").exists()
    assert not machine.calls("shutdown.exe")


@pytest.mark.long
@pytest.mark.parametrize(
    ("fault", "value", "code", "step", "cause"),
    [
        ("url", 404, 31, "Downloading containerd", "answered HTTP 404"),
        ("url", 60, 31, "Downloading containerd", "is not trusted"),
        ("url", 7, 50, "Downloading containerd", "Time ran out"),
        ("checksums", None, 31, "Downloading containerd", "has no digest for containerd-"),
        ("api", "connection refused", 51, "Reaching the API server", "connection refused"),
        ("feature", "NoSource", 210, "Installing the Containers feature", "NoSource"),
        ("build", "17763", 200, "Writing configuration", "Windows build 17763"),
    ],
)
def test_each_failure_before_the_restart_has_its_code(new_machine, fault, value, code, step, cause):
    machine = new_machine({"K.bootstrapTimeoutSeconds": 30})
    containerd = machine.downloads["containerd"]
    machine.state["faults"][containerd.url if fault == "url" else fault] = value
    if fault == "build":
        machine.state["build"] = value
    if fault == "checksums":
        machine.serve(containerd.checksums, b"<html>")
    result = machine.run_extension()
    assert result.returncode == code
    assert_report(result.stderr, "join", code, step, cause)


@pytest.mark.long
@pytest.mark.parametrize(
    ("fault", "value", "code", "step", "cause"),
    [
        ("network", "No adapter", 211, "Creating the virtual switch", "No adapter"),
        ("containerd", "bad config\n", 4, "Starting containerd", "Failed to start service 'containerd'"),
        ("image", "pause:3: not found", 35, "Pulling the pause image", "does not exist for this Windows"),
        ("image", "i/o timeout", 35, "Pulling the pause image", "Time ran out"),
        ("cni", True, 211, "Setting up the pod network", "azure-vnet.exe is missing"),
        ("update", "0x8024402c", 212, "Starting OpenSSH", "0x8024402c"),
    ],
)
def test_each_failure_after_the_restart_has_its_code(new_machine, fault, value, code, step, cause):
    machine = new_machine({"K.bootstrapTimeoutSeconds": 30})
    succeeds(machine.run_extension())
    machine.state["faults"][fault] = value
    assert machine.boot().returncode == SWITCHED_OFF
    assert_report(machine.state["reports"][VM_ID]["data"]["report"], "start", code, step, cause)
    assert (machine.drive / CNI_CONFIG).exists() == (fault == "update")


@pytest.mark.long
def test_a_command_that_hangs_is_reported(new_machine):
    machine = new_machine()
    document = json.dumps(json.loads(machine.bundle.files["node.json"]) | {"totalSeconds": 8}) + "\n"
    machine.bundle = replace(machine.bundle, files={**machine.bundle.files, "node.json": document})
    machine.state["faults"][machine.downloads["kubelet"].url] = "hang"
    result = machine.run_extension()
    assert_report(result.stderr, "join", 31, "Downloading kubelet", "A command still ran after 8 seconds.")


@pytest.mark.long
def test_a_prepared_image_needs_no_restart_and_a_second_run_repeats_nothing(new_machine):
    machine = new_machine(feature="Installed")
    machine.state["services"]["kubelet"] = {
        "Name": "kubelet",
        "PathName": "old",
        "StartMode": "Auto",
        "Status": "Running",
    }
    succeeds(machine.run_command())
    assert machine.calls("Start-ScheduledTask") and not machine.calls("shutdown.exe")
    kubelet = machine.state["services"]["kubelet"]
    assert (kubelet["StartMode"], kubelet["Status"]) == ("Manual", "Stopped") and "kubelet.exe" in kubelet["PathName"]
    succeeds(machine.run_command())
    assert ["metadata" in call[-1] for call in machine.calls("curl.exe")] == [True]
    assert machine.calls("Stop-ScheduledTask") and not machine.calls("New-Service")
    assert machine.read("Windows/System32/drivers/etc/hosts").count("api.kubewright.internal") == 1


@pytest.mark.long
@pytest.mark.parametrize("always", [False, True])
def test_a_later_boot_clears_what_the_pods_left(new_machine, always):
    machine = new_machine({"W.alwaysPullWindowsPauseImage": always})
    succeeds(machine.run_extension())
    succeeds(machine.boot())
    for kind, items in machine.state["hns"].items():
        items.append({"ID": kind, "Name": "azure"})
    machine.write("Windows/System32/azure-vnet-ipam.json", "{}")
    succeeds(machine.boot())
    assert machine.calls("HNS") == [["DELETE", f"/{kind}/{kind}"] for kind in ("policylists", "endpoints", "networks")]
    assert not (machine.drive / "Windows/System32/azure-vnet-ipam.json").exists()
    assert any("pull" in call for call in machine.calls("ctr.exe")) == always
    assert not machine.calls("Add-WindowsCapability")


def test_a_mirror_a_ca_a_proxy_and_secure_tls_reach_the_machine(new_machine, tmp_path_factory):
    authority = ensure_certificates(tmp_path_factory.mktemp("ca"))
    changes = {
        "P.mirrorProfile": {
            "downloadBaseURL": "https://mirror.test",
            "registries": {"registry.k8s.io": "https://r.test"},
        },
        "P.customCloudProfile.customCloudRootCertificates": authority,
        "P.proxyProfile": {"httpProxy": "http://proxy.test:3128", "noProxy": [".corp.test"]},
        "W.windowsSecureTLSEnabled": True,
    }
    machine = new_machine(changes, feature="Installed")
    succeeds(machine.run_extension())
    _, *downloads = machine.calls("curl.exe")
    assert {(call[0], call[-1].split("/")[2]) for call in downloads} == {
        ("proxy=http://proxy.test:3128", "mirror.test")
    }
    assert machine.read(machine.calls("certutil.exe")[0][-1]).strip() == authority.strip()
    assert "https://r.test" in machine.read("k/certs.d/registry.k8s.io/hosts.toml")
    registry = {call[1].rpartition("\\Services\\")[2]: call[7] for call in machine.calls("reg.exe")}
    for service in ("containerd", "kubelet"):
        assert "HTTPS_PROXY=http://proxy.test:3128" in registry[service].split("\\0")
    assert [value for key, value in registry.items() if key.endswith("TLS 1.0\\Server")] == ["0"]
    *_, server, exceptions = machine.calls("netsh.exe")[1]
    assert server == "proxy.test:3128" and {"*.corp.test", "168.63.129.16"} < set(exceptions.split(";"))
    assert machine.calls("shutdown.exe")


@pytest.mark.long
def test_the_users_scripts_get_their_words_unchanged_and_run_once(new_machine):
    words = ["a b", 'say "hi"', "$env:PATH", "`n", "", "C:\\dir\\", "é\u2019@"]
    record = 'Add-Content "$env:SystemDrive/ran" (ConvertTo-Json -Compress (@("é") + $args))'
    fetched = b"[Console]::Error.WriteLine('no licence'); exit 3"
    scripts = [
        {"name": "first", "content": record, "extensionParameters": " ".join(f"'{word}'" for word in words)},
        {"name": "last", "rootURL": "https://own.test/", "version": "v1", "script": "x.ps1", "urlQuery": "sig=hush"}
        | {"sha256": hashlib.sha256(fetched).hexdigest()},
    ]
    uses = {"A.preProvisionExtension": {"name": "first"}, "A.extensions": [{"name": "last"}]}
    machine = new_machine({"P.extensionProfiles": scripts, **uses})
    machine.serve("https://own.test/extensions/last/v1/x.ps1?sig=hush", fetched)
    succeeds(machine.run_extension())
    succeeds(machine.run_extension())
    assert json.loads(machine.read("ran")) == ["é", *words]
    assert "hush" not in machine.read("AzureData/CustomData.bin")
    assert machine.boot().returncode == SWITCHED_OFF
    report = machine.state["reports"][VM_ID]["data"]["report"]
    assert_report(report, "start", 26, "Running the script last", "ended with status 3")
    assert "no licence" in report and "hush" not in report and not (machine.drive / CNI_CONFIG).exists()


@pytest.mark.long
def test_the_kubelet_gets_a_login_for_the_private_registry(new_machine):
    machine = new_machine({"K.privateAzureRegistryServer": "own.azurecr.io"})
    succeeds(machine.run_extension())
    command = machine.state["services"]["kubelet"]["PathName"].replace("C:\\", "").replace("\\", "/")
    flags = dict(word.split("=", 1) for word in command.split() if word.startswith("--image-credential"))
    (provider,) = json.loads(machine.read(flags["--image-credential-provider-config"]))["providers"]
    folder = flags["--image-credential-provider-bin-dir"]
    words = machine.read(f"{folder}/{provider['name']}").replace("%~dp0", f"{machine.drive / folder}/").strip("@\n")
    result = machine.run(words.replace('"', "").split())
    assert json.loads(result.stdout)["auth"]["own.azurecr.io"]["password"] == "traded-for-identity-token"
    assert provider["matchImages"] == ["own.azurecr.io"] and "identity-token" not in str(machine.calls("curl.exe"))
    assert not list(machine.drive.glob("k/state/token*"))


@pytest.mark.long
def test_on_azure_stack_hub_the_nics_addresses_are_listed_for_azure_cni(new_machine):
    machine = new_machine({"P.customCloudProfile.portalURL": "https://portal.westeurope.hub.test"})
    addresses = [{"privateIpAddress": address} for address in (ADDRESS, "10.248.0.10")]
    ipv4 = {"ipAddress": addresses, "subnet": [{"address": "10.248.0.0", "prefix": "13"}]}
    machine.state["metadata"]["network"]["interface"] = [{"macAddress": "000D3A", "ipv4": ipv4}]
    succeeds(machine.run_extension())
    listed = [{"Address": ADDRESS, "IsPrimary": True}, {"Address": "10.248.0.10", "IsPrimary": False}]
    subnets = [{"Prefix": "10.248.0.0/13", "IPAddresses": listed}]
    interface = {"MacAddress": "000D3A", "IsPrimary": True, "IPSubnets": subnets}
    assert json.loads(machine.read("k/interfaces.json")) == {"Interfaces": [interface]}
