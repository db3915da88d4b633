"""The model that an offline command is about: a file, or a stack of the current project."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from kubewright.model.load import ModelSource

Model = Annotated[Path | None, typer.Argument(metavar="[MODEL]", help="A JSON or YAML API model.")]
Stack = Annotated[
    str | None, typer.Option(metavar="NAME", help="A stack of this project, in place of MODEL. Its only one if unset.")
]


def chosen_source(model: Path | None, stack: str | None) -> tuple["ModelSource", str | None]:
    """The model that a command is about, and its stack's region. A project's base model may be read with a stack."""
    from kubewright.model.load import ModelSource
    from kubewright.model.problems import dotted

    from .stack_config import find_project, read_stack, required_project, stack_names

    if model and stack:
        raise typer.BadParameter("Give MODEL or --stack, not both.")
    if model and not (stack := _stack_that_completes(model)):
        return ModelSource(model), None
    if not stack:
        if not (nearest := find_project()):
            raise typer.BadParameter("Name a model, or run this in a Pulumi project.")
        if len(names := stack_names(nearest)) != 1:
            raise typer.BadParameter(
                f"Name a model, or a stack with --stack. The stacks are: {', '.join(names) or 'none'}."
            )
        stack = names[0]
    project = model.resolve().parent if model else required_project()
    found = read_stack(project, stack)
    if found.secrets:
        print(f"Secrets are not read. Made up, or left out: {', '.join(map(dotted, found.secrets))}.", file=sys.stderr)
    return found.source, found.location


def _stack_that_completes(model: Path) -> str | None:
    """The stack to read a base model with, if it needs one.

    A base model may lack what its stacks give, such as its name or its secrets. A whole one is read by itself.
    """
    from kubewright.model.load import ModelSource, load_model
    from kubewright.model.problems import Problems

    from .stack_config import MODEL, MODEL_FILE, any_stack_config, stack_names

    project, problems = model.resolve().parent, Problems()
    if not (project / "Pulumi.yaml").is_file():
        return None
    load_model(ModelSource(model), problems)
    if not any(problem.severity == "error" for problem in problems):
        return None
    for name in stack_names(project):
        config = any_stack_config(project, name)
        if config.get(MODEL) and project / str(config.get(MODEL_FILE)) == model.resolve():
            print(f"{model} is not whole by itself, so it is read with the stack {name}.", file=sys.stderr)
            return name
    return None
