"""What is wrong with a model, gathered so that the user sees all of it at once."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

KeyPath = tuple[str | int, ...]
Severity = Literal["error", "warning"]

PROPERTIES: KeyPath = ("properties",)
ORCHESTRATOR: KeyPath = (*PROPERTIES, "orchestratorProfile")
KUBERNETES: KeyPath = (*ORCHESTRATOR, "kubernetesConfig")
MASTERS: KeyPath = (*PROPERTIES, "masterProfile")
POOLS: KeyPath = (*PROPERTIES, "agentPoolProfiles")
LINUX: KeyPath = (*PROPERTIES, "linuxProfile")

_SECRET_WORDS = ("secret", "password", "privatekey", "encryptionkey", "token", "parameters", "urlquery")
# A URL with a user or a query, or a user and a password before a host.
_CREDENTIALS = re.compile(r"://.*[@?]|:[^\s:]*@(?!sha256:)")
_LONGEST_VALUE = 80


@dataclass(frozen=True)
class Position:
    file: str
    line: int
    column: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")


@dataclass(frozen=True)
class Problem:
    severity: Severity
    path: KeyPath
    cause: str
    fix: str
    value: str | None = None
    position: Position | None = None

    def __str__(self) -> str:
        subject = dotted(self.path) + (f" = {self.value}" if self.value else "")
        parts = (str(self.position or ""), subject, f"{self.cause} {self.fix}".strip())
        return ": ".join(part for part in parts if part)


class ModelError(Exception):
    """The model cannot be built. Carries the warnings too."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems
        super().__init__("\n".join(str(problem) for problem in problems if problem.severity == "error"))


@dataclass
class Problems:
    """A collector. Only a path's first error is kept, since later ones follow from it.

    `pending` has the fields whose values a preview does not know yet. Nothing is held against their stand-ins.
    """

    positions: dict[KeyPath, Position] = field(default_factory=dict)
    hide_values: bool = False
    _found: dict[Problem, None] = field(default_factory=dict)
    _failed: set[KeyPath] = field(default_factory=set)
    pending: set[KeyPath] = field(default_factory=set)

    def __iter__(self) -> Iterator[Problem]:
        return iter(sorted(self._found, key=lambda problem: problem.severity))

    def error(self, path: KeyPath, cause: str, fix: str, value: object = None) -> None:
        if not self.failed(path) and path not in self.pending:
            self._failed.add(path)
            self._add("error", path, cause, fix, value)

    def warn(self, path: KeyPath, cause: str, fix: str, value: object = None) -> None:
        if path not in self.pending:
            self._add("warning", path, cause, fix, value)

    def failed(self, *paths: KeyPath) -> bool:
        """Whether any of these fields, or an object that holds one, is already refused."""
        return any(path[:depth] in self._failed for path in paths for depth in range(1, len(path) + 1))

    def raise_errors(self) -> None:
        if self._failed:
            raise ModelError(list(self))

    def _add(self, severity: Severity, path: KeyPath, cause: str, fix: str, value: object) -> None:
        nearest = (self.positions.get(path[:depth]) for depth in range(len(path), 0, -1))
        shown = None if self.hide_values else show(path, value)
        problem = Problem(severity, path, cause, fix, shown, next(filter(None, nearest), None))
        self._found[problem] = None


def dotted(path: KeyPath) -> str:
    """The path as `pulumi config set --path` takes it."""
    text = ""
    for step in path:
        if isinstance(step, int):
            text += f"[{step}]"
        elif step.isascii() and step.isidentifier():
            text += f".{step}"
        else:
            text += f"[{json.dumps(step)}]"
    return text.removeprefix(".")


def show(path: KeyPath, value: object) -> str | None:
    """A value as a message may quote it: short, on one line, and never one that could be a secret."""
    if value is None or isinstance(value, dict | list | tuple):
        return None
    names = "".join(step for step in path if isinstance(step, str)).lower().replace("-", "").replace("_", "")
    text = json.dumps(value, default=str, ensure_ascii=False)
    if any(word in names for word in _SECRET_WORDS) or "PRIVATE KEY" in text or _CREDENTIALS.search(text[:4096]):
        return None
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."
