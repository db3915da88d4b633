"""Kubernetes's own tests and the programs of their images, from the real tier's module of Kubernetes."""

import shutil

from kubewright.lab.commands import run
from kubewright.lab.real.go_builds import workspace
from kubewright.lab.real.modules import kubernetes_module
from kubewright.lab.supply.cache import built

_PACKAGES = {
    "ginkgo": "github.com/onsi/ginkgo/v2/ginkgo",
    "agnhost": "k8s.io/kubernetes/test/images/agnhost",
    "nnp": "k8s.io/kubernetes/test/images/nonewprivs",
    "sample-apiserver": "k8s.io/sample-apiserver",
}


def ensure_programs(version):
    """A folder with those programs, `e2e.test`, `pause`, the list of the tests, and the images' files in `images`."""
    module = kubernetes_module(version)

    def build(folder):
        with workspace(module) as space:
            run(*space.go, "test", "-c", "-vet=off", *space.flags, "-o", folder / "e2e.test", f"{module.path}/test/e2e")
            for name, package in _PACKAGES.items():
                space.build(package, folder / name)
        run("cc", "-Os", "-static", "-o", folder / "pause", space.source / "build/pause/linux/pause.c")
        shutil.copy(space.source / "test/conformance/testdata/conformance.yaml", folder)
        for name in ("agnhost/porter", "kitten/html", "nautilus/html"):
            shutil.copytree(space.source / "test/images" / name, folder / "images" / name)

    return built(f"conformance-{module.version}", "Building Kubernetes's conformance tests with Go", build)
