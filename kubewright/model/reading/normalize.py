"""Turns a parsed file into plain data with canonical keys and values, however it was spelt."""

import difflib
import json
import re
from collections.abc import Iterable
from typing import Any

from ..problems import KeyPath, Problems
from .parser import Bare, Entry, Node, Object
from .shapes import Shape, model_shape

_OPAQUE = Shape("opaque")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_KIND_NAMES = {"object": "an object", "map": "an object", "list": "a list"}
# Fields in which space at either end is part of the value.
_VERBATIM = ("content", "data", "values", "secret", "adminPassword", "realmPassword")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_RELEASE_THAT_MAY_HAVE_LOST_A_ZERO = re.compile(r"1\.([3-9]|\d0)")


def normalize(node: Node, problems: Problems) -> dict[str, Any]:
    """Parsed data with the schema's own spelling of keys and values.

    Blank values are left out. A null is kept, so that a model can unset what its base sets.
    """
    if not isinstance(node, Object):
        problems.error((), "The model is empty or is not an object.", "Start it with apiVersion and properties.")
        problems.raise_errors()
    return dict(_value(node, model_shape(), (), problems))


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    spellings = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=cutoff)
    return spellings[close[0]] if close else None


def _value(node: Node, shape: Shape, path: KeyPath, problems: Problems) -> Any:
    if node is None or (isinstance(node, str) and not node.strip()):
        return None
    if isinstance(node, str) and _HALF_A_CHARACTER.search(node):
        problems.error(
            path, "This has half of a character, such as a lone \\ud83d.", "Remove it, or write both halves."
        )
        return None
    if isinstance(node, Object) and shape.kind in ("object", "map", "opaque"):
        return _object(node, shape, path, problems)
    if isinstance(node, list) and shape.kind in ("list", "opaque"):
        items = [item for item in node if item is not None and not (isinstance(item, str) and not item.strip())]
        return [_value(item, shape.item or _OPAQUE, (*path, index), problems) for index, item in enumerate(items)]
    if isinstance(node, str) and shape.kind not in _KIND_NAMES:
        return _scalar(node, shape, path, problems)
    expected = _KIND_NAMES.get(shape.kind, "a single value")
    # The value is not quoted: put in the wrong place, it could be anything.
    problems.error(path, f"This must be {expected}.", "Check its brackets or its indentation.")
    return None


def _object(node: Object, shape: Shape, path: KeyPath, problems: Problems) -> dict[str, Any]:
    spellings = {name.lower(): name for name in shape.fields}
    data: dict[str, Any] = {}
    seen: dict[str, tuple[Entry, Any]] = {}
    for entry in node.entries:
        if _HALF_A_CHARACTER.search(entry.key):
            problems.error(path, "A key here has half of a character.", "Remove it, or write both halves.")
            continue
        key = spellings.get(entry.key.strip().lower(), entry.key)
        here = (*path, key)
        if here == ("$schema",):
            continue
        if entry.position:
            problems.positions[here] = entry.position
        if shape.kind == "object" and key not in shape.fields:
            match = suggestion(key, shape.fields)
            problems.error(here, "There is no such field.", f"Did you mean {match}?" if match else "Remove it.")
            continue
        value = _value(entry.value, shape.fields.get(key) or shape.item or _OPAQUE, here, problems)
        if shape.kind == "map" and isinstance(entry.value, str) and value is None:
            value = ""
        if key in seen and seen[key][1] != value:
            first = seen[key][0]
            where = f"on line {first.position.line}" if first.position else f"as {first.key}"
            problems.error(here, f"This key is also given {where}, with another value.", "Keep one of them.")
        seen[key] = entry, value
        if value is not None or entry.value is None:
            data[key] = value
    return data


def _scalar(node: str, shape: Shape, path: KeyPath, problems: Problems) -> Any:
    if path[-1] in _VERBATIM:
        return str(node)
    text = node.strip()
    if isinstance(node, Bare) and path[-1] in ("orchestratorRelease", "orchestratorVersion"):
        _refuse_ambiguous_release(text, path, problems)
    if shape.kind == "boolean":
        return _BOOLEANS.get(text.lower(), text)
    if shape.kind == "number":
        return _number(text)
    if shape.kind == "opaque":
        return _opaque(text) if isinstance(node, Bare) else text
    return next((choice for choice in shape.choices if str(choice).lower() == text.lower()), text)


def _refuse_ambiguous_release(text: str, path: KeyPath, problems: Problems) -> None:
    if _RELEASE_THAT_MAY_HAVE_LOST_A_ZERO.fullmatch(text):
        short = text.removesuffix("0")
        cause = f"Without quotes this is a number, and {short}0 is read as {short}."
        problems.error(path, cause, "Put the release in quotes.", float(text))


def _number(text: str) -> int | float | str:
    if re.fullmatch(r"[+-]?\d{1,18}(\.0*)?", text, re.ASCII):
        return int(text.partition(".")[0])
    return float(text) if re.fullmatch(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?", text, re.ASCII) else text


def _opaque(text: str) -> bool | int | float | str:
    if text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    number = _number(text)
    return number if json.dumps(number) == text else text
