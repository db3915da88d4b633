"""A cgroup for each machine, in every hierarchy, under one folder per lab. Both versions of cgroups are served."""

from contextlib import suppress
from pathlib import Path

from ..errors import LabError
from ..folder import LabFolder, read_json, write_json

_ROOT = Path("/sys/fs/cgroup")
_NEEDED_BY_KUBELET = {"cpu", "cpuset", "memory", "pids"}


def is_unified() -> bool:
    return (_ROOT / "cgroup.controllers").exists()


def _name(folder: LabFolder) -> str:
    return f"kubewright-{folder.id}"


def delegation(folder: LabFolder) -> list[str]:
    """The command prefix that asks systemd, where it owns the unified tree, for a part of it."""
    if not is_unified() or not Path("/run/systemd/system").is_dir():
        return []
    scope = ["systemd-run", "--quiet", "--scope", "--collect", f"--unit={_name(folder)}", "--property=Delegate=yes"]
    # In version 2, a cgroup that holds a process cannot give controllers to its children.
    step_aside = (
        'own=/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)/daemon; mkdir "$own" && echo 0 >"$own/cgroup.procs"'
    )
    return [*scope, "sh", "-c", f'{step_aside} && exec "$@"', "sh"]


class LabCgroups:
    def __init__(self, folder: LabFolder) -> None:
        homes = _own_cgroups()
        if is_unified():
            homes = [_home_with_controllers(homes[0], f"{_name(folder)}.scope")]
        self._bases = [home / _name(folder) for home in homes]
        write_json(folder.root / "cgroups.json", [str(base) for base in self._bases])
        for base in self._bases:
            _make(base)
            if is_unified():
                _pass_controllers_down(base)

    def create(self, machine: str) -> list[Path]:
        """The files to which a process writes its ID in order to enter."""
        return [_make(base / machine) / "cgroup.procs" for base in self._bases]

    def remove(self, machine: str) -> bool:
        return _remove_trees([base / machine for base in self._bases])


def remove_all(folder: LabFolder) -> bool:
    """Removes the cgroups of killed processes. Returns False while a process is still in one of them."""
    return _remove_trees([Path(base) for base in read_json(folder.root / "cgroups.json", [])])


def _own_cgroups() -> list[Path]:
    mounts = [line.split() for line in Path("/proc/self/mountinfo").read_text().splitlines()]
    homes = []
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        for fields in mounts:
            kind, options = fields[-3], set(fields[-1].split(","))
            serves = kind == "cgroup" and set(controllers.split(",")) <= options if controllers else kind == "cgroup2"
            if serves and Path(fields[4]).is_relative_to(_ROOT) and Path(path).is_relative_to(fields[3]):
                homes.append(Path(fields[4]) / Path(path).relative_to(fields[3]))
                break
    return homes


def _home_with_controllers(own: Path, scope: str) -> Path:
    if own.parent.name == scope:
        _pass_controllers_down(own.parent)
    for home in (own, *own.parents):
        if (
            home.is_relative_to(_ROOT)
            and set((home / "cgroup.subtree_control").read_text().split()) >= _NEEDED_BY_KUBELET
        ):
            return home
    raise LabError(f"No cgroup above {own} offers {', '.join(sorted(_NEEDED_BY_KUBELET))}, which a kubelet needs.")


def _pass_controllers_down(cgroup: Path) -> None:
    controllers = (cgroup / "cgroup.controllers").read_text().split()
    (cgroup / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in controllers))


def _make(cgroup: Path) -> Path:
    cgroup.mkdir(exist_ok=True)
    # In version 1 a new cpuset is empty, and takes no process.
    for name in ("cpuset.cpus", "cpuset.mems"):
        if (cgroup / name).exists() and not is_unified():
            (cgroup / name).write_text((cgroup.parent / name).read_text())
    return cgroup


def _remove_trees(cgroups: list[Path]) -> bool:
    for cgroup in cgroups:
        with suppress(OSError):
            # In version 1 a frozen process does not die when it is killed, and runc briefly freezes each container.
            if (cgroup / "freezer.state").exists():
                (cgroup / "freezer.state").write_text("THAWED")
            _remove_trees([child for child in cgroup.iterdir() if child.is_dir()])
            cgroup.rmdir()
    return not any(cgroup.exists() for cgroup in cgroups)
