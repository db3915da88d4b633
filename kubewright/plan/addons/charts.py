"""Where an add-on's chart and images come from."""

from collections.abc import Mapping
from typing import Any

from kubewright.model.problems import KeyPath, Problems
from kubewright.model.schema import addons as schema

from ..catalog import catalog
from ..software import mirrored
from .types import Chart


def plan_chart(
    name: str, default: Mapping[str, Any], given: schema.Chart, path: KeyPath, mirror: str | None, problems: Problems
) -> Chart:
    """Where an add-on's chart comes from.

    `default` is the catalog's entry, and is empty for a chart of the user's own.
    """
    if given.version and given.url:
        problems.error((*path, "version"), "url and sha256 already say what to fetch.", "Remove it.", given.version)
    version = given.version or default.get("version")
    url = given.url or default["url"].format(version=version)
    is_default = not given.url and version == default["version"]
    sha256 = (given.sha256 or (default.get("sha256", "") if is_default else "")).lower()
    checksums = "" if sha256 or given.url else default.get("checksums", "").format(version=version)
    if not sha256 and not checksums:
        fix = "Give its archive's SHA-256 digest, which is in its repository's index.yaml."
        problems.error((*path, "sha256"), "Nothing else can verify this chart.", fix)
    if url.startswith("oci://"):
        url = _blob_url(url, sha256)
    return Chart(
        default.get("chart", name),
        _mirrored(url, mirror),
        sha256,
        checksums and _mirrored(checksums, mirror),
        is_default,
    )


def image_prefixes(microsoft_registry: str) -> dict[str, str]:
    default = catalog()["images"]["microsoftRegistry"]
    return {} if microsoft_registry == default else {f"{default}/": f"{microsoft_registry}/"}


def _blob_url(reference: str, sha256: str) -> str:
    """The address of a chart in an OCI registry.

    A registry keeps a chart's archive under its digest, so no tag is needed, and none that moves can break it.
    """
    host, _, repository = reference.removeprefix("oci://").partition("/")
    host = "registry-1.docker.io" if host == "docker.io" else host
    return f"https://{host}/v2/{repository.partition(':')[0]}/blobs/sha256:{sha256}"


def _mirrored(url: str, mirror: str | None) -> str:
    is_on_mirror = mirror and url.startswith(f"{mirror.rstrip('/')}/")
    return url if is_on_mirror or not url.startswith("https://") else mirrored(url, mirror)
