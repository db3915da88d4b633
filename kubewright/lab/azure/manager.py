"""Resource Manager itself: reads, writes and deletes, each in an accepted part and a slow part."""

import copy
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from .. import cloud
from ..folder import LabFolder, append_json
from . import basics, monitor
from . import documents as kinds
from .admission import check_references, new_document
from .answers import complete
from .bodies import check_body
from .compute import linked, scale_sets
from .compute import vms as compute
from .deployments import Deployments
from .documents import PRIVATE, Document, is_within, public_copy, type_of
from .errors import AzureError, not_modelled, refuse_if
from .handler import Context, Handler
from .identity import vaults
from .models import BODY_MODELS
from .network import balancing
from .network import vnets as network
from .rest.async_operations import AsyncOperations
from .subscription import Subscription

Finish = Callable[[], None]

_HANDLERS = (
    basics.ResourceGroups,
    basics.Identities,
    basics.FederatedCredentials,
    basics.RoleAssignments,
    basics.StorageAccounts,
    basics.Containers,
    basics.Registries,
    monitor.ActionGroups,
    monitor.MetricAlerts,
    vaults.Vaults,
    vaults.Keys,
    network.VirtualNetworks,
    network.Subnets,
    network.Peerings,
    network.SecurityGroups,
    network.SecurityRules,
    network.RouteTables,
    network.Routes,
    network.PublicAddresses,
    network.NatGateways,
    balancing.LoadBalancers,
    balancing.NatRules,
    balancing.PrivateLinkServices,
    balancing.NetworkInterfaces,
    *linked.HANDLERS,
    compute.AvailabilitySets,
    compute.Disks,
    compute.VirtualMachines,
    compute.RunCommands,
    scale_sets.ScaleSets,
    scale_sets.Instances,
    scale_sets.InstanceInterfaces,
)


class ResourceManager:
    def __init__(self, folder: LabFolder, context: Context) -> None:
        self._journal = folder.journal
        self.context = context
        self.store = context.store
        self.subscription = Subscription(context)
        self.operations = AsyncOperations()
        handlers = [*(handler(context) for handler in _HANDLERS), Deployments(context, self.put)]
        self._handlers = {handler.kind.lower(): handler for handler in handlers}

    def get(self, resource_id: str, instance_view: bool = False) -> Document:
        with self.store.lock:
            handler = self._handler(resource_id)
            document = self.store.get(resource_id)
            view = public_copy(document)
            for key, kind in handler.children:
                view["properties"][key] = [self.get(child["id"]) for child in self.store.all(kind, within=resource_id)]
            complete(self.store, document, view)
            handler.describe(document, view, instance_view)
            return view

    def collection(self, collection: str, instance_view: bool = False) -> list[Document]:
        with self.store.lock:
            kind = self._handler(collection).kind
            self.store.require_home(f"{collection}/-")
            return [self.get(document["id"], instance_view) for document in self.store.all(kind, within=collection)]

    def put(self, resource_id: str, body: Document) -> Document:
        self.begin_put(resource_id, body)()
        return self.get(resource_id)

    def begin_put(self, resource_id: str, body: Document) -> Finish:
        handler, start = self._handler(resource_id), time.time()
        if handler.kind not in BODY_MODELS:
            raise not_modelled(f"writing {handler.kind}")
        check_body(handler.kind, body)
        with self.store.lock, self._all_or_nothing(resource_id):
            old = self.store.find(resource_id)
            new = self._admit(handler, resource_id, copy.deepcopy(body))
            new["properties"]["provisioningState"] = "Updating" if old else "Creating"
        if handler.kind in (kinds.VM, kinds.SCALE_SET, kinds.RUN_COMMAND):
            self.store.save()  # These take long, and `lab resources` must show them meanwhile.

        def finish() -> None:
            state = "Failed"
            try:
                time.sleep(self.context.faults.delay("slow-azure"))
                handler.provision(new, old)
                state = "Succeeded"
            except AzureError as error:
                raise AzureError(error.status, error.code, error.message, accepted=True) from None
            finally:
                new["properties"]["provisioningState"] = state
                self._record("update" if old else "create", new, start)

        return finish

    def delete(self, resource_id: str) -> None:
        self.begin_delete(resource_id)()

    def begin_delete(self, resource_id: str) -> Finish:
        handler, start = self._handler(resource_id), time.time()
        with self.store.lock:
            document = self.store.get(resource_id)
            refuse_if(isinstance(handler, vaults.Keys), "DeleteNotSupported", "Keys cannot be deleted here.", 405)
            doomed = self.store.all(within=resource_id)
            self._refuse_if_in_use(doomed, resource_id)
            if isinstance(handler, compute.RunCommands):
                handler.running_vm(document)
            document["properties"]["provisioningState"] = "Deleting"

        def finish() -> None:
            machines = [item for item in doomed if item["type"] in (kinds.VM, kinds.INSTANCE)]
            # Machines first, since they hold the disks.
            for batch in (machines, [item for item in doomed if item["type"] not in (kinds.VM, kinds.INSTANCE)]):
                with ThreadPoolExecutor(max_workers=8) as pool:
                    tuple(pool.map(lambda item: self._handlers[item["type"].lower()].release(item), batch))
            with self.store.lock:
                for item in doomed:
                    self.store.remove(item["id"])
            self.context.hardware.sync_network()
            self._record("delete", document, start)

        return finish

    def set_power(self, machine_id: str, running: bool, *, deallocate: bool = False) -> None:
        power = "running" if running else "deallocated" if deallocate else "stopped"
        self.store.get(machine_id)[PRIVATE]["power"] = power
        self.store.save()
        (self.context.hardware.start if running else self.context.hardware.stop)(machine_id)

    def begin_restart(self, machine_id: str) -> Finish:
        """Azure asks the guest to shut down first. The lab cuts its power, which is the harder case."""
        machine, start = self.store.get(machine_id), time.time()
        stopped = machine[PRIVATE]["power"] != "running"
        refuse_if(stopped, "OperationNotAllowed", "The operation requires the VM to be running.", 409)

        def finish() -> None:
            self.context.hardware.stop(machine_id)
            self.context.hardware.start(machine_id)
            self._record("restart", machine, start)

        return finish

    def _handler(self, resource_id: str) -> Handler:
        own = is_within(resource_id, f"/subscriptions/{cloud.SUBSCRIPTION}")
        refuse_if(not own, "SubscriptionNotFound", f"The subscription of '{resource_id}' could not be found.", 404)
        if handler := self._handlers.get(type_of(resource_id).lower()):
            return handler
        raise not_modelled(f"the resource type {type_of(resource_id)}")

    def _admit(self, handler: Handler, resource_id: str, body: Document) -> Document:
        self.store.require_home(resource_id)
        old = self.store.find(resource_id)
        new = new_document(handler, resource_id, body, old)
        self.subscription.check_write(new, old)
        inline = [(key, kind, new["properties"].pop(key, [])) for key, kind in handler.children]
        check_references(self.store, new)
        vaults.check_vault_certificates(self.store, new)
        handler.admit(new, old)
        new["properties"]["provisioningState"] = "Succeeded"
        self.store.add(new)
        for key, kind, children in inline:
            # The list is the whole truth: a child that it leaves out is deleted.
            wanted = {f"{resource_id}/{key}/{child['name']}".lower() for child in children}
            for child in self.store.all(kind, within=resource_id):
                if child["id"].lower() not in wanted:
                    self._refuse_if_in_use([child], child["id"])
                    self.store.remove(child["id"])
            for child in children:
                self._admit(self._handlers[kind.lower()], f"{new['id']}/{key}/{child['name']}", child)
        return new

    @contextmanager
    def _all_or_nothing(self, resource_id: str) -> Iterator[None]:
        before = self.store.all(within=resource_id)
        try:
            yield
        except AzureError:
            for document in self.store.all(within=resource_id):
                self.store.remove(document["id"])
            for document in before:
                self.store.add(document)
            raise

    def _refuse_if_in_use(self, doomed: list[Document], scope: str) -> None:
        guarded = [
            (document["id"], code)
            for document in doomed
            if document["type"] != kinds.GROUP and (code := self._handlers[document["type"].lower()].in_use_code)
        ]
        # One search for all of them, since a scale set may hold a thousand NICs.
        users = list(self.store.users(scope)) if guarded else []
        for used, code in guarded:
            for user in users:
                is_user = any(is_within(target, used) for target in kinds.references(user))
                refuse_if(is_user, code, f"{used} is in use by {user['id']}.")

    def _record(self, operation: str, document: Document, start: float) -> None:
        with self.store.lock:
            self.store.save()
            entry = {
                "op": operation,
                "id": document["id"],
                "type": document["type"],
                "start": start,
                "end": time.time(),
            }
            append_json(self._journal, entry)
