"""The socket through which plugins and commands reach a running lab: one line of JSON each way."""

import json
import os
import socket
import socketserver
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .azure.errors import AzureError
from .errors import LabError
from .folder import LabFolder


@contextmanager
def _address(folder: LabFolder) -> Iterator[str]:
    """A socket's path holds only about 100 bytes, so a deep folder is reached through a descriptor."""
    path = str(folder.root / "control.sock")
    descriptor = os.open(folder.root, os.O_RDONLY)
    try:
        yield path if len(os.fsencode(path)) < 100 else f"/proc/self/fd/{descriptor}/control.sock"
    finally:
        os.close(descriptor)


class Client:
    def __init__(self, folder: LabFolder) -> None:
        self._folder = folder

    def answers(self) -> bool:
        try:
            return bool(self.call("ping"))
        except LabError:
            return False

    def call(self, verb: str, *arguments: object) -> Any:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                with _address(self._folder) as address:
                    connection.connect(address)
                connection.sendall(json.dumps([verb, *arguments]).encode() + b"\n")
                with connection.makefile("rb") as stream:
                    answer = json.loads(stream.readline())
        except (OSError, ValueError):
            raise LabError("The lab is not running. `kubewright lab up` starts it.") from None
        if "refusal" in answer:
            raise AzureError(*answer["refusal"])
        if "failure" in answer:
            raise LabError(answer["failure"])
        return answer["result"]


@contextmanager
def serving(folder: LabFolder, verbs: Mapping[str, Callable[..., object]]) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            verb, *arguments = json.loads(self.rfile.readline())
            answer: dict[str, object]
            try:
                answer = {"result": verb == "ping" or verbs[verb](*arguments)}
            except AzureError as error:
                answer = {"refusal": [error.status, error.code, error.message, error.accepted]}
            except LabError as error:
                answer = {"failure": str(error)}
            except Exception:
                answer = {"failure": f"The lab itself failed:\n{traceback.format_exc()}"}
            self.wfile.write(json.dumps(answer).encode() + b"\n")

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True
        request_queue_size = 256

    (folder.root / "control.sock").unlink(missing_ok=True)
    with _address(folder) as address:
        server = Server(address, Handler)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
