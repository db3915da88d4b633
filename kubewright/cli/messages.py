"""Problems, as people and as tools read them."""

import sys
from collections.abc import Iterable

from kubewright.model.problems import Problem, dotted


class CommandError(Exception):
    """A refusal that is about no field of a model."""


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print(f"{problem.severity}: {problem}", file=sys.stderr)


def as_record(problem: Problem) -> dict[str, object]:
    position = problem.position
    return {
        "severity": problem.severity,
        "path": dotted(problem.path),
        "file": position and position.file,
        "line": position and position.line,
        "column": position and position.column,
        "value": problem.value,
        "message": problem.cause,
        "fix": problem.fix,
    }
