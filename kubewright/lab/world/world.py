"""Keeps machines, disks and networks in line with the resources."""

import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..applications.loaded_images import LoadedImages, pull_now, pull_when_ready
from ..azure import documents as kinds
from ..azure.compute.guests import size_of
from ..azure.compute.sizes import is_arm
from ..azure.documents import PRIVATE, Document, dig, is_within
from ..azure.errors import AzureError, not_modelled
from ..azure.hardware import Outcome, Script
from ..azure.network.topology import port_of
from ..azure.store import Store
from ..errors import LabError
from ..faults import Faults
from ..folder import LabFolder
from ..operations import node_name
from ..progress import announce
from ..real.shelf import RealShelf
from ..services.wire_server import WireServer
from .cgroups import LabCgroups
from .disks import Disks
from .fabric import Fabric
from .guest import GuestAgent
from .machine import Machine, Site
from .provisioning import custom_data, refuse_foreign_endpoints, written_documents

_SECOND_START_SECONDS = 2


class World:
    def __init__(self, folder: LabFolder, store: Store, image: Path) -> None:
        self._folder = folder
        self._store = store
        self._site = Site(
            image,
            folder.root / "consoles",
            Disks(folder.root / "disks"),
            LabCgroups(folder),
            Faults(folder),
            WireServer(store, folder.root / "goal-states", RealShelf(folder).run_command_program),
        )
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
                self._fabrics[vnet_id] = Fabric(self._store, self._site.faults, vnet_id, self._site.wire_server)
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
            if is_arm(size_of(port.machine)):
                raise not_modelled("booting an Arm machine, only its resources, with --no-boot")
            if dig(port.machine, "properties.osProfile.windowsConfiguration"):
                raise not_modelled("booting a Windows machine, only its resources, with --no-boot or a count of 0")
            announce(self._folder, node, "Booting")
            disks = self._devices(port.machine)
            fabric = self._fabrics[port.vnet_id]
            self._machines[key] = Machine(self._site, fabric, port, disks, lambda: self._reboot(machine_id))
            pull_when_ready(self._machines[key].leader, list(LoadedImages(self._folder).digests()))

    def stop(self, machine_id: str) -> None:
        with self._machine_locks[machine_id.lower()]:
            if machine := self._machines.pop(machine_id.lower(), None):
                machine.stop()
                announce(self._folder, node_name(self._store.get(machine_id)), "Stopped")

    def discard(self, resource_id: str) -> None:
        self.stop(resource_id)
        own = [
            disk for disk, _ in self._data_disks(self._store.get(resource_id)).values() if is_within(disk, resource_id)
        ]
        for disk in (resource_id, *own):
            self._site.disks.discard(disk)

    def grow(self, disk_id: str, size_gb: int) -> None:
        self._site.disks.device(disk_id, size_gb)

    def replug(self, machine_id: str) -> None:
        with self._machine_locks[machine_id.lower()]:
            machine = self._machines.get(machine_id.lower())
            if machine and not machine.replug(self._devices(self._store.get(machine_id))):
                # Nothing else takes a mounted disk from a container.
                self._reboot(machine_id)

    def run(self, machine_id: str, script: Script) -> Outcome:
        node = node_name(self._store.get(machine_id))
        refuse_foreign_endpoints(f"The script {script.name} for {node}", script.text)
        machine = self._machines.get(machine_id.lower())
        if machine is None:
            raise AzureError(
                200, "VMAgentStatusCommunicationError", f"{node} has not reported the status of its agent."
            )

        def show(line: str) -> None:
            if script.shows_progress:
                announce(self._folder, node, f"{script.name}: {line}")

        if not self._site.faults.applies("started-twice", f"{node}/{script.name}"):
            return machine.agent.run(script, show)
        with ThreadPoolExecutor() as pool:
            first = pool.submit(machine.agent.run, script, show)
            time.sleep(_SECOND_START_SECONDS)
            # No real handler starts a script twice, so the second start goes round the guest agent.
            second = GuestAgent(machine.leader).run(script, show)
        return first.result() if second.exit_code == 0 else second

    def restart_agent(self, machine_id: str) -> None:
        self._running(machine_id).agent.restart()

    def pull_images(self, names: list[str]) -> dict[str, str]:
        """Makes every running machine pull loaded images. Returns the cause of each node that could not."""
        leaders = {node_name(self._store.get(key)): machine.leader for key, machine in list(self._machines.items())}
        with ThreadPoolExecutor() as pool:
            causes = pool.map(lambda leader: pull_now(leader, names), leaders.values())
        return {node: cause for node, cause in zip(leaders, causes, strict=True) if cause}

    def leader(self, machine_id: str) -> int:
        """The machine's first process, by its ID inside the seal."""
        return self._running(machine_id).leader

    def _running(self, machine_id: str) -> Machine:
        if machine := self._machines.get(machine_id.lower()):
            return machine
        raise LabError("That machine is not running. `kubewright lab fault start` starts it.")

    def _devices(self, machine: Document) -> dict[int, str]:
        return {lun: self._site.disks.device(*disk) for lun, disk in self._data_disks(machine).items()}

    def _data_disks(self, machine: Document) -> dict[int, tuple[str, int]]:
        """Each data disk's ID and size, by LUN. One that is made with its machine has an ID under the machine's."""
        disks = {}
        for entry in dig(machine, "properties.storageProfile.dataDisks", []):
            attached = self._store.find(dig(entry, "managedDisk.id"))
            own = f"{machine['id']}/disks/{entry['lun']}", entry.get("diskSizeGB")
            disks[entry["lun"]] = (attached["id"], attached["properties"]["diskSizeGB"]) if attached else own
        return disks

    def _reboot(self, machine_id: str) -> None:
        with self._machine_locks[machine_id.lower()]:
            self.stop(machine_id)
            self.start(machine_id)
