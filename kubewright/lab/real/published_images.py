"""Images from their publishers' registries. The host fetches them with skopeo, so the lab stays sealed."""

import json
from pathlib import Path

from ..commands import run
from ..supply.cache import built, short_digest, store_blob

_DIGEST = "digest"


def fetch_image(reference: str) -> str:
    """Puts an image for linux/amd64 among the mirror's blobs, and returns the digest of its manifest."""

    def fetch(folder: Path) -> None:
        platform = ("--override-os", "linux", "--override-arch", "amd64")
        # The mirror serves OCI manifests. skopeo checks each blob against its digest.
        run("skopeo", *platform, "copy", "--format", "oci", f"docker://{reference}", f"dir:{folder}/image")
        manifest = (folder / "image/manifest.json").read_bytes()
        described = json.loads(manifest)
        for blob in (described["config"], *described["layers"]):
            path = folder / "image" / blob["digest"].removeprefix("sha256:")
            if path.exists():  # A layer may be listed twice.
                store_blob(path.read_bytes())
                path.unlink()
        (folder / _DIGEST).write_text(store_blob(manifest))

    return (built(f"image-{short_digest(reference)}", f"Fetching {reference}", fetch) / _DIGEST).read_text()
