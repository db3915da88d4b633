"""Facts about processes, from /proc."""

from contextlib import suppress
from pathlib import Path


def family(pid: int) -> list[int]:
    """A process and all that descend from it."""
    children: list[int] = []
    with suppress(OSError):
        for thread in list(Path(f"/proc/{pid}/task").iterdir()):
            with suppress(OSError):  # A thread that has just ended must not hide the others' children.
                children += map(int, (thread / "children").read_text().split())
    return [pid, *(found for child in children for found in family(child))]


def first_child(pid: int) -> int | None:
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return None
    return int(children[0]) if children else None


def start_time(pid: int) -> str | None:
    """When a process started.

    None for a process that has ended. The boot's ID is included, since the time counts from boot.
    """
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}:{fields[19]}"
