"""Everything that can be known about a model offline. `kubewright check` and every preview go through here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Network

from kubewright.model.checks import machine_profiles
from kubewright.model.load import ModelSource, load_model
from kubewright.model.problems import KUBERNETES, Problem, Problems
from kubewright.model.schema import AgentPoolProfile, ApiModel
from kubewright.plan.build import build_plan
from kubewright.plan.existing_vnet import SubnetFacts, VnetFacts, VnetReader
from kubewright.plan.types import Plan, Subscription
from kubewright.render.bundles import converge_bundle, join_bundle
from kubewright.render.delivery import (
    MOST_CUSTOM_DATA_BYTES,
    MOST_SCRIPT_BYTES,
    custom_data,
    extension_script,
    join_secrets,
    launch_script,
)

# Stands in where a model is only checked or rendered, and has no region of its own.
OFFLINE_LOCATION = "westeurope"


@dataclass(frozen=True)
class Review:
    plan: Plan
    warnings: list[Problem]


def stated_subnets(ranges: Mapping[str, IPv4Network]) -> VnetReader:
    """For offline use: all that is known of an existing VNet is the ranges that the user states."""
    return lambda _: VnetFacts({name.lower(): SubnetFacts(network) for name, network in ranges.items()})


def review(
    source: ModelSource,
    default_location: str | None,
    subscription: Callable[[], Subscription] = Subscription,
    read_vnet: VnetReader | None = None,
) -> Review:
    """Raises ModelError, with every problem found, unless the model can be built.

    `subscription` is called only for a good model, so a bad one is refused without an Azure account.
    """
    problems, read_vnet = Problems(hide_values=source.secret), cache(read_vnet or stated_subnets({}))
    model = load_model(source, problems)
    location = model.location or default_location
    if not location:
        fix = "Set it here, or run `pulumi config set azure-native:location westeurope`."
        problems.error(("location",), "No region is given.", fix)
    location = location or OFFLINE_LOCATION
    _check_payloads(model, build_plan(model, location, Subscription(), read_vnet, problems), problems)
    problems.raise_errors()
    return Review(build_plan(model, location, subscription(), read_vnet, problems), list(problems))


def _check_payloads(model: ApiModel, plan: Plan, problems: Problems) -> None:
    fix = "Shorten customCloudRootCertificates, sysctldConfig, the flags or the labels."
    pools = {pool.name: pool for pool in plan.pools}
    for path, profile in machine_profiles(model):
        if isinstance(profile, AgentPoolProfile):
            pool = pools[profile.name]
            # A certificate and a token of about their real size.
            machine, script = (
                pool.machine,
                extension_script(join_bundle(plan, pool), join_secrets(pool, "x" * 2048, "x" * 16)),
            )
        else:
            machine, script = plan.masters.machine, launch_script(converge_bundle(plan, plan.masters.slots[0]))
        for what, text, limit in (
            ("Custom data", custom_data(plan, machine), MOST_CUSTOM_DATA_BYTES),
            ("The setup script", script, MOST_SCRIPT_BYTES),
        ):
            if (size := len(text.encode())) > limit and not problems.failed(path, KUBERNETES):
                problems.error(path, f"{what} would be {size:,} bytes, and Azure takes {limit:,}.", fix)
