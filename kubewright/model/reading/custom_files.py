"""Reads the files that `customFiles` names, so that the rest of the program sees only their text."""

from pathlib import Path
from typing import Any

from ..problems import MASTERS, POOLS, KeyPath, Problems

_MOST_BYTES = 64 * 1024


def with_contents(data: dict[str, Any], model_file: Path | None, problems: Problems) -> dict[str, Any]:
    properties = data.get("properties", {})
    pools = {(*POOLS, index): pool for index, pool in enumerate(properties.get("agentPoolProfiles", ()))}
    for path, profile in {MASTERS: properties.get("masterProfile"), **pools}.items():
        for index, file in enumerate((profile or {}).get("customFiles", ())):
            here = (*path, "customFiles", index)
            if not isinstance(file, dict):
                continue
            if ("source" in file) == ("content" in file):
                problems.error(here, "A file has either a source or content.", "Give one of the two.")
            elif "source" in file:
                folder = model_file.parent if model_file else Path()
                file["content"] = _read(folder / file["source"], (*here, "source"), problems)
    return data


def _read(file: Path, path: KeyPath, problems: Problems) -> str:
    try:
        with file.open("rb") as stream:
            raw = stream.read(_MOST_BYTES + 1)
        if len(raw) <= _MOST_BYTES:
            return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        problems.error(path, "This file is over 64 KiB.", "Fetch it with a script of extensionProfiles.", file)
    except OSError as error:
        problems.error(path, f"This cannot be read: {error.strerror}.", "Give its path from the model file.", file)
    except ValueError:
        problems.error(path, "This is not a text file.", "Save it as UTF-8, or fetch it with a script.", file)
    return ""
