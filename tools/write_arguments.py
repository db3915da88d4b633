"""Usage: python -m tools.write_arguments. Rewrites components/args.py, the typed model, from the schema."""

import json
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kubewright.model.inputs import stand_in_for
from kubewright.model.problems import KeyPath

from .write_reference import described_schema

MODULE = Path(__file__).parents[1] / "components/args.py"
_HEADER = '''"""The API model as typed dictionaries, whose keys are the model's own.

tools/write_arguments.py writes this file from the schema. No key is required, since a model may come in layers.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from pulumi import Input
'''
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


def arguments_module() -> str:
    schema = described_schema()
    classes: dict[str, str] = {}

    def annotation(field: dict[str, Any], path: KeyPath) -> str:
        if "anyOf" in field:
            return " | ".join(dict.fromkeys(annotation(one, path) for one in field["anyOf"]))
        if "$ref" in field:
            return section(schema["$defs"][field["$ref"].rpartition("/")[2]], path)
        if choices := field.get("enum") or ("const" in field and [field["const"]]):
            return f"Literal{json.dumps(choices)}".replace("true", "True").replace("false", "False")
        match field["type"]:
            case "null":
                return "None"
            case "array":
                plain = f"Sequence[{annotation(field['items'], (*path, 0))}]"
            case "object":
                item = field.get("additionalProperties") or {"type": "string"}
                plain = f"Mapping[str, {annotation(item, (*path, 'key'))}]"
            case kind:
                plain = _SCALARS[kind]
        return f"Input[{plain}]" if stand_in_for(path, 0) or path == ("location",) else plain

    def members(definition: dict[str, Any], path: KeyPath) -> Iterator[str]:
        for key, field in definition["properties"].items():
            yield f"    {key}: {annotation(field, (*path, key))}"
            if "description" in field:
                yield _docstring(field["description"])

    def section(definition: dict[str, Any], path: KeyPath) -> str:
        name = f"{definition['title']}Args"
        if name not in classes:
            body = "\n".join(members(definition, path))
            classes[name] = (
                f"class {name}(TypedDict, total=False):\n{_docstring(definition['description'])}\n\n{body}\n"
            )
        return name

    section(schema, ())
    text = "\n\n".join([_HEADER, *classes.values()])
    command = [sys.executable, "-m", "ruff", "format", "--line-length", "120", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def _docstring(text: str) -> str:
    quoted = " ".join(text.replace("\\", "\\\\").replace('"', "'").split())
    return textwrap.fill(f'"""{quoted}"""', 120, initial_indent="    ", subsequent_indent="    ")


if __name__ == "__main__":
    MODULE.write_text(arguments_module(), encoding="utf-8")
