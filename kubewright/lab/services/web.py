"""A small HTTP server: a request goes to one function, which returns a response."""

import json
import socket
import ssl
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import copyfileobj
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    host: str
    path: str
    query: Mapping[str, str]
    headers: Message
    body: bytes
    client: str


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes | Path = b""
    headers: Mapping[str, str] = field(default_factory=dict)


def json_response(status: int, value: object) -> Response:
    return Response(status, json.dumps(value).encode(), {"Content-Type": "application/json"})


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    answer: Callable[[Request], Response]

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A machine that is switched off mid-request is no fault of the lab.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120
    server: _Server

    def _serve(self) -> None:
        target = urlsplit(self.path)
        request = Request(
            method=self.command,
            host=self.headers.get("Host", "").partition(":")[0].lower(),
            path=unquote(target.path),
            query=dict(parse_qsl(target.query)),
            headers=self.headers,
            body=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            client=self.client_address[0],
        )
        response = self.server.answer(request)
        body = response.body
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(body.stat().st_size if isinstance(body, Path) else len(body)))
        self.end_headers()
        if self.command == "HEAD":
            return
        if isinstance(body, Path):
            with body.open("rb") as file:
                copyfileobj(file, self.wfile, 1 << 20)
        else:
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_PATCH = do_POST = do_DELETE = _serve

    def log_message(self, *arguments: Any, **options: Any) -> None:
        pass


def start_web_server(
    address: str, port: int, answer: Callable[[Request], Response], tls: ssl.SSLContext | None = None
) -> ThreadingHTTPServer:
    """Starts a web server. It listens in the calling thread's network namespace."""
    server = _Server((address, port), _Handler, bind_and_activate=False)
    server.answer = answer
    server.socket.close()
    server.socket = socket.create_server((address, port), backlog=server.request_queue_size)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
