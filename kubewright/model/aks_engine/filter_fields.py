"""Reports the fields of a model that are not supported, and keeps those that the schema honours."""

from collections.abc import Callable
from typing import Any

from ..problems import KeyPath, Problems
from ..reading.shapes import Shape, model_shape
from .field_support import FieldSupport, Verdict

Judge = Callable[[KeyPath, Any, FieldSupport, Verdict], bool]

_OUTCOMES = {
    "translated": ("", "Remove it."),
    "ignored": ("This has no effect. ", "Remove it."),
    "dead": ("This cannot be built. ", "Remove it."),
    "unsupported": ("This is not supported yet. ", "Remove it."),
}


def filter_fields(data: dict[str, Any], problems: Problems) -> dict[str, Any]:
    """Reports missing fields, and every field that will not be built as written."""

    def report(path: KeyPath, value: Any, support: FieldSupport, verdict: Verdict) -> bool:
        lead, fix = _OUTCOMES[verdict]
        successor = support.successor_of(value)
        add = problems.warn if verdict in ("translated", "ignored") else problems.error
        add(
            path,
            lead + support.reason,
            support.fix or (f"Write {successor}." if successor else fix),
            support.quotable(value),
        )
        return False

    kept = filter_by_support(data, report)
    return dict(_schema_part(kept, model_shape(), (), problems))


def filter_by_support(data: Any, keep: Judge, shape: Shape | None = None, path: KeyPath = ()) -> Any:
    """A copy without nulls or the fields for which `keep` says no. It is asked about all but honoured ones."""
    shape = shape or model_shape()
    if isinstance(data, list) and shape.item:
        return [filter_by_support(item, keep, shape.item, (*path, index)) for index, item in enumerate(data)]
    if not isinstance(data, dict) or shape.kind == "opaque":
        return data
    kept = {}
    for key, value in data.items():
        child = shape.fields.get(key) or shape.item
        if value is None or child is None:
            continue
        verdict = child.support.verdict(value) if child.support else "honoured"
        if not child.support or verdict == "honoured" or keep((*path, key), value, child.support, verdict):
            kept[key] = filter_by_support(value, keep, child, (*path, key))
        elif verdict == "translated" and (successor := child.support.successor_of(value)):
            kept[key] = successor
    return kept


def _schema_part(data: Any, shape: Shape, path: KeyPath, problems: Problems) -> Any:
    if isinstance(data, list) and shape.item:
        return [_schema_part(item, shape.item, (*path, index), problems) for index, item in enumerate(data)]
    if not isinstance(data, dict) or shape.kind != "object":
        return data
    for key, child in shape.fields.items():
        if child.required and key not in data:
            problems.error((*path, key), "This field is required.", "Add it.")
    return {
        key: _schema_part(value, shape.fields[key], (*path, key), problems)
        for key, value in data.items()
        if shape.fields[key].in_schema
    }
