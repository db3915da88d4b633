"""How programs are packed into an image, laid out as their publisher's Dockerfile has it.

None has a shell that the publisher's lacks, so a script that needs one fails here too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..folder import GUEST_FILES
from ..supply.archives import Link, Members
from ..supply.debian import Debian
from ..supply.images import AZURE_CNI_PLUGINS, pack_image, shell_layer

_DISK_TOOLS = (
    *(f"usr/bin/{name}" for name in ("mount", "umount", "lsblk", "findmnt")),
    *(f"usr/sbin/{name}" for name in ("blkid", "blockdev", "fsck", "wipefs")),
    *(f"usr/sbin/{name}" for name in ("dumpe2fs", "e2fsck", "mke2fs", "resize2fs")),
)


@dataclass(frozen=True)
class Recipe:
    """An image. `part` is its name in `lab parts`, `paths` starts with its entrypoint, and `tools` gives the rest.

    Without an optional one the rest of its add-on still works, so a stand-in that does nothing may take its place.
    """

    part: str
    paths: tuple[str, ...]
    user: str = ""
    tools: Callable[[Debian], Members] | None = None
    is_optional: bool = False

    @property
    def programs(self) -> list[str]:
        return [PurePosixPath(path).name for path in self.paths]


def _disk_tools(debian: Debian) -> Members:
    return {
        **{path: debian.root / path for path in (*_DISK_TOOLS, "etc/mke2fs.conf")},
        **debian.libraries(*(f"/{path}" for path in _DISK_TOOLS)),
        **{f"usr/sbin/mkfs.ext{number}": Link("mke2fs") for number in (2, 3, 4)},
        **{f"usr/sbin/fsck.ext{number}": Link("e2fsck") for number in (2, 3, 4)},
    }


def _unpacker(debian: Debian) -> Members:
    """The publisher builds the plugins into one program, which only copies them out."""
    return {**shell_layer(debian), "dropgz": GUEST_FILES / "azure_cni/dropgz.sh"}


# By the last name of the image's repository.
_RECIPES = {
    "azure-cloud-controller-manager": Recipe("cloud-controller-manager", ("usr/local/bin/cloud-controller-manager",)),
    "azure-cloud-node-manager": Recipe("cloud-node-manager", ("usr/local/bin/cloud-node-manager",), "65532:65532"),
    "etcd": Recipe("etcd", tuple(f"usr/local/bin/{name}" for name in ("etcd", "etcdctl", "etcdutl"))),
    "coredns": Recipe("coredns", ("coredns",)),
    "metrics-server": Recipe("metrics-server", ("metrics-server",), "65534"),
    "azuredisk-csi": Recipe("azuredisk-csi-driver", ("azurediskplugin",), tools=_disk_tools),
    "azure-cni": Recipe("azure-cni", tuple(f"payload/{name}" for name in AZURE_CNI_PLUGINS), tools=_unpacker),
    "cluster-autoscaler": Recipe("cluster-autoscaler", ("cluster-autoscaler",)),
    **{
        name: Recipe(name, (name,), is_optional=name in ("csi-resizer", "csi-snapshotter"))
        for name in (
            *("csi-provisioner", "csi-attacher", "csi-node-driver-registrar", "livenessprobe"),
            *("csi-resizer", "csi-snapshotter"),
        )
    },
}
IMAGE_PROGRAMS = {program for recipe in _RECIPES.values() for program in recipe.programs}


def recipe_of(reference: str) -> Recipe:
    """An image that only its publisher can supply has no paths."""
    name, _, tag = reference.rpartition("/")[2].partition(":")
    # Kubernetes 1.33 goes with etcd 3.5, which the default lab has.
    is_older = name == "etcd" and not tag.startswith("3.6.")
    return Recipe(name, ()) if is_older or name not in _RECIPES else _RECIPES[name]


def pack(debian: Debian, recipe: Recipe, programs: Mapping[str, Path]) -> str:
    """Returns the digest of the image's manifest. It has a C library, for a program that was built with cgo."""
    layers: list[Members] = [
        {**debian.libraries("/usr/bin/true"), "tmp/.keep": b""},
        *([recipe.tools(debian)] if recipe.tools else []),
        {path: programs[name] for path, name in zip(recipe.paths, recipe.programs, strict=True)},
    ]
    return pack_image(layers, [f"/{recipe.paths[0]}"], recipe.user)


def pack_idle(debian: Debian) -> str:
    return pack_image([shell_layer(debian), {"idle": GUEST_FILES / "wrappers/idle.sh"}], ["/idle"])
