"""The rules of the cluster's security group. Azure's defaults admit the VNet and nothing else."""

from dataclasses import dataclass

from ..types import API_PORT, Plan

# Entra ID and Key Vault serve a service principal and KMS.
_AZURE_SERVICES = ("AzureResourceManager", "Storage", "AzureActiveDirectory", "AzureKeyVault")
# A volume is mounted from its account's public address, on a port of its protocol.
_MOUNT_PORTS = {
    "files_smb": ("azurefile-csi-driver", 445),
    "files_nfs": ("azurefile-csi-driver", 2049),
    "blobs_portmapper": ("blob-csi-driver", 111),
    "blobs_nfs": ("blob-csi-driver", 2048),
}


@dataclass(frozen=True)
class Rule:
    """A rule of the network security group.

    Priorities stay below 500, where the cloud controller's start. Without a port it is for every protocol.
    """

    name: str
    priority: int
    description: str
    inbound: bool
    sources: tuple[str, ...]
    destinations: tuple[str, ...]
    port: int | None = None
    allows: bool = True


def security_rules(plan: Plan) -> list[Rule]:
    access, open_ranges, anyone = plan.access, plan.egress.open_ranges, ("*",)
    masters, rules = (str(plan.vnet.master_range),), []
    if access.api_name:
        about = "The Kubernetes API, through the public load balancer"
        rules.append(Rule("allow_kube_tls", 100, about, True, access.api_sources or anyone, masters, API_PORT))
    if access.ssh_sources:
        target = (str(plan.jumpbox.address),) if plan.jumpbox and plan.jumpbox.address else masters
        rules.append(Rule("allow_ssh", 101, "SSH to the jumpbox or the masters", True, access.ssh_sources, target, 22))
    if open_ranges is not None:
        for index, tag in enumerate(_AZURE_SERVICES):
            rules.append(Rule(f"allow_{tag}", 200 + index, "A service of Azure's own", False, anyone, (tag,), 443))
        installed = {release.listed_as.lower() for release in plan.addons.releases}
        for index, (name, (driver, port)) in enumerate(_MOUNT_PORTS.items()):
            if driver in installed:
                rules.append(Rule(f"allow_{name}", 220 + index, "Mounts of volumes", False, anyone, ("Storage",), port))
        if open_ranges:
            rules.append(Rule("allow_outbound", 210, "The proxy and allowedOutboundRanges", False, anyone, open_ranges))
        rules.append(Rule("block_outbound", 499, "blockOutboundInternet", False, anyone, ("Internet",), allows=False))
    return rules
