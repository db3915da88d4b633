"""Who signs in as what, and with which keys."""

from collections.abc import Callable, Mapping

from kubewright.model.problems import Problems
from kubewright.model.schema import ApiModel

from .identity_types import IdentityPlan
from .types import Cloud, Machine, Names, Subscription

SecretReader = Callable[..., str | None]


def plan_identity(
    model: ApiModel,
    names: Names,
    cloud: Cloud,
    subscription: Subscription,
    read_secret: SecretReader | None,
    problems: Problems,
) -> IdentityPlan:
    return IdentityPlan()


def kept_by_agents(identity: IdentityPlan) -> Mapping[str, object]:
    """What agents get at their first boot, so that a change of it replaces them. Unset values are left out."""
    return {}


def adapt_machine(machine: Machine, identity: IdentityPlan, *, master: bool) -> Machine:
    """Adds the downloads and kubelet flags that an identity needs."""
    return machine
