"""The roles that the program grants, against the lab's rule that a write needs rights on all that it links to."""

import json

import pytest

from kubewright.lab.azure import documents
from kubewright.lab.azure.hardware import NoHardware
from kubewright.lab.azure.identity import roles
from kubewright.lab.azure.store import Store
from kubewright.lab.folder import LabFolder
from kubewright.lab.operations import Operations
from tests.support import identities
from tests.support.calls import call
from tests.support.lab import LabDriver
from tests.support.models import EXAMPLE

pytestmark = pytest.mark.engine


def test_the_masters_may_scale_a_pool_and_attach_a_volume_whatever_they_link_to(tmp_path, monkeypatch):
    own = json.loads((EXAMPLE.parent / "own-resources.json").read_text())
    more = identities.REGISTRY | identities.vault_certificates() | {"M.count": 1, "K.outboundType": "loadBalancer"}
    lab = LabDriver(tmp_path, changes=own | more)
    lab.up()
    principal, folder = lab.outputs()["masterPrincipalId"], LabFolder(lab.folder)
    store = Store(folder)
    manager = Operations(folder, store, NoHardware()).manager
    monkeypatch.setattr(roles, "PROPAGATION_SECONDS", 0)
    (pool,) = (item for item in store.all(documents.SCALE_SET) if "general" in item["name"])

    def scale():
        return call(manager, principal, "PATCH", pool["id"], {"sku": pool["sku"] | {"capacity": 3}})

    grants = [item for item in store.all(documents.ROLE_ASSIGNMENT) if "/resourceGroups/shared/" in item["id"]]
    assert len(grants) == 4
    for grant in grants:
        store.remove(grant["id"])
        assert scale() == "LinkedAuthorizationFailed"
        store.add(grant)
    assert scale() == 200

    # The disk driver attaches a volume by sending the whole VM, with etcd's disk and the masters' identity.
    (master,) = (vm for vm in store.all(documents.VM) if "master" in vm["name"])
    narrow = [
        item for item in store.all(documents.ROLE_ASSIGNMENT) if "etcddisk" in item["id"] or "-identity/" in item["id"]
    ]
    assert len(narrow) == 2
    for grant in narrow:
        store.remove(grant["id"])
        assert call(manager, principal, "PATCH", master["id"], {}) == "LinkedAuthorizationFailed"
        store.add(grant)
    assert call(manager, principal, "PATCH", master["id"], {}) == 200
    assert call(manager, principal, "DELETE", store.all(documents.DISK)[0]["id"]) == "AuthorizationFailed"
