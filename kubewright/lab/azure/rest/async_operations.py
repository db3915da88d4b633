"""Resource Manager's long-running operations, which its SDKs follow at the address in `Azure-AsyncOperation`."""

import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from kubewright.lab import cloud
from kubewright.lab.azure.documents import Document
from kubewright.lab.azure.errors import AzureError

STATUSES = f"/subscriptions/{cloud.SUBSCRIPTION}/providers/Microsoft.Resources/locations/lab/operationStatuses"


class AsyncOperations:
    def __init__(self) -> None:
        self._statuses: dict[str, Document] = {}

    def begin(self, parts: Sequence[Callable[[], None]]) -> dict[str, str]:
        """Runs the parts side by side, and returns the headers that lead to their common outcome."""
        name = str(uuid.uuid4())
        self._statuses[name] = {"status": "InProgress"}
        threading.Thread(target=self._run, args=(name, parts), daemon=True).start()
        address = f"https://{cloud.RESOURCE_MANAGER_HOST}{STATUSES}/{name}?api-version=2024-11-01"
        return {"Azure-AsyncOperation": address, "Retry-After": "1"}

    def status(self, name: str) -> Document:
        if name not in self._statuses:
            raise AzureError(404, "NotFound", "There is no such operation.")
        return self._statuses[name]

    def _run(self, name: str, parts: Sequence[Callable[[], None]]) -> None:
        status = _failed("InternalServerError", "The lab failed. Its daemon.log says how.")
        try:
            with ThreadPoolExecutor(max_workers=len(parts) or 1) as pool:
                for outcome in [pool.submit(part) for part in parts]:
                    outcome.result()
            status = {"status": "Succeeded"}
        except AzureError as error:
            status = _failed(error.code, error.message)
        finally:
            self._statuses[name] = status


def _failed(code: str, message: str) -> Document:
    return {"status": "Failed", "error": {"code": code, "message": message}}
