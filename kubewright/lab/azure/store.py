"""The lab's resources, in memory and on disk."""

import threading
from collections.abc import Iterator
from typing import Any

from ..folder import LabFolder, read_json, write_json
from .documents import GROUP, Document, group_of, is_within, parent_of, public_copy, references, type_of
from .errors import AzureError
from .network.holdings import Holdings

_PROTECTED = "[protected]"


class Store:
    """The lab's resources, as JSON documents. Hold `lock` to change a document, or to read several that must agree."""

    def __init__(self, folder: LabFolder) -> None:
        self._path = folder.resources
        self.lock = threading.RLock()
        self.holdings = Holdings()
        self._documents: dict[str, Document] = {}
        for document in read_json(self._path, {}).values():
            self.add(document)

    def save(self) -> None:
        with self.lock:
            write_json(self._path, self._documents)

    def find(self, resource_id: str | None) -> Document | None:
        return self._documents.get((resource_id or "").lower())

    def get(self, resource_id: str) -> Document:
        if document := self.find(resource_id):
            return document
        if type_of(resource_id) != GROUP:
            self.require_home(resource_id)
            raise AzureError(404, "ResourceNotFound", f"The resource '{resource_id}' was not found.")
        raise AzureError(404, "ResourceGroupNotFound", f"Resource group '{resource_id}' could not be found.")

    def require_home(self, resource_id: str) -> None:
        group, parent = group_of(resource_id), parent_of(resource_id)
        if group and group != resource_id:
            self.get(group)
        if parent and not self.find(parent):
            raise AzureError(404, "ParentResourceNotFound", f"The parent resource '{parent}' was not found.")

    def add(self, document: Document) -> None:
        if old := self.find(document["id"]):
            self.holdings.remove(old)
        self._documents[document["id"].lower()] = document
        self.holdings.add(document)

    def remove(self, resource_id: str) -> None:
        if old := self._documents.pop(resource_id.lower(), None):
            self.holdings.remove(old)

    def all(self, *kinds: str, within: str = "") -> list[Document]:
        with self.lock:
            documents = [document for document in self._documents.values() if not kinds or document["type"] in kinds]
        return [document for document in documents if is_within(document["id"], within)]

    def users(self, resource_id: str) -> Iterator[Document]:
        """Other resources that point at this one, or at a part of it."""
        for document in self.all():
            if not is_within(document["id"], resource_id) and any(
                is_within(target, resource_id) for target in references(document)
            ):
                yield document

    def part(self, resource_id: str) -> Document | None:
        """A resource, or a named part of one, such as a load balancer's probe."""
        if document := self.find(resource_id):
            return document
        return find_part(self.find(parent_of(resource_id)) or {}, resource_id)

    def as_received(self) -> list[Document]:
        return [masked(public_copy(item)) for item in self.all()]


def find_part(document: Document, part_id: str) -> Document | None:
    parts = (part for value in document.get("properties", {}).values() if isinstance(value, list) for part in value)
    own = (part for part in parts if isinstance(part, dict) and "name" in part)
    return next((part for part in own if part.get("id", "").lower() == part_id.lower()), None)


def masked(value: Any) -> Any:
    if isinstance(value, list):
        return [masked(item) for item in value]
    if not isinstance(value, dict):
        return value
    for key in value.keys() & {"adminPassword", "runAsPassword"}:
        value[key] = _PROTECTED
    for parameter in value.get("protectedParameters", []):
        parameter["value"] = _PROTECTED
    if "protectedSettings" in value:
        value["protectedSettings"] = dict.fromkeys(value["protectedSettings"], _PROTECTED)
    return {key: masked(item) for key, item in value.items()}
