"""Container images under their real names: real programs where the lab has them, and marked stand-ins."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..commands import run
from ..folder import GUEST_FILES
from .archives import Link, Members, tar, tree
from .cache import built, store_blob
from .debian import SUITE, Debian, bootstrap
from .programs import ensure_coredns

IMAGE_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_GRPC_LIBRARIES = re.compile(r"lib(absl|address_sorting|cares|gcc_s|gpr|grpc|protobuf|re2|stdc\+\+|upb).*\.so\.\d+$")
AZURE_CNI_PLUGINS = ("azure-vnet", "azure-vnet-ipam", "azure-vnet-telemetry")
_WRAPPERS = GUEST_FILES / "wrappers"


def build_images(debian: Debian, kubernetes: Path, version: str, *, kms: bool = True) -> dict[str, str]:
    """Builds the registry's images.

    For a pattern of image references, the digest of its manifest. The KMS plugin's takes a download of its own.
    """
    base, python = _layer(shell_layer(debian)), _layer(_python(debian))
    cloud_provider = _layer(
        {
            **tree(GUEST_FILES / "cloud_provider", "opt/cloud_provider"),
            "usr/local/bin/cloud-controller-manager": _WRAPPERS / "cloud-provider.sh",
            "usr/local/bin/cloud-node-manager": _WRAPPERS / "cloud-provider.sh",
            "usr/local/bin/kubernetes-kms": _WRAPPERS / "kms.sh",
        }
    )
    etcd = {
        "usr/local/bin/etcd": _WRAPPERS / "etcd.sh",
        "etcd.real": debian.parts / "usr/bin/etcd",
        "usr/local/bin/etcdctl": debian.parts / "usr/bin/etcdctl",
    }
    coredns = {"coredns": _WRAPPERS / "coredns.sh", "coredns.real": ensure_coredns()}
    proxy = {"usr/local/bin/kube-proxy": _WRAPPERS / "kube-proxy.sh", "kube-proxy.real": kubernetes / "kube-proxy"}
    azure_cni = {
        "dropgz": GUEST_FILES / "azure_cni/dropgz.sh",
        **{f"payload/{name}": GUEST_FILES / "azure_cni/azure-vnet.sh" for name in AZURE_CNI_PLUGINS},
    }
    by_name = {
        "etcd": _image([base, _layer(etcd)]),
        "coredns": _image([base, _layer(coredns)], entrypoint=["/coredns"]),
        "kube-proxy": _image([base, _layer(_packet_filters(debian)), _layer(proxy)]),
        "pause": _image([base], entrypoint=["/bin/sleep", "inf"]),
    }
    for name in ("kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        by_name[name] = _image([base, _layer({f"usr/local/bin/{name}": kubernetes / name})])
    # Only the tags that this kubeadm names exist.
    references = run(kubernetes / "kubeadm", "config", "images", "list", "--kubernetes-version", version).split()
    images = {re.escape(ref): by_name[ref.rpartition("/")[2].partition(":")[0]] for ref in references}
    minor = re.escape(version.rpartition(".")[0])
    stand_ins = rf"mcr\.microsoft\.com/oss/v2/kubernetes/azure-cloud-(controller|node)-manager:v{minor}\.\d+"
    if kms:
        layers = [base, python, _layer(_grpc()), cloud_provider]
        images[r"mcr\.microsoft\.com/oss/v2/azure/kms/keyvault:v[\d.]+"] = _image(layers, entrypoint=["kubernetes-kms"])
    return images | {
        r"registry\.k8s\.io/pause:3\.10(\.1)?": by_name["pause"],
        stand_ins: _image([base, python, cloud_provider]),
        r"mcr\.microsoft\.com/containernetworking/azure-cni:v.+": _image([base, _layer(azure_cni)]),
        r"docker\.io/library/busybox:.+": _image([base], command=["sh"]),
    }


def pack_image(layers: Sequence[Members], entrypoint: list[str], user: str = "") -> str:
    """Stores an image, and returns the digest of its manifest."""
    return _image([*map(_layer, layers)], entrypoint, user=user)


def shell_layer(debian: Debian) -> Members:
    busybox = debian.parts / "usr/bin/busybox"
    applets = {f"bin/{name}": Link("busybox") for name in run(busybox, "--list").split()}
    return {**applets, **debian.libraries("/usr/bin/true"), "bin/busybox": busybox, "tmp/.keep": b""}


def _packet_filters(debian: Debian) -> Members:
    extensions = tree(debian.root / "usr/lib/x86_64-linux-gnu/xtables", "usr/lib/x86_64-linux-gnu/xtables")
    programs = {name: debian.root / name for name in ("usr/sbin/xtables-nft-multi", "usr/sbin/nft")}
    links = [f"usr/sbin/{tool}{verb}" for tool in ("iptables", "ip6tables") for verb in ("", "-save", "-restore")]
    return {
        # Without it nft lists protocols by number, and kube-proxy deletes its own entries as strangers.
        "etc/protocols": b"icmp 1\ntcp 6\nudp 17\nsctp 132\n",
        **extensions,
        **programs,
        **debian.libraries(*(f"/{name}" for name in (*programs, *extensions))),
        **dict.fromkeys(links, Link("xtables-nft-multi")),
    }


def _python(debian: Debian) -> Members:
    name = (debian.root / "usr/bin/python3").readlink().name
    library = tree(debian.root / "usr/lib" / name, f"usr/lib/{name}")
    modules = [f"/{path}" for path in library if re.search(r"/_(ssl|hashlib)\..*so$", path)]
    return {
        **library,
        **debian.libraries(f"/usr/bin/{name}", *modules),
        "usr/bin/python3": debian.root / "usr/bin" / name,
    }


def _grpc() -> Members:
    """Debian's grpcio and protobuf, with the libraries that they link to."""
    build = partial(bootstrap, SUITE, "extract", "python3-grpcio python3-protobuf")
    root = (
        built(f"grpc-{SUITE}", "Fetching gRPC for the KMS plugin's stand-in", lambda folder: build(folder / "root"))
        / "root"
    )
    packages, libraries = "usr/lib/python3/dist-packages", "usr/lib/x86_64-linux-gnu"
    linked = (path for path in (root / libraries).glob("*.so.*") if _GRPC_LIBRARIES.match(path.name))
    return {**tree(root / packages, packages), **{f"{libraries}/{path.name}": path.resolve() for path in linked}}


def _layer(members: Members) -> dict[str, object]:
    return _descriptor("layer.v1.tar", tar(members))


def _image(
    layers: list[dict[str, object]],
    entrypoint: list[str] | None = None,
    command: list[str] | None = None,
    user: str = "",
) -> str:
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": [IMAGE_PATH], "Entrypoint": entrypoint, "Cmd": command, "User": user},
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"] for layer in layers]},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": _descriptor("config.v1+json", json.dumps(config).encode()),
        "layers": layers,
        "annotations": {"org.opencontainers.image.vendor": "kubewright lab"},
    }
    return store_blob(json.dumps(manifest).encode())


def _descriptor(kind: str, content: bytes) -> dict[str, object]:
    digest = f"sha256:{store_blob(content)}"
    return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest, "size": len(content)}
