"""The installed kubewright and all that it needs, as the lines of a requirements file."""

import json
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def pinned_requirements() -> list[str]:
    versions: dict[str, str] = {}
    pending = [Requirement("kubewright")]
    while pending:
        wanted = pending.pop()
        for needed in map(Requirement, metadata.requires(wanted.name) or ()):
            applies = not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in ("", *wanted.extras))
            if applies and (name := canonicalize_name(needed.name)) not in versions:
                versions[name] = metadata.version(name)
                pending.append(needed)
    return [_own_line(), *(f"{name}=={version}" for name, version in sorted(versions.items()))]


def _own_line() -> str:
    """The requirement for kubewright itself.

    From where this copy came, so that pip does not take another package of the same name from an index.
    """
    own = metadata.distribution("kubewright")
    origin = json.loads(own.read_text("direct_url.json") or "{}")
    if not origin:
        return f"kubewright[lab]=={own.version}"
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        # Older pips refuse a repository's address that has no host.
        url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"
    return f"kubewright[lab] @ {url}" + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")
