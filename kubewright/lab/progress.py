"""Progress of each machine: written by the lab as it happens, and shown by the command that waits."""

import json
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .folder import LabFolder, append_json

_MILESTONE = re.compile(r"Booting|Stopped|\S+: (Done|Starting the kubelet|\w+ failed on .*)")


def say(text: str) -> None:
    sys.stderr.write(f"{text}\n")  # One write, since several threads speak.
    sys.stderr.flush()


def announce(folder: LabFolder, machine: str, text: str) -> None:
    append_json(folder.events, {"machine": machine, "text": text})


@contextmanager
def following(folder: LabFolder, *, brief: bool = False) -> Iterator[None]:
    """Shows what is announced meanwhile. With `brief` that is only the faults and each machine's milestones."""
    done, start = threading.Event(), time.monotonic()

    def follow(offset: int) -> None:
        with folder.events.open("rb") as events:
            events.seek(offset)
            pending, last = b"", False
            while not last:
                last = done.wait(0.2)
                *lines, pending = (pending + events.read()).split(b"\n")
                for event in map(json.loads, lines):
                    if not brief or event["machine"] == "lab" or _MILESTONE.fullmatch(event["text"]):
                        say(f"{time.monotonic() - start:4.0f}s  {event['machine']}  {event['text']}")

    folder.events.touch()
    thread = threading.Thread(target=follow, args=(folder.events.stat().st_size,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
