"""The base of the cluster's components."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import pulumi
from pydantic.alias_generators import to_camel

from kubewright.plan.types import Plan

from .inputs import ModelInputs

T = TypeVar("T")


class ClusterComponent(pulumi.ComponentResource):
    """One concern of a cluster. Its resources are named after it, so that two clusters can share a stack."""

    # Its type in URNs, which is a stored format and so follows from no Python name.
    type_token: ClassVar[str] = "kubewright:index:Part"

    def __init__(
        self, name: str, plan: Plan, parent: pulumi.Resource, *, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        self._prefix = name
        self._plan = plan
        self._inputs: ModelInputs = getattr(parent, "_inputs", None) or ModelInputs()
        # A user's own subclass that names none has the type that it always had.
        token = vars(type(self)).get("type_token", f"kubewright:index:{type(self).__name__}")
        super().__init__(token, name, None, pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(parent=parent)))

    def _register(self, **outputs: object) -> None:
        """Registers outputs under the camel-case names that Pulumi's state has everywhere."""
        self.register_outputs({to_camel(name): value for name, value in outputs.items()})

    def _named(self, suffix: str) -> str:
        return f"{self._prefix}-{suffix}"

    def _options(self, **options: Any) -> pulumi.ResourceOptions:
        return pulumi.ResourceOptions(parent=self, **options)

    def _protected(self, **options: Any) -> pulumi.ResourceOptions:
        """Resource options that honour deletion protection, for what holds the cluster's data or the keys to it."""
        return self._options(protect=self._plan.operations.protects or None, **options)

    def _from_model(self, value: T) -> pulumi.Input[T]:
        """A value from the model as an input.

        Pulumi says only that some value of the model is secret, so all that may hold one is made secret.
        """
        return pulumi.Output.secret(value) if self._plan.has_secrets else value

    def _marked(self, value: pulumi.Input[str]) -> pulumi.Output[str]:
        """A value of the plan, as secret or unknown as the Output that it came from."""
        return pulumi.Output.from_input(self._inputs.marked(value))

    def _placed(self, group: pulumi.Input[str], tags: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The arguments that every regional resource takes."""
        tags = dict(self._plan.tags if tags is None else tags)
        return {
            "resource_group_name": group,
            "location": self._plan.location,
            "tags": self._from_model(tags) if tags else None,
        }
