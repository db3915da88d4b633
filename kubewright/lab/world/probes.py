"""Load balancer health probes."""

import http.client
import socket
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass

from .. import cloud
from ..azure.documents import Document
from .namespaces import entered


@dataclass(frozen=True)
class Target:
    address: str
    protocol: str
    port: int
    path: str
    seconds: int
    threshold: int

    @classmethod
    def of(cls, address: str, probe: Document) -> "Target":
        timing = probe.get("intervalInSeconds", 15), probe.get("probeThreshold", 1)
        return cls(address, probe["protocol"], probe["port"], probe.get("requestPath", ""), *timing)


class Prober:
    """Probes one target until it is stopped, and calls `changed` when its verdict turns."""

    def __init__(self, namespace: str, target: Target, changed: Callable[[], None]) -> None:
        self.healthy = False
        self._target = target
        self._changed = changed
        self._stopped = threading.Event()
        self._namespace = namespace
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        against = 0
        while not self._stopped.is_set():
            against = against + 1 if self._passes() != self.healthy else 0
            if against >= self._target.threshold and not self._stopped.is_set():
                self.healthy, against = not self.healthy, 0
                self._changed()
            self._stopped.wait(self._target.seconds)

    def _passes(self) -> bool:
        target = self._target
        try:
            with entered(self._namespace):
                connection = socket.create_connection((target.address, target.port), 3, (cloud.HOST_ADDRESS, 0))
            if target.protocol == "Https":
                # Azure does not verify a backend's certificate.
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
                connection = context.wrap_socket(connection)
            with connection:
                if target.protocol == "Tcp":
                    return True
                client = http.client.HTTPConnection(target.address, target.port)
                client.sock = connection
                client.request("GET", target.path)
                with client.getresponse() as response:
                    return response.status == 200
        except (OSError, http.client.HTTPException):
            return False
