"""What Azure is sent for a Windows pool, and what the lab's Azure refuses."""

import base64
import json

import pytest

from kubewright.lab.azure.hardware import Outcome
from tests.components.mocks import declare
from tests.lab.azure_fixture import COMPUTE, SUBNET, Azure, refusal
from tests.support.models import pool
from tests.windows.models import PASSWORD, windows
from tests.windows.test_model import SECRETS

SCALE_SET = f"{COMPUTE}/virtualMachineScaleSets/set"
IMAGE = {
    "publisher": "MicrosoftWindowsServer",
    "offer": "windowsserver2022",
    "sku": "2022-datacenter-core-smalldisk-g2",
}
HANDLER = {"publisher": "Microsoft.Compute", "type": "CustomScriptExtension", "typeHandlerVersion": "1.10"}


def revealed(value):
    """Pulumi wraps a secret in an object."""
    assert value["4dabf18193072939515e22adb298388d"]
    return value["value"]


def test_both_kinds_of_pool_carry_their_secrets_only_where_azure_protects_them():
    pools = [pool("set", osType="Windows"), pool("single", osType="Windows", availabilityProfile="AvailabilitySet")]
    options = {"W.enableAHUB": True, "W.enableAutomaticUpdates": True, "W.secrets": [SECRETS]}
    azure = declare(changes=windows({"P.agentPoolProfiles": pools, **options}))
    profile = revealed(azure.inputs("VirtualMachineScaleSet")[0]["virtualMachineProfile"])
    (vm,) = (vm for vm in azure.inputs("VirtualMachine") if vm["vmName"].startswith("sin"))
    for holder, system in ((profile, profile["osProfile"]), (vm, revealed(vm["osProfile"]))):
        assert holder["licenseType"] == "Windows_Server" and system["adminPassword"] == PASSWORD
        assert system["windowsConfiguration"]["enableAutomaticUpdates"] and system["secrets"] == [SECRETS]
        assert "linuxConfiguration" not in system

    (extension,) = profile["extensionProfile"]["extensions"]
    (step,) = (s for s in azure.inputs("VirtualMachineRunCommandByVirtualMachine") if s["vmName"] == vm["vmName"])
    protected = (extension["protectedSettings"]["commandToExecute"], revealed(step["protectedParameters"])[0]["value"])
    for text in protected:
        assert json.loads(base64.b64decode(text.split()[-1]))["token"].endswith(".s3cr3ts3cr3ts3cr")
    for script in (base64.b64decode(profile["osProfile"]["customData"]).decode(), step["source"]["script"]):
        assert script.endswith("Invoke-Bundle join\n") and "CERT " in script
        assert "s3cr3t" not in script and PASSWORD not in script


def put_scale_set(azure, system=None, image=None, disk=None, extension=None, **more):
    address = {"name": "primary", "properties": {"primary": True, "subnet": {"id": SUBNET}}}
    nic = {"name": "primary", "properties": {"primary": True, "ipConfigurations": [address]}}
    account = {"adminUsername": "azureuser", "adminPassword": PASSWORD, "windowsConfiguration": {}}
    settings = HANDLER | {"protectedSettings": {"commandToExecute": "x" * 8191}, "suppressFailures": True}
    profile = {
        "osProfile": {"computerNamePrefix": "win123456", **account, **(system or {})},
        "storageProfile": {
            "imageReference": IMAGE | {"version": "latest"} | (image or {}),
            "osDisk": {"createOption": "FromImage", **(disk or {})},
        },
        "networkProfile": {"networkInterfaceConfigurations": [nic]},
        "extensionProfile": {"extensions": [{"name": "join", "properties": settings | (extension or {})}]},
    }
    azure.put(
        SCALE_SET,
        {"sku": {"name": "Standard_D2s_v5", "capacity": 1}},
        orchestrationMode="Uniform",
        upgradePolicy={"mode": "Manual"},
        overprovision=False,
        virtualMachineProfile=profile | more,
    )


def test_the_lab_reports_a_windows_extensions_output_as_azure_does(tmp_path):
    azure = Azure(tmp_path)
    azure.hardware.outcome = Outcome(31, error="the report")
    put_scale_set(azure)
    instance = azure.manager.get(f"{SCALE_SET}/virtualMachines/9", instance_view=True)["properties"]
    assert instance["osProfile"]["computerName"] == "win123456000009" and PASSWORD not in json.dumps(instance)
    (view,) = instance["instanceView"]["extensions"]
    assert view["statuses"][0]["code"] == "ProvisioningState/failed/31" and "the report" not in str(view["statuses"])
    assert view["substatuses"][1] == {"code": "ComponentStatus/StdErr/succeeded", "message": "the report"}


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"system": {"computerNamePrefix": "win1234567"}}, "InvalidParameter"),
        ({"system": {"computerNamePrefix": "123"}}, "InvalidParameter"),
        ({"system": {"computerNamePrefix": "win.a"}}, "InvalidParameter"),
        ({"system": {"adminUsername": "a" * 21}}, "InvalidParameter"),
        ({"system": {"adminUsername": "Administrator"}}, "InvalidParameter"),
        ({"system": {"adminPassword": "lowercase-only"}}, "InvalidParameter"),
        ({"system": {"adminPassword": "P@ssw0rd"}}, "InvalidParameter"),
        ({"system": {"linuxConfiguration": {}}}, "InvalidParameter"),
        ({"licenseType": "RHEL_BYOS"}, "InvalidParameter"),
        ({"image": {"offer": "WindowsServer"}}, "PlatformImageNotFound"),
        ({"image": {"version": "17763.1.1"}}, "PlatformImageNotFound"),
        ({"image": {"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server"}}, "InvalidParameter"),
        ({"image": {"sku": "2022-datacenter-g2"}, "disk": {"diskSizeGB": 64}}, "OperationNotAllowed"),
        ({"extension": {"protectedSettings": {"commandToExecute": "x" * 8192}}}, "InvalidParameter"),
        ({"extension": {"protectedSettings": {"script": "eA=="}}}, "InvalidParameter"),
        ({"extension": {"settings": {"commandToExecute": "x"}}}, "InvalidParameter"),
        ({"extension": {"publisher": "Microsoft.Azure.Extensions", "type": "CustomScript"}}, "OperationNotAllowed"),
    ],
)
def test_the_lab_refuses_what_azure_refuses_of_windows(tmp_path, change, code):
    assert refusal(put_scale_set, Azure(tmp_path), **change) == code
