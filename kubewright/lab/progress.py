"""Progress of each machine: written by the lab as it happens, and shown by the command that waits."""

import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .folder import LabFolder, append_json


def say(text: str) -> None:
    sys.stderr.write(f"{text}\n")  # One write, since several threads speak.
    sys.stderr.flush()


def announce(folder: LabFolder, machine: str, text: str) -> None:
    append_json(folder.events, {"machine": machine, "text": text})


@contextmanager
def following(folder: LabFolder) -> Iterator[None]:
    done, start = threading.Event(), time.monotonic()

    def follow(offset: int) -> None:
        with folder.events.open("rb") as events:
            events.seek(offset)
            pending, last = b"", False
            while not last:
                last = done.wait(0.2)
                *lines, pending = (pending + events.read()).split(b"\n")
                for event in map(json.loads, lines):
                    say(f"{time.monotonic() - start:4.0f}s  {event['machine']}  {event['text']}")

    folder.events.touch()
    thread = threading.Thread(target=follow, args=(folder.events.stat().st_size,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
