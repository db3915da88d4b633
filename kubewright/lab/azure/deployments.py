"""Template deployments, as far as a template has literal resources, and outputs that read a property of one."""

import re
from collections.abc import Callable

from . import documents as kinds
from .documents import Document, dig
from .errors import AzureError, not_modelled, refuse_if
from .handler import Context, Handler
from .identity.vaults import check_api_version

_REFERENCE = re.compile(r"\[reference\(resourceId\((?P<id>[^)]*)\), '(?P<version>[\d-]+)'\)\.(?P<property>\w+)\]")


class Deployments(Handler):
    """Template deployments. Deleting one leaves what it made."""

    kind = kinds.DEPLOYMENT
    name_pattern = r"[\w().-]{1,64}"
    regional = False

    def __init__(self, context: Context, put: Callable[[str, Document], Document]) -> None:
        super().__init__(context)
        self._put = put

    def admit(self, new: Document, old: Document | None) -> None:
        template = dig(new, "properties.template", {})
        missing = {"$schema", "contentVersion", "resources"} - template.keys()
        refuse_if(missing, "InvalidRequestContent", f"The template lacks {sorted(missing)}.")
        if dig(new, "properties.mode") != "Incremental" or template.keys() & {"parameters", "variables"}:
            raise not_modelled("a deployment other than an incremental one of literal values")
        for resource in template["resources"]:
            check_api_version(resource["type"], resource["apiVersion"])

    def provision(self, document: Document, old: Document | None) -> None:
        template, made = document["properties"]["template"], {}
        for resource in template["resources"]:
            body = {key: value for key, value in resource.items() if key not in ("type", "apiVersion", "name")}
            resource_id = _resource_id(document, resource["type"], *resource["name"].split("/"))
            made[resource_id] = self._put(resource_id, body)
        outputs = {}
        for name, output in template.get("outputs", {}).items():
            if not (match := _REFERENCE.fullmatch(output["value"])):
                raise not_modelled(f"the expression {output['value']}")
            kind, *names = re.findall(r"'([^']*)'", match["id"])
            check_api_version(kind, match["version"])
            value = dig(made.get(_resource_id(document, kind, *names)), f"properties.{match['property']}")
            if value is None:
                raise AzureError(400, "DeploymentOutputEvaluationFailed", f"The output '{name}' cannot be evaluated.")
            outputs[name] = {"type": output["type"].title(), "value": value}
        document["properties"]["outputs"] = outputs

    def describe(self, document: Document, view: Document, instance_view: bool) -> None:
        del view["properties"]["template"]


def _resource_id(deployment: Document, kind: str, *names: str) -> str:
    namespace, *types = kind.split("/")
    refuse_if(len(types) != len(names), "InvalidTemplate", f"The name of a {kind} has {len(types)} segments.")
    path = "/".join(step for pair in zip(types, names, strict=True) for step in pair)
    return f"{kinds.group_of(deployment['id'])}/providers/{namespace}/{path}"
