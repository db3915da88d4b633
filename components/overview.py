"""The cluster in a reviewer's terms, kept in state so that a preview shows it before and after."""

import pulumi

from kubewright.plan.types import Plan
from kubewright.plan.update.overview import OVERVIEW_TYPE, overview_of


class Overview(pulumi.ComponentResource):
    """A cluster's sizes and versions, for `kubewright summary`. No Azure resource shows a pool's count.

    It waits for `after`, so the rest of an update that failed is still a change in the next preview.
    """

    def __init__(self, plan: Plan, parent: pulumi.Resource, *, after: pulumi.Input[pulumi.Resource]) -> None:
        options = pulumi.ResourceOptions(parent=parent, depends_on=[after])
        super().__init__(OVERVIEW_TYPE, f"{parent.pulumi_resource_name}-roster", overview_of(plan), options)
        self.register_outputs({})
