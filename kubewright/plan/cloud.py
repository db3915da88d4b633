"""The cloud's endpoints: from the region, from an Azure Stack Hub's portal, or as the model gives them."""

import re
from collections.abc import Mapping
from typing import Any

from kubewright.model.problems import POOLS, PROPERTIES, Problems
from kubewright.model.schema import ApiModel

from .catalog import catalog
from .types import Cloud

STACK_HUB = "AzureStackCloud"
_PATH = (*PROPERTIES, "customCloudProfile")


def plan_cloud(model: ApiModel, location: str, problems: Problems) -> Cloud:
    profile, every = model.properties.custom_cloud_profile, catalog()["everyCloud"]
    clouds = catalog()["clouds"].items()
    name, known = next(item for item in clouds if location.startswith(tuple(item[1]["regions"])))
    base: Mapping[str, Any] = known
    given = profile.environment
    if profile.portal_url:
        name, base = STACK_HUB, {**known, **_stack_hub(profile.portal_url, model.location, problems)}
    name, resource_manager = (
        given.name or name,
        (given.resource_manager_endpoint or base["resourceManager"]).rstrip("/"),
    )
    if name.lower() == STACK_HUB.lower():
        cause = "Azure Stack Hub may not serve the API versions that azure-native uses, nor managed identities."
        problems.warn(_PATH, cause, "Try a small cluster first, and set environment.tokenAudience from its metadata.")
    if given.instance_metadata_address and str(given.instance_metadata_address) != every["metadataAddress"]:
        cause = f"cloud-init and the cloud controller always ask {every['metadataAddress']}, whatever this says."
        problems.warn((*_PATH, "environment", "instanceMetadataAddress"), cause, "Remove it.")
    for index, pool in enumerate(model.properties.agent_pool_profiles):
        if name == "AzureChinaCloud" and pool.scale_set_priority == "Spot":
            problems.error((*POOLS, index, "scaleSetPriority"), "Azure China has no Spot VMs.", "Remove it.", "Spot")
    vault_suffix = given.key_vault_dns_suffix or base["vaultSuffix"]
    return Cloud(
        name=name,
        provider_environment=known["provider"] if resource_manager == known["resourceManager"] else None,
        resource_manager=resource_manager,
        resource_manager_audience=given.token_audience or f"{resource_manager}/",
        login=given.active_directory_endpoint or base["login"],
        storage_suffix=given.storage_endpoint_suffix or base["storageSuffix"],
        storage_audience=given.resource_identifiers.storage or every["storageAudience"],
        vault_suffix=vault_suffix,
        vault_audience=given.resource_identifiers.key_vault or f"https://{vault_suffix}",
        vm_dns_suffix=given.resource_manager_vm_dns_suffix or base["vmDnsSuffix"],
        microsoft_registry=base.get("microsoftRegistry", catalog()["images"]["microsoftRegistry"]),
        metadata_address=str(given.instance_metadata_address or every["metadataAddress"]),
        host_address=str(given.host_address or every["hostAddress"]),
        root_certificates=profile.custom_cloud_root_certificates or "",
    )


def _stack_hub(portal: str, location: str | None, problems: Problems) -> dict[str, Any]:
    match = re.fullmatch(r"https://portal\.([a-z0-9-]+)\.([a-z0-9.-]+)/?", portal.lower())
    if not match or (location or match[1]).lower() != match[1]:
        fix = f"Write it like https://portal.{location or 'REGION'}.example.com/."
        problems.error((*_PATH, "portalURL"), "This is not the portal of the model's region.", fix, portal)
        return {}
    region, domain = match.groups()
    return {
        "resourceManager": f"https://management.{region}.{domain}",
        "storageSuffix": f"{region}.{domain}",
        "vmDnsSuffix": f"cloudapp.{domain}",
        "vaultSuffix": f"vault.{region}.{domain}",
    }
