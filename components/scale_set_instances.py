"""Counts the instances of scale sets. The provider has no function that lists them, so this asks Resource Manager."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pulumi
from pulumi_azure_native import authorization

from kubewright.azure_sdk import FixedToken, trusting
from kubewright.plan.types import Plan
from kubewright.plan.update.observed import ObservedSet

_QUERY = "api-version=2024-11-01&$expand=instanceView"
_STOPPED = ("PowerState/stopped", "PowerState/deallocated")
_SIDE_BY_SIDE = 8


def read_scale_sets(plan: Plan, names: Sequence[str], parent: pulumi.Resource) -> dict[str, ObservedSet]:
    """Those that exist. One that cannot be listed has no count, and draws a warning."""
    if not names:
        return {}
    try:
        options = pulumi.InvokeOptions(parent=parent)
        token = authorization.get_client_token(plan.cloud.resource_manager_audience, options).token
        if not token:
            raise LookupError("The provider gave no token.")
        return _list_all(plan, names, token)
    except Exception as error:  # Pulumi raises no narrower type.
        reason = str(error).partition("\n")[0]
        pulumi.log.warn(f"The pools' instances cannot be listed, so a master will check them. {reason}", parent)
        return dict.fromkeys(names, ObservedSet(None))


def _list_all(plan: Plan, names: Sequence[str], token: str) -> dict[str, ObservedSet]:
    # The SDK's compute package takes longer to import than the rest of a preview's reads together.
    from azure.core import PipelineClient
    from azure.core.pipeline.policies import BearerTokenCredentialPolicy, RetryPolicy
    from azure.core.rest import HttpRequest

    policies: list[Any] = [RetryPolicy(retry_total=2), BearerTokenCredentialPolicy(FixedToken(token), "")]
    settings = {"connection_timeout": 10, "read_timeout": 60, **trusting(plan.cloud.root_certificates)}
    client: PipelineClient[Any, Any] = PipelineClient(plan.cloud.resource_manager, policies=policies, **settings)

    def count(name: str) -> ObservedSet | None:
        path = plan.resource_id(plan.names.node_group, f"Microsoft.Compute/virtualMachineScaleSets/{name}")
        url, instances = f"{plan.cloud.resource_manager}{path}/virtualMachines?{_QUERY}", []
        while url:
            response = client.send_request(HttpRequest("GET", url))
            if response.status_code == 404:
                return None
            response.raise_for_status()
            page = response.json()
            instances += [each["properties"] for each in page["value"]]
            url = page.get("nextLink")
        present = [each for each in instances if each.get("provisioningState") != "Deleting"]
        statuses = (status for each in present for status in each.get("instanceView", {}).get("statuses", ()))
        return ObservedSet(len(present), sum(status["code"] in _STOPPED for status in statuses))

    with client, ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        return {name: found for name, found in zip(names, pool.map(count, names), strict=True) if found}
