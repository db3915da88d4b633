"""The configuration files of a machine, by their paths on it."""

from dataclasses import asdict

from kubewright.plan.types import Kubelet, Machine, Plan

from .assets import as_json, script, template

ETCD_LUN = 0
ETCD_MOUNT = "/var/lib/etcddisk"
CONTAINERD_SOCKET = "unix:///run/containerd/containerd.sock"
# The default is under /usr, which is read-only on some images.
VOLUME_PLUGINS = "/var/lib/kubelet/volumeplugins"
_UNITS = "/etc/systemd/system"


def runtime_files(plan: Plan, machine: Machine) -> dict[str, str]:
    """What a machine needs to run containers."""
    firewall = template(
        "kubewright-pod-firewall.service",
        pods=plan.addresses.pods,
        metadata_address=plan.cloud.metadata_address,
        host_address=plan.cloud.host_address,
    )
    files = {
        "/etc/containerd/config.toml": template("containerd.toml", pause_image=plan.software.pause_image),
        "/etc/containerd/cni-template.json": as_json(_POD_NETWORK),
        "/etc/modules-load.d/kubewright.conf": "overlay\nbr_netfilter\n",
        "/etc/profile.d/kubewright.sh": 'export PATH="$PATH:/opt/bin"\n',
        "/etc/sysctl.d/99-kubewright.conf": template("sysctl.conf", sysctls=machine.sysctls),
        f"{_UNITS}/containerd.service": template("containerd.service"),
        f"{_UNITS}/kubewright-pod-firewall.service": firewall,
        "/opt/kubewright/boot/pod-firewall.sh": script("boot/pod-firewall.sh"),
    }
    for registry, server in plan.software.registry_mirrors.items():
        files[f"/etc/containerd/certs.d/{registry}/hosts.toml"] = template("registry-hosts.toml", server=server)
    if plan.cloud.root_certificates:
        files["/etc/ssl/certs/kubewright-extra.pem"] = plan.cloud.root_certificates + "\n"
    return files


def kubelet_files(plan: Plan, kubelet: Kubelet, *, master: bool) -> dict[str, str]:
    flags = {
        "config": "/etc/kubernetes/kubelet.yaml",
        "bootstrap-kubeconfig": "/etc/kubernetes/bootstrap-kubelet.conf",
        "kubeconfig": "/etc/kubernetes/kubelet.conf",
        "cloud-provider": "external",
        "node-labels": ",".join(f"{key}={value}" for key, value in kubelet.labels.items()),
    }
    unit = template(
        "kubelet.service",
        flags=[f"--{name}={value}" for name, value in (*flags.items(), *kubelet.flags.items())],
        own_resolver="resolv-conf" not in kubelet.flags,
        master=master,
        etcd_mount=ETCD_MOUNT,
    )
    return {"/etc/kubernetes/kubelet.yaml": as_json(_kubelet_config(plan, kubelet)), f"{_UNITS}/kubelet.service": unit}


def etcd_disk_files() -> dict[str, str]:
    unit = template("kubewright-etcd-disk.service", lun=ETCD_LUN, etcd_mount=ETCD_MOUNT)
    return {
        f"{_UNITS}/kubewright-etcd-disk.service": unit,
        "/opt/kubewright/boot/mount-etcd-disk.sh": script("boot/mount-etcd-disk.sh"),
    }


def _kubelet_config(plan: Plan, kubelet: Kubelet) -> dict[str, object]:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {
            "anonymous": {"enabled": False},
            "webhook": {"enabled": True},
            "x509": {"clientCAFile": "/etc/kubernetes/pki/ca.crt"},
        },
        "authorization": {"mode": "Webhook"},
        "cgroupDriver": "systemd",
        "clusterDNS": [str(plan.addresses.dns)],
        "clusterDomain": "cluster.local",
        "containerRuntimeEndpoint": CONTAINERD_SOCKET,
        "imageGCHighThresholdPercent": kubelet.image_gc_high,
        "imageGCLowThresholdPercent": kubelet.image_gc_low,
        "maxPods": kubelet.max_pods,
        "readOnlyPort": 0,
        "registerWithTaints": [asdict(taint) for taint in kubelet.taints],
        "rotateCertificates": True,
        "staticPodPath": "/etc/kubernetes/manifests",
        "volumePluginDir": VOLUME_PLUGINS,
    }


# containerd fills in the node's range once the cloud controller has given it one.
_POD_NETWORK = {
    "cniVersion": "1.0.0",
    "name": "kubenet",
    "plugins": [
        {
            "type": "bridge",
            "bridge": "cbr0",
            "isDefaultGateway": True,
            "hairpinMode": True,
            "ipam": {"type": "host-local", "ranges": [[{"subnet": "{{.PodCIDR}}"}]]},
        },
        {"type": "portmap", "capabilities": {"portMappings": True}},
    ],
}
