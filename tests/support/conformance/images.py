"""The images of Kubernetes's conformance tests, with what their Dockerfiles in test/images put in them.

Debian's packages take the place of Alpine's, and of the images `busybox` and `nginx`.
"""

import json
import subprocess
from functools import partial

from kubewright.lab.commands import run
from kubewright.lab.supply.archives import Link, tar, tree
from kubewright.lab.supply.cache import built, short_digest
from kubewright.lab.supply.debian import SUITE, bootstrap
from kubewright.lab.supply.images import IMAGE_PATH
from tests.support.image_archives import sha256

_BUSYBOX = "base-files bash busybox"
_TOOLS = f"{_BUSYBOX} bind9-dnsutils curl iproute2 libc-bin netcat-openbsd nginx"
_ACCOUNTS = {
    "etc/passwd": b"root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"
    b"user-defined-in-image:x:1000:1000::/:/bin/sh\n",
    "etc/group": b"root:x:0:\nnogroup:x:65534:\nuser-defined-in-image:x:1000:\n"
    b"group-defined-in-image:x:50000:user-defined-in-image\n",
}
_NGINX = b"daemon off; error_log stderr; events {} http { server { listen 80; root /usr/share/nginx/html; } }\n"


def write_archive(programs, path):
    """Writes a Docker archive with each of the images that can be built, under every tag that the tests name."""
    images = _images(programs)
    references = run(programs / "e2e.test", "--list-images").split()
    members, listed = {}, []
    for name, (layers, config) in images.items():
        digests = [sha256(layer) for layer in layers]
        rootfs = {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]}
        settings = {"Env": [IMAGE_PATH], **config}
        described = {"os": "linux", "architecture": "amd64", "config": settings, "rootfs": rootfs}
        members |= {f"{name}.json": json.dumps(described).encode(), **dict(zip(digests, layers, strict=True))}
        # The other registries are private or do not exist, and the tests expect their pulls to fail.
        tags = [each for each in references if each.startswith("registry.k8s.io/") and f"/{name}:" in each]
        listed.append({"Config": f"{name}.json", "RepoTags": tags, "Layers": digests})
    path.write_bytes(tar(members | {"manifest.json": json.dumps(listed).encode()}))


def _images(programs):
    """By the last name of its repository, each image's layers and settings."""
    busybox, tools = (_system(packages) for packages in (_BUSYBOX, _TOOLS))
    keys = {name: programs / "images/agnhost/porter" / name for name in ("localhost.crt", "localhost.key")}
    program = {"agnhost": programs / "agnhost", "agnhost-2": Link("agnhost"), "uploads/.keep": b""}
    agnhost = [tools, tar(program | keys)]
    setuid = _tar("--mode=4755", "--transform=s,^,usr/bin/,", "--directory", programs, "nnp")
    # Debian's build of BusyBox's shell drops a variable named like `data-1`, which tests expect `sh` to pass on.
    # `/bin/sh` stays BusyBox's, since another test expects its words for an error.
    shell = tar({"usr/local/bin/sh": Link("/usr/bin/bash")})
    return {
        "busybox": ([busybox, shell], {"Cmd": ["sh"]}),
        "pause": ([tar({"pause": programs / "pause"})], {"Entrypoint": ["/pause"], "User": "65535:65535"}),
        "agnhost": (agnhost, {"Entrypoint": ["/agnhost"], "Cmd": ["pause"]}),
        "glibc-dns-testing": ([tools], {"Cmd": ["bash"]}),
        "nginx": ([tools, tar({"etc/nginx/nginx.conf": _NGINX})], {"Cmd": ["nginx"]}),
        "nonewprivs": ([busybox, setuid], {"Cmd": ["nnp"]}),
        "sample-apiserver": (
            [busybox, tar({"sample-apiserver": programs / "sample-apiserver"})],
            {"Entrypoint": ["/sample-apiserver"]},
        ),
        **{
            name: (
                [*agnhost, tar(tree(programs / "images" / name / "html", ""))],
                {"Entrypoint": ["/agnhost"], "Cmd": ["test-webserver"]},
            )
            for name in ("kitten", "nautilus")
        },
    }


def _system(packages):
    """A layer with unpacked packages, and BusyBox for each command that they lack."""
    folder = built(
        f"conformance-system-{short_digest(SUITE, packages, _ACCOUNTS)}",
        "Fetching the tools of the conformance tests' images",
        partial(_unpack, packages),
    )
    unread = (f"--exclude=./usr/share/{name}" for name in ("doc", "man", "locale"))
    return _tar(*unread, "--exclude=./dev/*", "--directory", folder / "root", ".")


def _unpack(packages, folder):
    bootstrap(SUITE, "extract", packages, root := folder / "root")
    commands = root / "usr/bin"
    if (commands / "nc.openbsd").exists():
        (commands / "nc").symlink_to("nc.openbsd")
    for name in run("chroot", root, "busybox", "--list").split():
        if not (commands / name).is_symlink() and not (commands / name).exists():
            (commands / name).symlink_to("busybox")
    for name, content in _ACCOUNTS.items():
        (root / name).write_bytes(content)
    for name in ("etc/hostname", "etc/resolv.conf"):
        (root / name).unlink(missing_ok=True)


def _tar(*words):
    return subprocess.run(["tar", "--create", "--sort=name", *words], capture_output=True, check=True).stdout
