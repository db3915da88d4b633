"""An HTTP proxy that tunnels to the lab's own names, and refuses all else."""

import selectors
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ..azure.store import Store
from ..seeds.addresses import PROXY_PORT
from .dns import known_names


def listening_proxy(store: Store, address: str) -> ThreadingHTTPServer:
    """An HTTP proxy that does not serve yet.

    It listens in the calling thread's network namespace, and connects from that of the thread that calls `serve`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self) -> None:
            host, _, port = self.path.rpartition(":")
            if not (target := known_names(store).get(host.lower())) or port != "443":
                self.send_error(403)
                return
            with suppress(OSError), socket.create_connection((target, 443), 5) as far:
                self.send_response(200)
                self.end_headers()
                _relay(self.connection, far)

        def log_message(self, *arguments: object, **options: object) -> None:
            pass

    server = ThreadingHTTPServer((address, PROXY_PORT), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = socket.create_server((address, PROXY_PORT))
    return server


def serve(server: ThreadingHTTPServer) -> ThreadingHTTPServer:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def _relay(near: socket.socket, far: socket.socket) -> None:
    far.settimeout(None)
    with selectors.DefaultSelector() as selector:
        selector.register(near, selectors.EVENT_READ, (near, far))
        selector.register(far, selectors.EVENT_READ, (far, near))
        while events := selector.select(300):
            for key, _ in events:
                source, sink = key.data
                if not (chunk := source.recv(1 << 18)):
                    return
                sink.sendall(chunk)
