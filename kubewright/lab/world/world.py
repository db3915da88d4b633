"""Keeps machines, disks and networks in line with the resources."""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..azure import documents as kinds
from ..azure.documents import PRIVATE, dig
from ..azure.errors import AzureError
from ..azure.hardware import Outcome, Script
from ..azure.store import Store
from ..azure.topology import port_of
from ..errors import LabError
from ..folder import LabFolder
from ..operations import node_name
from ..progress import announce
from .cgroups import LabCgroups
from .disks import Disks
from .fabric import Fabric
from .guest import run_in_machine
from .machine import Machine, Site
from .provisioning import custom_data, refuse_foreign_endpoints, written_documents


class World:
    def __init__(self, folder: LabFolder, store: Store, image: Path) -> None:
        self._folder = folder
        self._store = store
        self._site = Site(image, folder.root / "consoles", Disks(folder.root / "disks"), LabCgroups(folder))
        self._site.logs.mkdir(exist_ok=True)
        self._network_lock = threading.Lock()
        self._fabrics: dict[str, Fabric] = {}
        self._machines: dict[str, Machine] = {}
        self._machine_locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

    def resume(self) -> None:
        """Boots again the machines that were running when the lab last ended."""
        self.sync_network()
        machines = self._store.all(kinds.VM, kinds.INSTANCE)
        had_booted = [
            m["id"] for m in machines if m[PRIVATE]["power"] == "running" and self._site.disks.exists(m["id"])
        ]
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.start, had_booted))

    def sync_network(self) -> None:
        with self._network_lock:
            wanted = {vnet["id"].lower() for vnet in self._store.all(kinds.VNET)}
            for vnet_id in self._fabrics.keys() - wanted:
                self._fabrics.pop(vnet_id).close()
            for vnet_id in wanted - self._fabrics.keys():
                self._fabrics[vnet_id] = Fabric(self._store, vnet_id)
            for fabric in self._fabrics.values():
                fabric.sync()

    def start(self, machine_id: str) -> None:
        key = machine_id.lower()
        with self._machine_locks[key]:
            if key in self._machines:
                return
            with self._store.lock:
                port = port_of(self._store, self._store.get(machine_id))
            node = node_name(port.machine)
            for document in written_documents(custom_data(port.machine)):
                refuse_foreign_endpoints(f"The custom data of {node}", document)
            announce(self._folder, node, "Booting")
            disks = {}
            for attachment in dig(port.machine, "properties.storageProfile.dataDisks", []):
                disk = self._store.get(attachment["managedDisk"]["id"])
                disks[attachment["lun"]] = self._site.disks.device(disk["id"], disk["properties"]["diskSizeGB"])
            fabric = self._fabrics[port.vnet_id]
            self._machines[key] = Machine(self._site, fabric, port, disks, lambda: self._reboot(machine_id))

    def stop(self, machine_id: str) -> None:
        with self._machine_locks[machine_id.lower()]:
            if machine := self._machines.pop(machine_id.lower(), None):
                machine.stop()
                announce(self._folder, node_name(self._store.get(machine_id)), "Stopped")

    def discard(self, resource_id: str) -> None:
        self.stop(resource_id)
        self._site.disks.discard(resource_id)

    def run(self, machine_id: str, script: Script) -> Outcome:
        node = node_name(self._store.get(machine_id))
        refuse_foreign_endpoints(f"The script {script.name} for {node}", script.text)
        machine = self._machines.get(machine_id.lower())
        if machine is None:
            raise AzureError(
                200, "VMAgentStatusCommunicationError", f"{node} has not reported the status of its agent."
            )
        return run_in_machine(
            machine.leader, script, lambda line: announce(self._folder, node, f"{script.name}: {line}")
        )

    def leader(self, machine_id: str) -> int:
        """The machine's first process, by its ID inside the seal."""
        if machine := self._machines.get(machine_id.lower()):
            return machine.leader
        raise LabError("That machine is not running. `kubewright lab fault start` starts it.")

    def _reboot(self, machine_id: str) -> None:
        with self._machine_locks[machine_id.lower()]:
            self.stop(machine_id)
            self.start(machine_id)
