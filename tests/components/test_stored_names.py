"""Names in Azure, tags and URNs are a stored format: another value replaces or rewrites something in every stack."""

import json
import re
from pathlib import Path

import pytest

from tests.components.mocks import declare_with_urns
from tests.support import identities
from tests.support.models import EXAMPLE, model, pool

GOLDEN = Path(__file__).parent / "stored_names"
# A newer catalog must not show here, so the programs have the versions that a careful user pins.
PINS = {"jq": "1.8.2", "containerd": "2.3.2", "runc": "1.4.3", "cniPlugins": "1.9.1"}
WINDOWS = {"adminUsername": "azureuser", "adminPassword": "Correct-horse-9", "sshEnabled": True, "enableAHUB": True}
# What the examples leave out.
MORE = {
    **identities.REGISTRY,
    **identities.vault_certificates(),
    "M.osDiskSizeGB": 64,
    "M.encryptionAtHost": True,
    "K.kubeReservedCgroup": "reserved",
    "K.containerRuntimeConfig": {"dataDir": "/var/lib/containerd/own"},
    "P.proxyProfile": {"httpProxy": "http://a.example.com:1", "httpsProxy": "http://b.example.com:2", "noProxy": ["c"]},
    "P.windowsProfile": WINDOWS,
    "P.extensionProfiles": [{"name": "own", "content": "true", "extensionParameters": "a b"}],
    "P.agentPoolProfiles": [
        pool("win", osType="Windows"),
        pool("small", distro="azurelinux-3", auditDEnabled=True, sysctldConfig={"vm.swappiness": "1"}),
        pool("flat", distro="flatcar", osDiskSizeGB=30, diskSizesGB=[8], customNodeTaints=["a=b:NoSchedule"]),
        pool("own", extensions=[{"name": "own"}], customFiles=[{"dest": "/etc/own", "content": "a"}], generation=2),
    ],
}
MODELS = {file.stem: json.loads(file.read_text()) for file in EXAMPLE.parent.glob("*.json")} | {"more": model(MORE)}
# Of a resource's inputs, the first of these is its own name.
NAME_INPUTS = re.findall(
    r"\w+",
    """runCommandName roleAssignmentName securityRuleName inboundNatRuleName subnetName containerName vmName diskName
    vmScaleSetName availabilitySetName networkInterfaceName loadBalancerName publicIpAddressName natGatewayName
    routeTableName virtualNetworkName networkSecurityGroupName accountName resourceName resourceGroupName""",
)


def stored_line(urn, inputs):
    name = next((inputs[key] for key in NAME_INPUTS if isinstance(inputs.get(key), str)), "-")
    tags = inputs.get("tags") if isinstance(inputs.get("tags"), dict) else {}
    own = " ".join(f"{key}={value}" for key, value in sorted(tags.items()) if key.startswith("kubewright"))
    return f"{urn} {name} {own}".rstrip()


@pytest.mark.parametrize("name", sorted(MODELS))
def test_names_tags_and_urns_are_as_committed(name, request):
    pins = {f"K.downloads.{program}.version": version for program, version in PINS.items()}
    resources = declare_with_urns(model(pins, json.loads(json.dumps(MODELS[name]))))
    text = "".join(f"{stored_line(urn, inputs)}\n" for urn, inputs in sorted(resources.items()))
    if request.config.getoption("--update-golden"):
        (GOLDEN / f"{name}.txt").write_text(text)
        pytest.fail("The file is rewritten. Lines may be added. One that changes or goes breaks existing stacks.")
    assert text == (GOLDEN / f"{name}.txt").read_text()
