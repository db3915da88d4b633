"""The schema as a plain tree, for code that walks a model before pydantic has seen it."""

import typing
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from ..aks_engine.field_support import BY_NAME, FieldSupport, load_field_support
from ..fields import Section, is_required
from ..schema import ApiModel


@dataclass
class Shape:
    """The kind of value that a field takes.

    `opaque` is a field outside the schema, of which only its entry in the support tables is known.
    """

    kind: Literal["object", "list", "map", "text", "boolean", "number", "opaque"]
    fields: dict[str, "Shape"] = field(default_factory=dict)
    item: "Shape | None" = None
    choices: tuple[str | int, ...] = ()
    required: bool = False
    in_schema: bool = False
    support: FieldSupport | None = None


@cache
def model_shape() -> Shape:
    root = _shape(ApiModel)
    for path, support in load_field_support().items():
        if path.startswith(BY_NAME):
            continue
        shape = root
        for step in path.split("."):
            shape.kind = "object"
            shape = shape.fields.setdefault(step.removesuffix("[]"), Shape("opaque"))
            shape = shape.item if step.endswith("[]") and shape.item else shape
        shape.support = support
    _add_unread_role_settings(root.fields["properties"])
    return root


def _add_unread_role_settings(properties: Shape) -> None:
    """Adds the fields that aks-engine accepted for a role and never read.

    aks-engine let masters and pools repeat the whole kubernetesConfig, and read only kubeletConfig from it.
    """
    support = FieldSupport(
        "Only kubeletConfig is read here, as in aks-engine.",
        "ignored",
        "Remove it, or move it to orchestratorProfile.kubernetesConfig.",
    )
    names = properties.fields["orchestratorProfile"].fields["kubernetesConfig"].fields
    for role in filter(None, (properties.fields["masterProfile"], properties.fields["agentPoolProfiles"].item)):
        for name in names:
            role.fields["kubernetesConfig"].fields.setdefault(name, Shape("opaque", support=support))


def _shape(annotation: Any) -> Shape:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return Shape("number" if isinstance(arguments[0], int) else "text", choices=arguments)
    if origin is tuple:
        return Shape("list", item=_shape(arguments[0]))
    if origin is dict:
        return Shape("map", item=_shape(arguments[1]))
    if origin is not None:  # Annotated[X, ...] or X | None
        return _shape(arguments[0])
    if issubclass(annotation, Section):
        section = Shape("object")
        for name, info in annotation.model_fields.items():
            shape = section.fields[info.alias or name] = _shape(info.annotation)
            shape.required, shape.in_schema = is_required(info), True
        return section
    return Shape("boolean" if annotation is bool else "number" if annotation in (int, float) else "text")
