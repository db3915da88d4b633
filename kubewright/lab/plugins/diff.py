"""Differences between property trees."""

import json
from collections.abc import Iterator
from typing import Any

Properties = dict[str, Any]
# How the provider protocol writes a value that a preview cannot know.
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"


def changes(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each changed property path, with ADD, DELETE or UPDATE. An unknown value equals nothing that is in state."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            step = f".{key}" if key.isidentifier() else f"[{json.dumps(key)}]"
            yield from changes(old.get(key), new.get(key), (path + step).lstrip("."))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from changes(before, after, f"{path}[{index}]")
    elif old != new:
        yield path, "ADD" if old is None else "DELETE" if new is None else "UPDATE"


def with_drift(inputs: Any, old: Any, new: Any) -> Any:
    """`inputs`, with whatever changed from the `old` outputs to the `new` ones copied into it."""
    if old == new:
        return inputs
    if all(isinstance(value, dict) for value in (inputs, old, new)):
        drifted = {key: with_drift(inputs.get(key), old.get(key), new.get(key)) for key in inputs | old | new}
        return {key: value for key, value in drifted.items() if value is not None}
    if all(isinstance(value, list) for value in (inputs, old, new)) and len(inputs) == len(old) == len(new):
        return [with_drift(*triple) for triple in zip(inputs, old, new, strict=True)]
    return new
