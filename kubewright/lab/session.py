"""A lab, as its commands see it."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import yaml

from . import cloud
from .applications.loaded_images import LoadedImages
from .applications.ways_in import ApiPort, api_target, find_target, forward, through_loopback
from .azure.documents import DISK, NIC, VM
from .azure.hardware import NoHardware
from .azure.store import Store
from .control import Client, serving
from .engine import Engine
from .errors import LabError
from .folder import LabFolder, read_json, write_json
from .operations import Operations
from .progress import following, say
from .real.needs import Needs
from .real.shelf import RealShelf
from .real.sources import Sources
from .real.stock import Stocking
from .seal import Seal, require_host_support, why_machines_cannot_boot
from .services.deployer import deployer_proxy
from .services.identity.certificates import ensure_certificates
from .supply.addon_charts import ChartShelf, WantedChart
from .supply.cache import blob_path
from .supply.chart import CLOUD_CHART, find_real_chart, package_chart
from .supply.debian import ensure_debian, has_debian
from .supply.mirror import ensure_mirror
from .supply.parts import Part, chart_parts, engine_parts, machine_parts
from .supply.programs import ensure_kubernetes, has_kubernetes
from .world.guest import entering

_FORMAT = 2


class Lab:
    def __init__(self, folder: LabFolder) -> None:
        self.folder = folder
        self.engine = Engine(folder)
        self._seal = Seal(folder)
        self._client = Client(folder)
        self._kubeconfig = folder.root / "kubeconfig"

    @property
    def exists(self) -> bool:
        return self.folder.settings.exists()

    @property
    def boots(self) -> bool:
        return bool(self._settings().get("boot"))

    @property
    def _is_of_format_1(self) -> bool:
        return "format" not in self._settings()

    def last_choice(self) -> dict[str, Any]:
        """The model or stack that the last `lab up` named."""
        return dict(self._settings().get("choice", {}))

    def remember_choice(self, choice: dict[str, Any] | None) -> None:
        self._change_settings(choice=choice or self.last_choice())

    def resources(self) -> list[dict[str, Any]]:
        return Store(self.folder).as_received()

    def open(self, charts: Path | None = None) -> dict[str, Any]:
        """Makes the lab's folder if need be, and returns the settings that a model needs to run in it."""
        root = self.folder.root
        if not self.exists:
            if root.exists() and (not root.is_dir() or any(root.iterdir())):
                raise LabError(f"{root} is not empty and is not a lab. Point KUBEWRIGHT_LAB at a new folder.")
            root.mkdir(parents=True, exist_ok=True)
            root.chmod(0o700)
            write_json(self.folder.settings, {"format": _FORMAT})
        real = find_real_chart(charts)
        if real or not self.folder.chart.exists():
            self.folder.chart.write_bytes(package_chart(real))
            self._change_settings(real_chart=bool(real))
        digest = hashlib.sha256(self.folder.chart.read_bytes()).hexdigest()
        settings = cloud.model_settings(ensure_certificates(root), digest, self._settings().get("addon_digests", {}))
        if self._is_of_format_1:
            settings["properties"]["customCloudProfile"]["environment"] |= cloud.FORMAT_1_ADDRESSES
        return settings

    def stock_charts(self, wanted: Mapping[str, WantedChart], charts: Path | None) -> None:
        """Chooses the charts that the mirror will serve.

        `wanted` is by the add-on's name in the model. `open` then gives each the digest of the mirror's chart.
        """
        digests = ChartShelf(self.folder).stock(list(wanted.values()), charts, RealShelf(self.folder).charts())
        self._change_settings(addon_digests={addon: digests[chart.name] for addon, chart in wanted.items()})

    def choose_mode(self, no_boot: bool) -> None:
        """A lab that holds VMs or disks stays as it was made, with machines or without."""
        if Store(self.folder).all(VM, DISK):
            if no_boot and self.boots:
                raise LabError("This lab has machines. Leave out --no-boot, or run `kubewright lab destroy` first.")
            if not no_boot and not self.boots:
                say("This lab was made without machines, and stays so until `kubewright lab destroy`.")
            return
        obstacle = None if no_boot else why_machines_cannot_boot()
        if obstacle:
            say(f"{obstacle} Going on as with --no-boot: resources only.")
        self._seal.stop()
        self._change_settings(boot=not no_boot and not obstacle)

    def stock(self, kubernetes: str, *, kms: bool = True) -> None:
        """Fetches and builds what machines of this version will need. The sealed lab can fetch nothing itself."""
        self._refuse_machines_of_format_1()
        require_host_support()
        debian = ensure_debian()
        mirrors = self._settings().get("mirrors", {}) | {kubernetes: str(ensure_mirror(debian, kubernetes, kms=kms))}
        self._change_settings(image=str(debian.root), mirrors=mirrors, kubernetes=kubernetes)

    @property
    def is_real(self) -> bool:
        return "engine" in self._settings()

    def stock_real(self, needs: Needs | None, sources: Sources) -> None:
        """Turns to the real tier, until the lab is destroyed. Without machines, or a model, that is only its engine."""
        shelf, has_machines = RealShelf(self.folder), bool(Store(self.folder).all(VM, DISK))
        if self.boots and has_machines and not self.is_real:
            raise LabError("This lab's machines run stand-ins. Run `kubewright lab destroy`, then `lab up --real`.")
        if self.boots and needs:
            sources.programs = shelf.given() | dict(sources.programs)
            stocking = Stocking(ensure_debian(), sources, shelf.items() if has_machines else {})
            stocking.stock(needs)
            shelf.save(ensure_debian(), stocking.items, sources.programs)
            if chart := shelf.charts().get(CLOUD_CHART):
                shutil.copy(blob_path(chart), self.folder.chart)
                self._change_settings(real_chart=True)
        if not self.is_real:
            engine, origin = sources.pulumi()
            self._change_settings(engine=str(engine), engine_origin=origin)

    def would_download(self, kubernetes: Iterable[str]) -> bool:
        """Whether `stock` would have to fetch anything for these versions."""
        return not (has_debian() and all(map(has_kubernetes, kubernetes)))

    def check_preview(self) -> None:
        """Raises LabError, with Pulumi's diagnostics, if a preview of the present config fails."""
        with self._running():
            self.engine.check_preview()

    def substitutes(self) -> str:
        if not self.boots:
            return "No machine was booted and no script was run: Azure's stand-in only accepted the resources."
        if self.is_real:
            stand_ins = ", ".join(part.name for part in self.parts() if not part.real)
            return f"These parts were stand-ins: {stand_ins}. `kubewright lab parts` has each part's origin."
        has_pod_addresses = any(len(nic["properties"]["ipConfigurations"]) > 2 for nic in Store(self.folder).all(NIC))
        chart = "" if self._settings().get("real_chart") else ", and their chart"
        return (
            "The lab substituted Debian 13 for the image, its own builds of containerd, etcd and CoreDNS, "
            f"and stand-ins for the cloud controller and node manager{chart}."
            f"{' Azure CNI was a stand-in too.' if has_pod_addresses else ''}{ChartShelf(self.folder).substitutes()}"
        )

    def parts(self) -> list[Part]:
        settings = self._settings()
        parts = engine_parts(settings.get("engine_origin") or self.engine.program(), self.engine.output("version"))
        if self.boots and "mirrors" in settings:
            cloud_provider = {CLOUD_CHART: self.folder.chart if settings.get("real_chart") else None}
            parts += machine_parts(ensure_debian(), list(settings["mirrors"]))
            parts += chart_parts(ChartShelf(self.folder).archives() | cloud_provider)
        return RealShelf(self.folder).over(parts)

    def pulumi(self, *arguments: str, as_progress: bool = False, brief: bool = False) -> int:
        with following(self.folder, brief=brief), self._running():
            try:
                return self.engine.run(*arguments, as_progress=as_progress, brief=brief)
            finally:
                self._kubeconfig.unlink(missing_ok=True)

    @contextmanager
    def as_deployer(self) -> Iterator[None]:
        """Sends this process's own calls to the lab's Azure meanwhile, as a program's are."""
        before = dict(os.environ)
        with self._running(), deployer_proxy(self.folder) as settings:
            os.environ.update(settings)
            try:
                yield
            finally:
                os.environ.clear()
                os.environ.update(before)

    def call(self, verb: str, *arguments: object) -> Any:
        with self._running():
            return self._client.call(verb, *arguments)

    def kubectl(self, arguments: Sequence[str]) -> int:
        namespace = api_target(Store(self.folder), self._exported_kubeconfig()).namespace
        where = ["ip", "netns", "exec", namespace] if namespace else []
        return subprocess.call(self._seal.inside([*where, *self._kubectl(self._kubeconfig), *arguments]))

    def host_kubectl(self) -> list[str]:
        """The command that runs kubectl on the host's own network."""
        kubeconfig = self.folder.root / "host-kubeconfig"
        write_json(kubeconfig, yaml.safe_load(self.host_kubeconfig()))
        return self._kubectl(kubeconfig)

    def host_kubeconfig(self, kubeconfig: str | None = None) -> str:
        """A kubeconfig, or else the exported one, through a port of the host that stays open while the lab runs."""
        kubeconfig = kubeconfig or self._exported_kubeconfig()
        return through_loopback(kubeconfig, ApiPort(self.folder).open(api_target(Store(self.folder), kubeconfig)))

    def forward(self, port: int, host: str, target_port: int) -> None:
        self._require_machines()
        forward(self.folder, port, find_target(Store(self.folder), host, target_port))

    def load_images(self, archive: IO[bytes], name: str | None) -> list[str]:
        self._require_machines()
        names = LoadedImages(self.folder).load(archive, name)
        if failures := self._client.call("pull-images", names):
            causes = "".join(f"\n{node}: {cause}" for node, cause in sorted(failures.items()))
            raise LabError(f"The lab's mirror has the images, but not every node could pull them.{causes}")
        return names

    def on_internet(self, command: Sequence[str]) -> int:
        return subprocess.call(self.internet_command(command))

    def internet_command(self, command: Sequence[str]) -> list[str]:
        self._require_machines()
        settings = ["NO_PROXY=*", "no_proxy=*", f"KUBEWRIGHT_LAB={self.folder.root}"]
        return self._seal.inside(["env", *settings, *command])

    def execute(self, node: str, command: Sequence[str]) -> int:
        self._require_machines()
        return subprocess.call(self._seal.inside([*entering(self._client.call("leader", node)), *command]))

    def destroy(self) -> int:
        """Destroys the stack and removes the lab. The lab is removed even if Pulumi fails, whose status is returned."""
        status = 0
        try:
            # With no config, Pulumi never ran, and all that there is was made by the lab itself.
            if Store(self.folder).all() and self.engine.read_config():
                if not self._client.answers():
                    say("The lab is not running, so its resources are deleted without their machines.")
                    self._seal.stop()
                    self._change_settings(boot=False)
                self.engine.forget_locks()
                self.engine.skips_checkpoints = True  # The state goes with the lab, whatever happens.
                self.engine.unprotect()
                status = self.pulumi("destroy", "--yes", "--skip-preview", as_progress=True)
        finally:
            self._seal.stop()
            shutil.rmtree(self.folder.root)
        return status

    def _kubectl(self, kubeconfig: Path) -> list[str]:
        settings = [f"KUBECONFIG={kubeconfig}", f"KUBECACHEDIR={self.folder.root / 'kubectl'}", "NO_PROXY=*"]
        return ["env", *settings, str(ensure_kubernetes(self._settings()["kubernetes"]) / "kubectl")]

    def _exported_kubeconfig(self) -> str:
        self._require_machines()
        if not self._kubeconfig.exists():
            outputs = json.loads(self.engine.output("stack", "output", "--json", "--show-secrets"))
            if "kubeconfig" not in outputs:
                raise LabError("The stack has no kubeconfig yet. Try `kubewright lab exec MASTER kubectl ARGS`.")
            self._kubeconfig.write_text(outputs["kubeconfig"])
        return self._kubeconfig.read_text()

    def _require_machines(self) -> None:
        if not self.boots:
            raise LabError("This lab has no machines. Run `kubewright lab destroy`, then `lab up` as root.")
        self._start()

    def _start(self) -> None:
        if not self._client.answers():
            self._refuse_machines_of_format_1()
            self._seal.start()
            ApiPort(self.folder).reopen()

    def _refuse_machines_of_format_1(self) -> None:
        if self._is_of_format_1:
            raise LabError(
                "An earlier kubewright made this lab, and its machines do not boot as Azure's do. "
                "Run `kubewright lab destroy`, and then `lab up`."
            )

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Keeps the lab running meanwhile.

        With machines the lab is a daemon. Without, it lives in this process, for one command.
        """
        if self.boots and "image" in self._settings():
            self._start()
            yield
            return
        with (self.folder.root / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LabError("Another command is using this lab. Wait for it to end.") from None
            with serving(self.folder, Operations(self.folder, Store(self.folder), NoHardware()).verbs()):
                yield

    def _settings(self) -> dict[str, Any]:
        return dict(read_json(self.folder.settings, {}))

    def _change_settings(self, **changes: object) -> None:
        write_json(self.folder.settings, self._settings() | changes)
