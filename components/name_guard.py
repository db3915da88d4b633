"""Holds a stack to the cluster that it has built."""

from collections.abc import Mapping
from functools import partial

import pulumi
import pulumi_random as random
from pulumi_azure_native import resources

from kubewright.plan.locator import LOCATOR_OUTPUT, locator_of
from kubewright.plan.names import groups_of, plan_names, with_own_groups
from kubewright.plan.types import Plan, Subscription

from .base import ClusterComponent
from .live import was_ever_built

_REGION, _PREFIX, _SUBSCRIPTION = "location", "properties.masterProfile.dnsPrefix", "azure-native:subscriptionId"
_GROUPS = "properties.resourceGroupProfile."


class NameGuard(ClusterComponent):
    """The guard that refuses another region, DNS prefix, subscription or group name for a stack that has a cluster.

    Every Azure name follows from these settings, so with another value the record would not be found, and
    Pulumi would build an empty cluster and delete this one. Only state remembers the old values.

    A first update that made no master may correct them. A program can read a value in state or change it, but not
    both in one run, so each correction adds an entry to a chain, and every entry is checked.

    The resource groups are made here, so nothing in Azure changes before the check has passed.
    """

    type_token = "kubewright:index:Anchor"

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource) -> None:
        super().__init__(name, plan, parent)
        self._wanted = {
            _REGION: plan.location,
            _PREFIX: plan.names.cluster,
            _SUBSCRIPTION: plan.subscription.id.lower(),
        }
        default = groups_of(plan_names(plan.names.cluster, None, plan.location, plan.subscription))
        own = {key: name for key, name in groups_of(plan.names).items() if name != default[key]}
        self._wanted |= {_GROUPS + key: name for key, name in own.items()}
        self._location = self._check_from(0)
        # Here and not on the cluster, whose outputs are stored only once an update has succeeded.
        self.register_outputs({LOCATOR_OUTPUT: self._location.apply(lambda _: locator_of(plan).model_dump_json())})

    def group(self, name: str, azure_name: str, opts: pulumi.ResourceOptions) -> resources.ResourceGroup:
        arguments = self._placed(azure_name)
        arguments["location"] = self._location
        return resources.ResourceGroup(name, **arguments, opts=opts)

    def _check_from(self, index: int) -> pulumi.Output[str]:
        """Checks this entry and those after it, and then gives the region."""
        entry = self._remember(self._named(str(index)) if index else self._prefix, self._wanted, overwrite=False)
        return entry.apply(partial(self._check_entry, index))

    def _check_entry(self, index: int, settings: Mapping[str, str]) -> pulumi.Output[str]:
        changed = [
            setting for setting in {**settings, **self._wanted} if self._wanted.get(setting) != settings.get(setting)
        ]
        if changed and self._may_have_a_cluster(settings):
            was = settings.get(changed[0], "unset")
            raise pulumi.RunError(
                f"{changed[0]}: This is {was} in the running cluster, and changing it would delete "
                "that cluster with its data. Set it back, or raise guardProfile.clusterGeneration if that is what you "
                "want. If its first update never finished, set it back and run `pulumi destroy` first."
            )
        more = {"hasNext": "true" if changed else "false"}
        link = self._remember(self._named(f"after-{index}"), more, overwrite=bool(changed))
        return link.apply(
            lambda kept: self._check_from(index + 1) if kept["hasNext"] == "true" else self._plan.location
        )

    def _may_have_a_cluster(self, settings: Mapping[str, str]) -> bool:
        # The provider cannot look into another subscription than its own.
        if settings[_SUBSCRIPTION] != self._wanted[_SUBSCRIPTION]:
            return True
        names = plan_names(settings[_PREFIX], None, settings[_REGION], Subscription(settings[_SUBSCRIPTION]))
        own = {key.removeprefix(_GROUPS): name for key, name in settings.items()}
        return was_ever_built(with_own_groups(names, own), pulumi.InvokeOptions(parent=self))

    def _remember(self, name: str, values: Mapping[str, str], *, overwrite: bool) -> pulumi.Output[Mapping[str, str]]:
        """A resource that exists only in state. It gives its earlier values, unless it is new or overwritten."""
        options = self._options(ignore_changes=[] if overwrite else ["keepers"])
        return random.RandomId(name, byte_length=1, keepers=values, opts=options).keepers.apply(
            lambda kept: kept or values
        )
