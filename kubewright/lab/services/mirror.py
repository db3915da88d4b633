"""The mirror: files under /files/<host>/<path>, and a read-only image registry under /v2."""

import re
from pathlib import Path
from typing import Any

from ..applications.loaded_images import LoadedImages
from ..faults import Faults
from ..folder import LabFolder, read_json
from ..real.shelf import RealShelf
from ..supply.addon_charts import ChartShelf
from ..supply.cache import blob_path
from .outages import refusal
from .web import Request, Response

_CHART = (
    r"raw\.githubusercontent\.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo/"
    r"cloud-provider-azure-[\d.]+\.tgz"
)
_NOT_FOUND = Response(404)


def answer_mirror(folder: LabFolder, request: Request) -> Response:
    faults = Faults(folder)
    if outage := refusal(faults, "mirror"):
        return outage
    if faults.applies("missing-download", request.path):
        return _NOT_FOUND
    mirrors = read_json(folder.settings, {}).get("mirrors", {}).values()
    indexes = [RealShelf(folder).index(), *(read_json(Path(path), None) for path in mirrors)]
    if request.path.startswith("/v2/"):
        images = [image for index in indexes for image in index["images"].items()]
        return _registry(LoadedImages(folder), images, request)
    path = request.path.removeprefix("/files/")
    files = [file for index in indexes for file in index["files"]]
    chart = folder.chart if re.fullmatch(_CHART, path) else ChartShelf(folder).find(path)
    response = Response(200, chart) if chart else _file(files, path)
    if isinstance(response.body, Path) and faults.applies("corrupt-download", path):
        return Response(200, b"A fault of the lab replaced this file.\n")
    return response


def _file(files: list[dict[str, Any]], path: str) -> Response:
    directory, _, asked = path.rpartition("/")
    for file in files:
        if re.fullmatch(file["pattern"], path):
            return Response(200, blob_path(file["digest"]))
        # A checksum file is named after its file, or has a fixed name beside a file with a fixed name.
        prefix, templated, suffix = file["checksumName"].partition("{name}")
        name = asked.removesuffix(suffix) if templated else file["pattern"].rpartition("/")[2].replace("\\", "")
        if asked == (name + suffix if templated else prefix) and re.fullmatch(file["pattern"], f"{directory}/{name}"):
            return Response(200, file["checksumForm"].format(digest=file["digest"], name=name).encode())
    return _NOT_FOUND


def _registry(loaded: LoadedImages, images: list[tuple[str, str]], request: Request) -> Response:
    match = re.fullmatch(r"/v2/(.+)/(manifests|blobs)/(?:sha256:([0-9a-f]{64})|(.+))", request.path)
    if not match:
        return _NOT_FOUND
    name, kind, digest, tag = match.groups()
    # containerd says in `ns` which registry a mirror is being asked to stand for.
    reference = f"{request.query.get('ns')}/{name}:{tag}"
    digest = digest or loaded.digests().get(reference)
    if digest and (blob := loaded.blob(digest)):
        return Response(200, blob[0], {"Content-Type": blob[1], "Docker-Content-Digest": f"sha256:{digest}"})
    digest = digest or next((found for pattern, found in images if re.fullmatch(pattern, reference)), None)
    if not digest or not blob_path(digest).exists():
        return _NOT_FOUND
    media = "application/vnd.oci.image.manifest.v1+json" if kind == "manifests" else "application/octet-stream"
    return Response(200, blob_path(digest), {"Content-Type": media, "Docker-Content-Digest": f"sha256:{digest}"})
