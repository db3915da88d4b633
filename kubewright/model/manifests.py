"""The manifests and values files in a model. No message quotes them, since they may hold secrets."""

import base64
from typing import Any

import yaml

from .problems import KeyPath, Problems

# A protected parameter reaches the script as one variable, and Linux takes 128 KiB in one.
MOST_TEXT_BYTES = 100_000
# Every version of these groups but those listed is gone from the oldest Kubernetes that kubewright builds.
_SERVED = {
    "extensions": (),
    "autoscaling": ("v1", "v2"),
    **dict.fromkeys(
        ("apps", "batch", "policy", "rbac.authorization.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io"),
        ("v1",),
    ),
}
_GONE_FROM_BETA = (
    "Ingress IngressClass PriorityClass StorageClass CSIDriver "
    "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
)


def manifest_text(data: str) -> str:
    """A manifest, decoded if it is in base64. aks-engine wanted base64. A manifest has colons, which base64 has not."""
    try:
        return base64.b64decode("".join(data.split()), validate=True).decode("utf-8-sig")
    except ValueError:
        return data


def documents(text: str, path: KeyPath, problems: Problems) -> list[dict[str, Any]]:
    """The objects of a YAML stream, with every scalar as text."""
    if len(text) > MOST_TEXT_BYTES:
        problems.error(path, f"A master takes {MOST_TEXT_BYTES:,} bytes at most.", "Publish it as a chart instead.")
        return []
    try:
        # Not the loader in C, which deep nesting would crash.
        found = [document for document in yaml.load_all(text, Loader=yaml.BaseLoader) if document]
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problems.error(
            path, f"This is not valid YAML{f', at its line {mark.line + 1}' if mark else ''}.", "Correct it."
        )
        return []
    if not all(isinstance(document, dict) for document in found):
        problems.error(path, "This does not hold YAML objects.", "Give the file's text. `data` may also be its base64.")
        return []
    return found


def manifest_objects(data: str, path: KeyPath, problems: Problems) -> list[dict[str, Any]]:
    objects: list[Any] = []
    for document in documents(manifest_text(data), path, problems):
        kind = document.get("kind")
        is_list = isinstance(kind, str) and kind.endswith("List") and isinstance(document.get("items"), list)
        objects += document["items"] if is_list else [document]
    if not objects:
        problems.error(path, "This manifest has no objects.", "Add one, or remove it.")
    for number, item in enumerate(objects, 1):
        if not all(isinstance(_dig(item, *keys), str) for keys in (["apiVersion"], ["kind"], ["metadata", "name"])):
            problems.error(path, f"Its object {number} lacks apiVersion, kind or metadata.name.", "Add them.")
            return []
        if not _is_served(item["apiVersion"], item["kind"]):
            cause = (
                f"Its object {number} is a {item['kind']} of {item['apiVersion']}, which Kubernetes no longer serves."
            )
            problems.error(path, cause, "Bring the manifest up to date.")
    return objects


def container_fields(objects: list[dict[str, Any]], field: str) -> list[str]:
    """The names or the images of a manifest's containers, each once."""
    places = (["spec"], ["spec", "template", "spec"], ["spec", "jobTemplate", "spec", "template", "spec"])
    kinds = ("Pod", "Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob")
    lists = (
        _dig(item, *place, key)
        for item in objects
        if item["kind"] in kinds
        for place in places
        for key in ("initContainers", "containers")
    )
    values = (_dig(container, field) for found in lists if isinstance(found, list) for container in found)
    return list(dict.fromkeys(value for value in values if isinstance(value, str)))


def _is_served(api_version: str, kind: str) -> bool:
    group, _, version = api_version.rpartition("/")
    if group in _SERVED:
        return version in _SERVED[group]
    return not (group.endswith(".k8s.io") and version == "v1beta1" and kind in _GONE_FROM_BETA.split())


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
