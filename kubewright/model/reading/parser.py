"""Reads a JSON or YAML model as people save it, keeping positions, repeated keys and the spelling of numbers."""

import bisect
import codecs
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from numbers import Number
from pathlib import Path, PurePath
from typing import NoReturn, TypeAlias
from uuid import UUID

import yaml

from ..problems import KeyPath, ModelError, Position, Problem

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32
MAX_VALUES = 200_000


class Bare(str):
    """A scalar written without quotes. Its text is kept, because 1.10 and 0755 are not 1.1 and 493."""


@dataclass(frozen=True)
class Entry:
    key: str
    value: "Node"
    position: Position | None


@dataclass(frozen=True)
class Object:
    entries: tuple[Entry, ...]


Node: TypeAlias = "Object | list[Node] | str | None"

# An unclosed one runs to the end of its line, or each quote in it would start another search.
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_JSON_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|#[^\n]*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_JSON_STRING})|,(?=\s*[}}\]])")
_JSON_TOKEN = re.compile(rf"{_JSON_STRING}(\s*:)?|[\[\]{{}}]")
_LOOKS_LIKE_JSON = re.compile(r"\s*(\{\s*(\"|\}|\Z)|\[)")
_SPELT_AS_TEXT = (str, Number, PurePath, UUID, date, IPv4Address, IPv6Address, IPv4Network, IPv6Network)
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_file(path: Path) -> Node:
    """Parses a JSON or YAML file. Raises ModelError if the file cannot be read or parsed."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        _refuse(None, f"Cannot read {path}: {error.strerror}.", "Name a JSON or YAML model file.")
    return read_bytes(raw, str(path))


def read_bytes(raw: bytes, name: str) -> Node:
    if len(raw) > MAX_BYTES:
        _refuse(Position(name, 1), f"The model is over {MAX_BYTES >> 20} MiB.", "Check that this is the right file.")
    text = _decode(raw, name).replace("\r\n", "\n").replace("\r", "\n")
    uncommented = _blank_out(_COMMENT, text)
    if _LOOKS_LIKE_JSON.match(uncommented):
        return _read_json(_blank_out(_TRAILING_COMMA, uncommented), name)
    return _read_yaml(text, name)


def from_value(value: object, depth: int = 0, path: KeyPath = ()) -> Node:
    """The same tree from stack config, or from a program's own dictionary."""
    _limit_depth(depth, None)
    if isinstance(value, Mapping):
        keys = [_text(key, path) for key in value]
        items = zip(keys, value.values(), strict=True)
        return Object(tuple(Entry(key, from_value(item, depth + 1, (*path, key)), None) for key, item in items))
    if isinstance(value, list | tuple):
        return [from_value(item, depth + 1, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, bool | int | float):
        return Bare(json.dumps(value))
    return None if value is None else _text(value, path)


def _text(value: object, path: KeyPath) -> str:
    """A scalar as text.

    Only what has one obvious spelling. Any other object's text would be deployed as if it were its value.
    """
    if isinstance(value, Enum):
        return _text(value.value, path)
    if not isinstance(value, _SPELT_AS_TEXT):
        cause = f"A model cannot hold an object of the type {type(value).__name__}."
        raise ModelError([Problem("error", path, cause, "Give text, a number, true or false, a list or a dictionary.")])
    return value if isinstance(value, str) else str(value)


def _decode(raw: bytes, name: str) -> str:
    encoding = "utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else json.detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        position = Position(name, raw.count(b"\n", 0, error.start) + 1)
        _refuse(position, f"The file is not valid {error.encoding.upper()} text.", "Save it as UTF-8.")


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Turns matches outside strings into spaces, so that lines and columns stay true."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _read_json(text: str, name: str) -> Node:
    key_positions = iter(_json_key_positions(text, name))
    try:
        parsed = json.loads(text, object_pairs_hook=tuple, parse_int=Bare, parse_float=Bare, parse_constant=Bare)
    except json.JSONDecodeError as error:
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}."
        fix = "Look for a missing or doubled quote, comma or bracket just before this place."
        _refuse(Position(name, error.lineno, error.colno), cause, fix)
    return _json_node(parsed, key_positions)


def _json_key_positions(text: str, name: str) -> list[Position]:
    line_ends = [match.start() for match in re.finditer("\n", text)]
    positions, depth = [], 0
    for token in _JSON_TOKEN.finditer(text):
        position = Position(name, bisect.bisect_left(line_ends, token.start()) + 1)
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        _limit_depth(depth, position)
        if token[1]:
            positions.append(position)
            _limit_values(len(positions), position)
    return positions


def _json_node(value: object, key_positions: Iterator[Position]) -> Node:
    if isinstance(value, tuple):
        entries = []
        for key, item in value:
            position = next(key_positions)
            entries.append(Entry(key, _json_node(item, key_positions), position))
        return Object(tuple(entries))
    if isinstance(value, list):
        return [_json_node(item, key_positions) for item in value]
    return from_value(value)


def _read_yaml(text: str, name: str) -> Node:
    try:
        depth = 0
        # The composer recurses, so nesting is measured first, on the flat stream of events.
        for count, event in enumerate(yaml.parse(text, Loader=_YAML_LOADER)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _limit_depth(depth, _mark(name, event.start_mark))
            _limit_values(count // 2, _mark(name, event.start_mark))
        documents = [node for node in yaml.compose_all(text, Loader=_YAML_LOADER) if not node.tag.endswith(":null")]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        position = Position(name, mark.line + 1, mark.column + 1) if mark else Position(name, 1)
        cause = " ".join(filter(None, (error.context, error.problem)))
        _refuse(position, f"This is not valid YAML: {cause}.", "Indent with spaces, and quote text that has : or #.")
    except yaml.YAMLError:
        _refuse(Position(name, 1), "The file holds control characters.", "Save it as plain UTF-8 text.")
    if len(documents) > 1:
        _refuse(
            _mark(name, documents[1].start_mark), "A second YAML document starts here.", "Keep one model in a file."
        )
    return _YamlExpander(name).node(documents[0], 0) if documents else None


class _YamlExpander:
    """Expands aliases and merge keys under a budget."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._values = 0

    def node(self, source: yaml.Node, depth: int) -> Node:
        self._values += 1
        position = _mark(self._name, source.start_mark)
        _limit_values(self._values, position)
        _limit_depth(depth, position)
        if isinstance(source, yaml.MappingNode):
            return self._object(source, depth)
        if isinstance(source, yaml.SequenceNode):
            return [self.node(item, depth + 1) for item in source.value]
        if not source.tag.startswith("tag:yaml.org,2002:"):
            _refuse(position, "YAML tags are not read.", "Put the value in quotes.")
        if source.tag.endswith(":null"):
            return None
        return str(source.value) if source.tag.endswith(":str") else Bare(source.value)

    def _object(self, source: yaml.MappingNode, depth: int) -> Object:
        own: list[Entry] = []
        inherited: dict[str, Entry] = {}
        for key, item in source.value:
            position, value = _mark(self._name, key.start_mark), self.node(item, depth + 1)
            if not isinstance(key, yaml.ScalarNode):
                _refuse(position, "A key must be plain text.", "Put the value in quotes if it starts with { or [.")
            if not key.tag.endswith(":merge"):
                own.append(Entry(key.value, value, position))
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, Object):
                    _refuse(position, "<< merges objects only.", "Point it at an object's anchor.")
                inherited = {entry.key.lower(): entry for entry in base.entries} | inherited
        own_keys = {entry.key.lower() for entry in own}
        return Object((*(entry for entry in inherited.values() if entry.key.lower() not in own_keys), *own))


def _mark(name: str, mark: object) -> Position:
    return Position(name, getattr(mark, "line", 0) + 1)


def _limit_depth(depth: int, position: Position | None) -> None:
    if depth > MAX_DEPTH:
        _refuse(position, f"The model nests deeper than {MAX_DEPTH} levels.", "Check its brackets and aliases.")


def _limit_values(count: int, position: Position) -> None:
    if count > MAX_VALUES:
        _refuse(position, f"The model expands to over {MAX_VALUES:,} values.", "Check its aliases.")


def _refuse(position: Position | None, cause: str, fix: str) -> NoReturn:
    raise ModelError([Problem("error", (), cause, fix, position=position)]) from None
