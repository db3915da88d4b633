"""From a cluster's arguments to its plan, checked against what exists in Azure."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pulumi
from pulumi_azure_native import authorization

from kubewright.model.inputs import PENDING
from kubewright.model.load import ModelSource
from kubewright.model.problems import POOLS, Problems
from kubewright.plan.identity.types import UnreadableSecret, VaultSecret
from kubewright.plan.network.existing_vnet import VnetFacts
from kubewright.plan.types import Plan, Subscription
from kubewright.plan.update.guards import check_update
from kubewright.plan.update.record import RECORD_FORMAT
from kubewright.review import Review, review

from .agent_pool import AgentPool
from .existing_network import read_vnet
from .inputs import ModelInputs, are_created
from .live import LiveCluster
from .vault_reader import vault_reader

_OVERRIDES = "apiModelOverrides"


def model_source(
    inputs: ModelInputs,
    api_model: Mapping[str, object] | None,
    file: Path | str | None,
    pools: Sequence[AgentPool],
    *,
    has_secrets: bool,
) -> ModelSource:
    """The layers of a model, in order: its file, `api_model`, the pools of the program, and the stack's overrides."""
    overlay, names = inputs.resolve(api_model), [pool.profile["name"] for pool in pools]
    if isinstance(file, pulumi.Output):
        inputs.problems.error(("api_model_file",), "A file's name cannot be an Output.", "Give it as text.")
    layers: list[Mapping[str, object]] = []
    for index, pool in enumerate(pools):
        profile = inputs.resolve(pool.profile, (*POOLS, index))
        layers.append({"properties": {"agentPoolProfiles": [profile]}})
        if pool.is_claimed or (profile["name"] and profile["name"] in names[:index]):
            cause = f"The pool {profile['name']} is given twice, or to two clusters."
            inputs.problems.error(("pools", index), cause, "Declare an AgentPool for each use.")
        pool.is_claimed = True
    inputs.problems.raise_errors()
    if overrides := pulumi.Config("kubewright").get_object(_OVERRIDES):
        layers.append(overrides)
    is_secret = has_secrets or bool(inputs.secrets) or pulumi.runtime.is_config_secret(f"kubewright:{_OVERRIDES}")
    return ModelSource(Path(file) if file else None, overlay, is_secret, tuple(layers), frozenset(inputs.stand_ins))


def plan_cluster(
    cluster: pulumi.Resource,
    inputs: ModelInputs,
    source: ModelSource,
    location: pulumi.Input[str] | None,
    dependencies: Sequence[pulumi.Input[Any]],
) -> tuple[Plan, LiveCluster]:
    """Plans the cluster and this update of it.

    Raises ModelError for a model that cannot be built, or that the running cluster cannot be changed to.
    """
    region = inputs.resolve(location, ("location",)) or pulumi.Config("azure-native").get("location")
    inputs.problems.raise_errors()
    is_early = not all(are_created(each, cluster) for each in dependencies) and pulumi.runtime.is_dry_run()
    result = _review(cluster, source, region, is_early=is_early)
    plan = replace(result.plan, is_provisional=is_early or bool(source.stand_ins))
    if cluster.get_provider("azure-native:resources:ResourceGroup") is None:
        _check_default_provider(plan)
    if inputs.unknown_paths:
        pulumi.log.info(
            f"Not known until the update: {', '.join(inputs.unknown_paths)}. It checks them before it changes the "
            "cluster, and may give pools other names than this preview shows.",
            cluster,
        )
    live = LiveCluster(plan, cluster)
    problems = Problems(hide_values=source.secret, pending=set(result.pending))
    if live.record and live.record["format"] > RECORD_FORMAT:
        problems.error((), "A newer kubewright last updated this cluster.", "Upgrade kubewright.")
    else:
        check_update(plan, live.observed, live.update, problems)
    problems.raise_errors()
    for warning in (*result.warnings, *problems):
        pulumi.log.warn(str(warning), cluster)
    return plan, live


def _review(cluster: pulumi.Resource, source: ModelSource, region: str | None, *, is_early: bool) -> Review:
    """Checks the model, with what it needs from Azure.

    `is_early` says that this preview has yet to create something that the cluster depends on.
    """
    options = pulumi.InvokeOptions(parent=cluster)
    read_from_vault = vault_reader(options)

    def subscription() -> Subscription:
        client = authorization.get_client_config(options)
        return Subscription(client.subscription_id, client.tenant_id)

    def vnet(vnet_id: str) -> VnetFacts | None:
        if source.stand_ins and PENDING in vnet_id:
            return VnetFacts()
        facts = read_vnet(vnet_id, options)
        return replace(facts or VnetFacts(), may_grow=True) if is_early else facts

    def secret(wanted: VaultSecret) -> str | None:
        if any(stand_in in wanted.address for stand_in in source.stand_ins) or (
            source.stand_ins and PENDING in wanted.address
        ):
            return None
        try:
            return read_from_vault(wanted)
        except UnreadableSecret:
            if is_early:
                return None
            raise

    return review(source, region, subscription, vnet, secret)


def _check_default_provider(plan: Plan) -> None:
    """Refuses a region of another cloud than the provider's. Only the default provider's settings can be read."""
    given = pulumi.Config("azure-native").get("environment") or os.environ.get("ARM_ENVIRONMENT") or "public"
    if (wanted := plan.cloud.provider_environment) and wanted not in given.lower():
        problems, cause = Problems(), f"This region is in {plan.cloud.name}, and the provider is set to another cloud."
        problems.error(("location",), cause, f"Run `pulumi config set azure-native:environment {wanted}`.")
        problems.raise_errors()
