"""The Go modules from which the lab builds programs where their publishers cannot be reached.

Each is pinned at the version nearest to the catalog's that the module proxy was seen to serve.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..supply.programs import KUBERNETES_PROGRAMS

PULUMI_VERSION = "3.277.0"


@dataclass(frozen=True)
class Module:
    """A Go module. `programs` has each one's package within it, and `charts` each one's folder or archive.

    The linker gives the variables in `stamps` the version. A program that mostly waits is not worth optimising, which
    takes much of a build's time. `siblings` are modules that it takes from its own repository, whatever version it
    requires of them, and which are released with it.
    """

    path: str
    version: str
    programs: Mapping[str, str]
    stamps: tuple[str, ...] = ()
    charts: Mapping[str, str] = field(default_factory=dict)
    is_optimised: bool = False
    siblings: tuple[str, ...] = ()


def _commands(*names: str) -> dict[str, str]:
    return {name: f"cmd/{name}" for name in names}


_KUBERNETES_STAMPS = ("k8s.io/component-base/version.gitVersion", "k8s.io/client-go/pkg/version.gitVersion")
_KUBERNETES = {"1.34": "v1.34.4", "1.35": "v1.35.4", "1.36": "v1.36.3"}
MODULES = (
    Module(
        "sigs.k8s.io/cloud-provider-azure",
        "v1.35.8",
        _commands("cloud-controller-manager", "cloud-node-manager"),
        ("sigs.k8s.io/cloud-provider-azure/pkg/version.gitVersion", *_KUBERNETES_STAMPS),
        {"cloud-provider-azure": "helm/cloud-provider-azure"},
    ),
    Module("go.etcd.io/etcd/server/v3", "v3.6.8", {"etcd": ""}, is_optimised=True),
    Module("go.etcd.io/etcd/etcdctl/v3", "v3.6.8", {"etcdctl": ""}, is_optimised=True),
    Module("go.etcd.io/etcd/etcdutl/v3", "v3.6.8", {"etcdutl": ""}, is_optimised=True),
    Module(
        "github.com/containerd/containerd/v2",
        "v2.3.4",
        _commands("containerd", "ctr", "containerd-shim-runc-v2"),
        ("github.com/containerd/containerd/v2/version.Version",),
        is_optimised=True,
    ),
    Module("github.com/coredns/coredns", "v1.14.3", {"coredns": ""}),
    Module(
        "github.com/pulumi/pulumi/pkg/v3",
        f"v{PULUMI_VERSION}",
        _commands("pulumi"),
        ("github.com/pulumi/pulumi/sdk/v3/go/common/version.Version",),
    ),
    Module(
        "sigs.k8s.io/metrics-server",
        "v0.8.1",
        _commands("metrics-server"),
        ("k8s.io/client-go/pkg/version.gitVersion",),
        {"metrics-server": "charts/metrics-server"},
    ),
    Module(
        "sigs.k8s.io/azuredisk-csi-driver",
        "v1.34.6",
        {"azurediskplugin": "pkg/azurediskplugin"},
        ("sigs.k8s.io/azuredisk-csi-driver/pkg/azuredisk.driverVersion",),
        {"azuredisk-csi-driver": "charts/v1.34.5/azuredisk-csi-driver-1.34.5.tgz"},
    ),
    Module(
        "github.com/Azure/azure-container-networking",
        "v1.7.22",
        {
            "azure-vnet": "cni/network/plugin",
            "azure-vnet-ipam": "cni/ipam/plugin",
            "azure-vnet-telemetry": "cni/telemetry/service",
        },
        ("main.version",),
    ),
    Module(
        "github.com/kubernetes-csi/external-provisioner/v6", "v6.3.0", _commands("csi-provisioner"), ("main.version",)
    ),
    Module(
        "github.com/kubernetes-csi/external-snapshotter/v8",
        "v8.6.0",
        _commands("csi-snapshotter"),
        ("main.version",),
        siblings=("github.com/kubernetes-csi/external-snapshotter/client/v8",),
    ),
)


def module_of(program: str) -> Module | None:
    return next((module for module in MODULES if program in module.programs), None)


def module_of_chart(chart: str) -> Module | None:
    return next((module for module in MODULES if chart in module.charts), None)


def kubernetes_module(version: str) -> Module | None:
    """The source for any patch of a minor version."""
    pinned = _KUBERNETES.get(version.rpartition(".")[0])
    if not pinned:
        return None
    return Module("k8s.io/kubernetes", pinned, _commands(*KUBERNETES_PROGRAMS), _KUBERNETES_STAMPS, is_optimised=True)
