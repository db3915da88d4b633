"""Usage: python -m cloud_provider PROGRAM [--flag=value...]"""

import signal
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .clients import CallError
from .controller import Controller
from .node_manager import NodeManager


class _Healthy(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(200)
        self.end_headers()


def _serve_health(port: int) -> None:
    """The real chart probes over HTTPS, and verifies nothing. A master has the API server's pair at hand."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("/etc/kubernetes/pki/apiserver.crt", "/etc/kubernetes/pki/apiserver.key")
    server = ThreadingHTTPServer(("", port), _Healthy)
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def main(program: str, arguments: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    flags = dict(argument.removeprefix("--").partition("=")[::2] for argument in arguments)
    worker = Controller(flags) if program == "cloud-controller-manager" else NodeManager(flags)
    if "secure-port" in flags:
        _serve_health(int(flags["secure-port"]))
    while True:
        try:
            time.sleep(worker.reconcile())
        except (CallError, OSError) as error:
            print(error)
            time.sleep(1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
