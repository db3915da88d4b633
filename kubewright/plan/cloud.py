"""The cloud's endpoints."""

from kubewright.model.schema import CustomCloudProfile

from .catalog import catalog
from .types import Cloud


def plan_cloud(profile: CustomCloudProfile) -> Cloud:
    public, given = catalog()["publicCloud"], profile.environment
    resource_manager = (given.resource_manager_endpoint or public["resourceManager"]).rstrip("/")
    return Cloud(
        name=given.name or public["name"],
        is_public=resource_manager == public["resourceManager"],
        resource_manager=resource_manager,
        resource_manager_audience=given.token_audience or f"{resource_manager}/",
        storage_suffix=given.storage_endpoint_suffix or public["storageSuffix"],
        storage_audience=given.resource_identifiers.storage or public["storageAudience"],
        vm_dns_suffix=given.resource_manager_vm_dns_suffix or public["vmDnsSuffix"],
        metadata_address=str(given.instance_metadata_address or public["metadataAddress"]),
        host_address=str(given.host_address or public["hostAddress"]),
        root_certificates=profile.custom_cloud_root_certificates or "",
    )
