"""The base of plugins whose resources exist only in state: tls and random."""

from collections.abc import Callable, Mapping

from .diff import Properties
from .server import PluginError

Maker = Callable[[Properties], tuple[str, Properties]]


class LocalResources:
    def __init__(self, makers: Mapping[str, Maker]) -> None:
        self._makers = makers

    def check(self, token: str, inputs: Properties) -> Properties:
        if token not in self._makers:
            raise PluginError(f"The lab does not know {token}.")
        return inputs

    def replacing(self, token: str, changed: set[str], outputs: Properties) -> set[str]:
        return changed

    def preview(self, token: str, inputs: Properties) -> Properties:
        return inputs

    def create(self, token: str, inputs: Properties) -> tuple[str, Properties]:
        try:
            resource_id, outputs = self._makers[token](inputs)
        except (KeyError, ValueError) as error:
            raise PluginError(f"invalid input: {error}") from None
        return resource_id, inputs | outputs

    def update(self, token: str, resource_id: str, inputs: Properties, outputs: Properties) -> Properties:
        return outputs | inputs

    def read(
        self, token: str, resource_id: str, inputs: Properties, outputs: Properties
    ) -> tuple[Properties, Properties] | None:
        return inputs, outputs

    def delete(self, resource_id: str) -> None:
        pass

    def invoke(self, token: str, arguments: Properties) -> Properties:
        raise PluginError(f"The lab does not know {token}.")
