"""Rewrites docs/model-reference.md and docs/api-model.schema.json from the schema and the support tables."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from kubewright.model.aks_engine.field_support import FieldSupport, load_field_support
from kubewright.model.fields import Section
from kubewright.model.reading.shapes import Shape, model_shape
from kubewright.model.schema import ApiModel

DOCS = Path(__file__).parents[1] / "docs"

_INTRODUCTION = """# Model reference

<!-- Written by tools/write_reference.py from kubewright/model/schema/ and aks_engine/support_tables/. -->

For completion in an editor, point `$schema` at [api-model.schema.json](api-model.schema.json).
[Writing a model](models.md) says how files are read, merged, checked and migrated.
"""
_VERDICTS = {
    "honoured": "honoured",
    "translated": "translated, with a warning",
    "ignored": "no effect, with a warning",
    "dead": "refused",
    "unsupported": "refused: not supported yet",
}


def json_schema() -> dict[str, Any]:
    """The model's JSON Schema.

    Fields outside the schema are listed too, so that an editor says what becomes of them.
    """
    schema = described_schema()
    _add_support(schema, model_shape(), schema["$defs"])
    schema["properties"]["$schema"] = {"type": "string"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def described_schema() -> dict[str, Any]:
    """The schema of the fields that are built.

    With the fields' docstrings. pydantic could add them, but then every command would parse the schema's source.
    """
    schema, sections = ApiModel.model_json_schema(), set(_subclasses(Section))
    for section in sections:
        fields = (schema if section is ApiModel else schema["$defs"].get(section.__name__, {})).get("properties", {})
        for owner in (base for base in reversed(section.__mro__) if fields and base in sections):
            (definition,) = ast.parse(inspect.getsource(owner)).body
            for statement, following in pairwise(ast.iter_child_nodes(definition)):
                match statement, following:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        key = section.model_fields[name].alias
                        fields[key] = dict(sorted((fields[key] | {"description": inspect.cleandoc(text)}).items()))
    return schema


def _subclasses(base: type[Section]) -> Iterator[type[Section]]:
    for section in base.__subclasses__():
        yield section
        yield from _subclasses(section)


def _definition(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any] | None:
    reference = field.get("items", field.get("anyOf", [field])[0]).get("$ref")
    return dict(definitions[reference.rpartition("/")[2]]) if reference else None


def _add_support(section: dict[str, Any], shape: Shape, definitions: dict[str, Any]) -> None:
    for key, child in shape.fields.items():
        if not child.in_schema:
            section["properties"][key] = (
                {"description": f"{_outcome(child.support)} {child.support.reason}"} if child.support else {}
            )
        elif inner := _definition(section["properties"][key], definitions):
            section["properties"][key].pop("default", None)
            _add_support(inner, child.item or child, definitions)


def _outcome(support: FieldSupport) -> str:
    cases = [(support.accepts, "honoured"), (support.translates, "translated"), (support.values, support.otherwise)]
    parts = [f"{', '.join(f'`{v}`' for v in values)}: {_VERDICTS[verdict]}." for values, verdict in cases if values]
    parts += [f"`{old}`: becomes `{new}`, with a warning." for old, new in support.renames]
    if not support.values and support.otherwise != "honoured":
        parts.append(f"{'Otherwise ' if parts else ''}{_VERDICTS[support.otherwise]}.".capitalize())
    return " ".join(parts)


def _kind(field: dict[str, Any]) -> str:
    field = field.get("anyOf", [field])[0]
    if choices := field.get("enum") or ("const" in field and [field["const"]]):
        return ", ".join(f"`{choice}`" for choice in choices)
    if "minimum" in field:
        return (
            f"{field['minimum']:g} to {field['maximum']:g}" if "maximum" in field else f"{field['minimum']:g} or more"
        )
    return {"array": "list", "object": "map", "boolean": "true or false"}.get(field.get("type", ""), "text")


def _sections(section: dict[str, Any], path: str, definitions: dict[str, Any], seen: dict[str, str]) -> Iterator[str]:
    rows, inner_sections = [], []
    for key, field in section["properties"].items():
        inner = _definition(field, definitions)
        here = f"{path}.{key}".lstrip(".") + "[]" * ("items" in field)
        is_set = field.get("default") not in (None, [], {}) and not inner
        default = (
            "required" if key in section.get("required", ()) else f"`{json.dumps(field['default'])}`" if is_set else ""
        )
        kind = _kind(field)
        if inner:
            if inner["title"] not in seen:
                seen[inner["title"]] = here
                inner_sections.append((inner, here))
            kind = (
                f"[{'list' if 'items' in field else 'object'}](#{re.sub(r'[^a-z]', '', seen[inner['title']].lower())})"
            )
        meaning = " ".join((field.get("description") or (inner or {})["description"]).split())
        rows.append(f"| `{key}` | {kind} | {default} | {meaning} |")
    yield "\n".join(
        [
            f"## {f'`{path}`' if path else 'Top level'}",
            "",
            "| Field | Value | Default | Meaning |",
            "| --- " * 4 + "|",
            *rows,
        ]
    )
    for inner, here in inner_sections:
        yield from _sections(inner, here, definitions, seen)


def reference_page() -> str:
    schema = described_schema()
    paths: dict[FieldSupport, list[str]] = {}
    for path, support in load_field_support().items():
        paths.setdefault(support, []).append(
            f"`{path.removeprefix('properties.').replace('orchestratorProfile.kub', 'kub')}`"
        )
    supports = [
        "## The other fields of aks-engine",
        "",
        "`addon.NAME` is an item of `kubernetesConfig.addons`, `addon.NAME.config.KEY` a setting of it, and",
        "`component.NAME` an item of `components`. Under a master's or a pool's own `kubernetesConfig`,",
        "every field but `kubeletConfig` has no effect and draws a warning.",
        "",
        "| Field | Outcome | Why |",
        "| --- " * 3 + "|",
        *(f"| {'<br>'.join(names)} | {_outcome(support)} | {support.reason} |" for support, names in paths.items()),
    ]
    return "\n\n".join([_INTRODUCTION.strip(), *_sections(schema, "", schema["$defs"], {}), "\n".join(supports)]) + "\n"


def generated_files() -> dict[Path, str]:
    return {
        DOCS / "model-reference.md": reference_page(),
        DOCS / "api-model.schema.json": json.dumps(json_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for file, text in generated_files().items():
        file.write_text(text, encoding="utf-8")
