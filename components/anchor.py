"""Holds a stack to the cluster that it first built."""

from collections.abc import Mapping

import pulumi
import pulumi_random as random
from pulumi_azure_native import resources

from kubewright.plan.types import Plan

from .part import Part


class Anchor(Part):
    """Every Azure name follows from these three settings, so with another value the record would not be found, and
    Pulumi would build an empty cluster and delete this one. Only state remembers the old values.

    The resource groups are made here, so nothing in Azure changes before the check has passed.
    """

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource) -> None:
        super().__init__(name, plan, parent)
        wanted = {
            "location": plan.location,
            "properties.masterProfile.dnsPrefix": plan.names.cluster,
            "azure-native:subscriptionId": plan.subscription.id.lower(),
        }

        def check(first: Mapping[str, str] | None) -> str:
            for setting, value in (first or {}).items():
                if wanted[setting] != value:
                    raise pulumi.RunError(
                        f"{setting}: This is {value} in the running cluster, and changing it would delete that cluster "
                        "with its data. Set it back, or raise guardProfile.clusterGeneration if that is what you want."
                    )
            return plan.location

        memory = random.RandomId(name, byte_length=1, keepers=wanted, opts=self._options(ignore_changes=["keepers"]))
        self._location = memory.keepers.apply(check)
        self.register_outputs({})

    def group(self, name: str, azure_name: str, opts: pulumi.ResourceOptions) -> resources.ResourceGroup:
        arguments = self._placed(azure_name)
        arguments["location"] = self._location
        return resources.ResourceGroup(name, **arguments, opts=opts)
