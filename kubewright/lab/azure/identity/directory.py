"""Entra ID's applications. The lab keeps a digest of each client secret, not the secret."""

import hashlib

from kubewright.lab.azure.documents import IDENTITY, PRIVATE, Document
from kubewright.lab.azure.store import Store

SERVICE_PRINCIPAL = "Microsoft.Graph/servicePrincipals"


def register_principal(store: Store, client_id: str, object_id: str, secret: str) -> None:
    """An application's earlier secrets stay valid, as they do until someone deletes them."""
    with store.lock:
        known = store.find(_id(client_id))
        digests = {*(known[PRIVATE]["secrets"] if known else ()), _digest(secret)}
        store.add(
            {
                "id": _id(client_id),
                "name": client_id,
                "type": SERVICE_PRINCIPAL,
                "properties": {"principalId": object_id},
                PRIVATE: {"secrets": sorted(digests)},
            }
        )
        store.save()


def find_principal(store: Store, client_id: str) -> Document | None:
    return store.find(_id(client_id))


def has_secret(principal: Document, secret: str) -> bool:
    return _digest(secret) in principal[PRIVATE]["secrets"]


def principal_ids(store: Store) -> list[str]:
    return [holder["properties"]["principalId"] for holder in store.all(IDENTITY, SERVICE_PRINCIPAL)]


def _id(client_id: str) -> str:
    return f"/providers/{SERVICE_PRINCIPAL}/{client_id}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
