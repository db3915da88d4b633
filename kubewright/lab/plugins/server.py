"""Pulumi's provider protocol, over the few verbs that a stand-in has to supply."""

import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

import grpc
from google.protobuf import empty_pb2, json_format, struct_pb2
from pulumi.runtime import proto
from pulumi.runtime.proto import provider_pb2, status_pb2

from ..errors import LabError
from .diff import Properties, changes


class PluginError(Exception):
    """A failed operation of a plugin.

    `saved` is the ID and outputs of a resource that exists although its operation failed.
    """

    def __init__(self, message: str, saved: tuple[str, Properties] | None = None) -> None:
        super().__init__(message)
        self.saved = saved


class StandIn(Protocol):
    def check(self, token: str, inputs: Properties) -> Properties: ...

    def replacing(self, token: str, changed: set[str], outputs: Properties) -> set[str]:
        """The top-level inputs that force a replacement."""

    def preview(self, token: str, inputs: Properties) -> Properties: ...

    def create(self, token: str, inputs: Properties) -> tuple[str, Properties]: ...

    def update(self, token: str, resource_id: str, inputs: Properties, outputs: Properties) -> Properties: ...

    def read(
        self, token: str, resource_id: str, inputs: Properties, outputs: Properties
    ) -> tuple[Properties, Properties] | None:
        """New inputs and outputs, or None if the resource is gone."""

    def delete(self, resource_id: str) -> None: ...

    def invoke(self, token: str, arguments: Properties) -> Properties: ...


class _Servicer(proto.ResourceProviderServicer):
    """A plugin's gRPC service.

    It does not accept secrets, so the engine and the SDKs alone decide what is secret in state.
    """

    def __init__(self, stand_in: StandIn, version: str, deletes_first: bool) -> None:
        self._stand_in = stand_in
        self._version = version
        self._deletes_first = deletes_first

    def GetPluginInfo(self, request: Any, context: Any) -> Any:
        return proto.PluginInfo(version=self._version)

    def CheckConfig(self, request: Any, context: Any) -> Any:
        return proto.CheckResponse(inputs=request.news)

    def DiffConfig(self, request: Any, context: Any) -> Any:
        return proto.DiffResponse()

    def Configure(self, request: Any, context: Any) -> Any:
        return proto.ConfigureResponse(supportsPreview=True)

    def Cancel(self, request: Any, context: Any) -> Any:
        return empty_pb2.Empty()

    def Check(self, request: Any, context: Any) -> Any:
        try:
            return proto.CheckResponse(inputs=_struct(self._stand_in.check(_token(request), _plain(request.news))))
        except PluginError as error:
            return proto.CheckResponse(inputs=request.news, failures=[proto.CheckFailure(reason=str(error))])

    def Diff(self, request: Any, context: Any) -> Any:
        found = dict(changes(_plain(request.old_inputs), _plain(request.news)))
        replacing = self._stand_in.replacing(_token(request), set(map(_top, found)), _plain(request.olds))
        found |= dict.fromkeys(replacing - set(map(_top, found)), "UPDATE")
        detailed = {
            path: proto.PropertyDiff(
                kind=proto.PropertyDiff.Kind.Value(kind + "_REPLACE" * (_top(path) in replacing)), inputDiff=True
            )
            for path, kind in found.items()
        }
        return proto.DiffResponse(
            changes=proto.DiffResponse.DIFF_SOME if found else proto.DiffResponse.DIFF_NONE,
            diffs=sorted(set(map(_top, found))),
            replaces=sorted(replacing),
            deleteBeforeReplace=bool(replacing) and self._deletes_first,
            detailedDiff=detailed,
            hasDetailedDiff=True,
        )

    def Create(self, request: Any, context: Any) -> Any:
        inputs = _plain(request.properties)
        with _reported(context, request.properties):
            if request.preview:
                return proto.CreateResponse(properties=_struct(self._stand_in.preview(_token(request), inputs)))
            resource_id, outputs = self._stand_in.create(_token(request), inputs)
            return proto.CreateResponse(id=resource_id, properties=_struct(outputs))

    def Update(self, request: Any, context: Any) -> Any:
        token, inputs = _token(request), _plain(request.news)
        with _reported(context, request.news):
            if request.preview:
                return proto.UpdateResponse(properties=_struct(self._stand_in.preview(token, inputs)))
            outputs = self._stand_in.update(token, request.id, inputs, _plain(request.olds))
            return proto.UpdateResponse(properties=_struct(outputs))

    def Read(self, request: Any, context: Any) -> Any:
        with _reported(context):
            state = self._stand_in.read(_token(request), request.id, _plain(request.inputs), _plain(request.properties))
            if state is None:
                return proto.ReadResponse()
            return proto.ReadResponse(id=request.id, inputs=_struct(state[0]), properties=_struct(state[1]))

    def Delete(self, request: Any, context: Any) -> Any:
        with _reported(context):
            self._stand_in.delete(request.id)
            return empty_pb2.Empty()

    def Invoke(self, request: Any, context: Any) -> Any:
        with _reported(context):
            result = self._stand_in.invoke(request.tok, _plain(request.args))
            return proto.InvokeResponse(**{"return": _struct(result)})  # type: ignore[arg-type]


def serve(stand_in: StandIn, version: str, *, deletes_first: bool = False) -> None:
    server = grpc.server(ThreadPoolExecutor(max_workers=64), options=[("grpc.max_receive_message_length", 64 << 20)])
    proto.add_ResourceProviderServicer_to_server(_Servicer(stand_in, version, deletes_first), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    # Ctrl-C is for the engine, which lets running operations end and then stops its plugins.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(port, flush=True)
    server.wait_for_termination()


@contextmanager
def _reported(context: Any, inputs: struct_pb2.Struct | None = None) -> Iterator[None]:
    try:
        yield
    except PluginError as error:
        if error.saved:
            detail = provider_pb2.ErrorResourceInitFailed(
                id=error.saved[0], properties=_struct(error.saved[1]), reasons=[str(error)], inputs=inputs
            )
            status = status_pb2.Status(code=grpc.StatusCode.UNKNOWN.value[0], message=str(error))
            status.details.add().Pack(detail)
            context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        context.abort(grpc.StatusCode.UNKNOWN, str(error))
    except LabError as error:
        context.abort(grpc.StatusCode.UNKNOWN, str(error))


def _top(path: str) -> str:
    return path.partition(".")[0].partition("[")[0]


def _token(request: Any) -> str:
    return str(request.urn.split("::")[2].rpartition("$")[2])


def _plain(struct: struct_pb2.Struct) -> Properties:
    def tidy(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: tidy(item) for key, item in value.items() if item is not None}
        if isinstance(value, list):
            return [tidy(item) for item in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return dict(tidy(json_format.MessageToDict(struct)))


def _struct(properties: Properties) -> struct_pb2.Struct:
    struct = struct_pb2.Struct()
    struct.update(properties)
    return struct
