"""Turns a model that holds Pulumi Outputs into plain data, and marks what comes of them in the cluster's resources.

The plan is made from plain values, so the program waits for each Output. An update knows them all. A preview may not,
and then plans with a stand-in, which the resources show as unknown.
"""

import copy
import inspect
from collections.abc import Mapping
from typing import Any

import pulumi
from pulumi.runtime.sync_await import _sync_await
from pulumi_azure_native import authorization

from kubewright.model.inputs import stand_in_for
from kubewright.model.problems import KeyPath, Problems, dotted
from kubewright.model.reading.parser import MAX_DEPTH
from kubewright.model.secrets import leaves

# A shorter text could be part of any other by chance, so only its exact copies are marked.
_LEAST_DISTINCT = 8
# What Pulumi's SDK gives in the place of an Output's value when a program formats one as text.
_FORMATTED_OUTPUT = "Calling __str__ on an Output[T]"


def unknown() -> pulumi.Output[Any]:
    return pulumi.Output.from_input(pulumi.UNKNOWN)


def known_value(output: pulumi.Output[str]) -> str | None:
    """Waits for an Output. None in a preview that does not know it."""
    return _sync_await(output.future()) if _sync_await(output.is_known()) else None


class ModelInputs:
    """The Pulumi Outputs in a model, resolved as far as they are known.

    `stand_ins` and `secrets` are the texts that took the place of unknown and of secret Outputs.
    """

    def __init__(self) -> None:
        self.problems = Problems(hide_values=True)
        self.stand_ins: set[str] = set()
        self.secrets: set[str] = set()
        self.unknown_paths: list[str] = []
        self._sources: set[pulumi.Resource] = set()

    def resolve(self, value: object, path: KeyPath = ()) -> Any:
        """The value without Outputs. Those that cannot be taken are left out, and noted in `problems`."""
        if isinstance(value, pulumi.Output) or inspect.isawaitable(value):
            return self._resolve_output(pulumi.Output.from_input(value), path)
        if isinstance(value, Mapping) and len(path) <= MAX_DEPTH:
            return {key: self.resolve(item, (*path, _step(key))) for key, item in value.items()}
        if isinstance(value, list | tuple) and len(path) <= MAX_DEPTH:
            return [self.resolve(item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, str) and _FORMATTED_OUTPUT in value:
            cause = "An Output was formatted into this text, so it holds Pulumi's warning in the place of the value."
            self.problems.error(path, cause, "Build the text with pulumi.Output.format or apply.")
        return value

    def mark(self, args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
        """A transformation: each resource depends on the Outputs' sources, and keeps their secrets and unknowns."""
        if not isinstance(args.resource, pulumi.CustomResource) or not (
            self._sources or self.secrets or self.stand_ins
        ):
            return None
        options = pulumi.ResourceOptions.merge(args.opts, pulumi.ResourceOptions(depends_on=list(self._sources)))
        return pulumi.ResourceTransformationResult(self.marked(args.props), options)

    def marked(self, value: object) -> Any:
        """A copy in which each text that holds a stand-in is unknown, and each that holds a secret is secret."""
        if isinstance(value, str):
            if _holds(value, self.stand_ins):
                return unknown()
            return pulumi.Output.secret(value) if _holds(value, self.secrets) else value
        if isinstance(value, dict):
            return {key: self.marked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.marked(item) for item in value]
        if type(value).__name__.endswith("Args"):
            value = copy.copy(value)
            vars(value).update(self.marked(vars(value)))
        return value

    def _resolve_output(self, output: pulumi.Output[Any], path: KeyPath) -> object:
        is_region = [str(step).lower() for step in path] == ["location"]
        stand_in = stand_in_for(path, len(self.unknown_paths) + 1)
        if stand_in is None and not is_region:
            cause = "The cluster is planned from this, so it cannot be an Output."
            self.problems.error(
                path or ("api_model",), cause, "Give a plain value. docs/python.md lists what may be one."
            )
            return None
        self._sources |= _sync_await(output.resources())
        if _sync_await(output.is_known()):
            # An `apply` may have formatted another Output.
            value = self.resolve(_sync_await(output.future()), path)
            if _sync_await(output.is_secret()):
                self.secrets |= _texts(value)
            return value
        if is_region:
            self.problems.error(path, "Every name follows from the region, which is not known yet.", "Give it as text.")
        elif not pulumi.runtime.is_dry_run():
            cause = "This is not known, because the update has left out the resource that it comes from."
            self.problems.error(path, cause, "Run `pulumi up` without --target, once that resource can be made.")
        self.unknown_paths.append(dotted(path))
        self.stand_ins |= _texts(stand_in)
        return stand_in


def are_created(resources: pulumi.Input[Any], parent: pulumi.Resource) -> bool:
    """Waits for what `depends_on` names. False in a preview that would have to create any of it."""
    options = pulumi.InvokeOutputOptions(parent=parent, depends_on=resources)
    return bool(_sync_await(authorization.get_client_config_output(options).is_known()))


def _step(key: object) -> str:
    return key if isinstance(key, str) else type(key).__name__


def _texts(value: object) -> set[str]:
    return {str(leaf).lower() for _, leaf in leaves(value) if leaf not in (None, "")}


def _holds(text: str, parts: set[str]) -> bool:
    text = text.lower()
    return any(part in text if len(part) >= _LEAST_DISTINCT else part == text for part in parts)
