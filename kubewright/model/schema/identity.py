"""Identity and encryption. Each class adds its fields to the section that it is named after."""

from typing import Annotated

from pydantic import Field

from ..fields import Section, matching

IdentityName = Annotated[
    str,
    matching(
        r"[A-Za-z0-9][\w-]{2,127}",
        "This is not a name for a new managed identity.",
        "Use 3 to 128 letters, digits, hyphens and underscores. An existing identity is not supported yet.",
    ),
]


class IdentityProperties(Section):
    pass


class IdentityKubernetesConfig(Section):
    user_assigned_id: IdentityName | None = Field(None, alias="userAssignedID")
    """The name of the identity that is made for the masters. Unlike in aks-engine, agents do not get it."""


class IdentityLinuxProfile(Section):
    pass
