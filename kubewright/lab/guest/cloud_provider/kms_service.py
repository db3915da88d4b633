"""Kubernetes's KeyManagementService, version 2, with those fields of its api.proto that the stand-in uses."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory

Method = Callable[[Any], Mapping[str, object]]

_Field = descriptor_pb2.FieldDescriptorProto
_BINARY = ("plaintext", "ciphertext")
# Each message's fields, in the order of their numbers.
_MESSAGES = {
    "StatusRequest": (),
    "StatusResponse": ("version", "healthz", "key_id"),
    "EncryptRequest": ("plaintext", "uid"),
    "EncryptResponse": ("ciphertext", "key_id"),
    "DecryptRequest": ("ciphertext", "uid", "key_id"),
    "DecryptResponse": ("plaintext",),
}


def serve(address: str, methods: Mapping[str, Method]) -> None:
    """Serves the KMS API over gRPC. Each method takes a request, and returns the fields of its response."""
    file = descriptor_pb2.FileDescriptorProto(name="api.proto", package="v2", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field in enumerate(fields, 1):
            kind = _Field.TYPE_BYTES if field in _BINARY else _Field.TYPE_STRING
            message.field.add(name=field, number=number, type=kind, label=_Field.LABEL_OPTIONAL)
    classes: Mapping[str, Any] = message_factory.GetMessages([file])

    def handler(name: str) -> "grpc.RpcMethodHandler[Any, Any]":
        return grpc.unary_unary_rpc_method_handler(
            lambda request, _: classes[f"v2.{name}Response"](**methods[name](request)),
            classes[f"v2.{name}Request"].FromString,
            classes[f"v2.{name}Response"].SerializeToString,
        )

    service = grpc.method_handlers_generic_handler("v2.KeyManagementService", {name: handler(name) for name in methods})
    server = grpc.server(ThreadPoolExecutor(8), [service])
    server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()
