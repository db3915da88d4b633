"""From a model file, stack config or both, to one typed model."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from .aks_engine.filter_fields import filter_fields
from .checks.whole_model import check_model
from .problems import KeyPath, Problems
from .reading.custom_files import with_contents
from .reading.merge import forget_overridden, merge
from .reading.normalize import normalize
from .reading.parser import from_value, read_file
from .schema import ApiModel
from .secrets import leaves, refuse_unset


@dataclass(frozen=True)
class ModelSource:
    """Where a model comes from.

    `overlay` is merged over `file`, and then each of `layers`.

    `secret` says that some value is a secret, without saying which. `stand_ins` are the texts, in lower case, that
    stand for values which a preview does not know yet.
    """

    file: Path | None = None
    overlay: Mapping[str, object] | None = None
    secret: bool = False
    layers: tuple[Mapping[str, object], ...] = ()
    stand_ins: frozenset[str] = frozenset()


def read_data(source: ModelSource, problems: Problems) -> dict[str, Any]:
    """The merged model as plain data. Raises ModelError only if there is nothing to go on with."""
    data = normalize(read_file(source.file), problems) if source.file else {}
    for layer in (source.overlay, *source.layers):
        if layer is not None:
            overlay = normalize(from_value(layer), problems)
            moves: dict[KeyPath, KeyPath] = {}
            data = merge(data, overlay, moves=moves)
            forget_overridden(problems.positions, overlay, moves)
    if source.stand_ins:
        problems.pending |= {path for path, value in leaves(data) if str(value).lower() in source.stand_ins}
    return data


def load_model(source: ModelSource, problems: Problems) -> ApiModel:
    """Adds what is wrong to `problems`. A refused field has its default in the result, so that checks can go on."""
    data = with_contents(filter_fields(read_data(source, problems), problems), source.file, problems)
    refuse_unset(data, problems)
    while True:
        try:
            model = ApiModel.model_validate(data)
        except ValidationError as error:
            for detail in reversed(error.errors(include_url=False)):
                path = tuple(step for step in detail["loc"] if step != "[key]")
                problems.error(path, *_explain(detail), detail["input"])
                _drop(data, path)
        else:
            check_model(model, problems)
            return model


def _explain(detail: ErrorDetails) -> tuple[str, str]:
    context = detail.get("ctx", {})
    match detail["type"]:
        case "model":
            return context["cause"], context["fix"]
        case "literal_error":
            return "This is not one of the choices.", f"Use {context['expected']}."
        case "greater_than_equal":
            return "This is too small.", f"Use {context['ge']:g} or more."
        case "less_than_equal":
            return "This is too large.", f"Use {context['le']:g} or less."
        case "multiple_of":
            return f"This is not a multiple of {context['multiple_of']}.", "Round it."
        case "too_short":
            return "This list is empty.", "Add an item."
        case "too_long":
            return "This list is too long.", f"Keep {context['max_length']} items at most."
        case "bool_parsing" | "bool_type":
            return "This is not a truth value.", "Use true or false."
        case kind if kind.startswith("int_"):
            return "This is not a whole number.", "Write it in digits, with no unit."
        case kind if kind.startswith(("float_", "finite_")):
            return "This is not a number.", "Write it in digits, with no unit."
    return f"{detail['msg']}.", "Correct it or remove it."


def _drop(data: Any, path: KeyPath) -> None:
    try:
        for step in path[:-1]:
            data = data[step]
        del data[path[-1]]
    except LookupError:
        pass  # Dropped already, for another fault of the same field.
