"""How many pods a node takes, and so with Azure CNI how many addresses its NIC has."""

from kubewright.model.checks.network import plugin_of
from kubewright.model.problems import KeyPath, Problems
from kubewright.model.schema import ApiModel, MachineProfile

# kube-proxy and the cloud node manager need no address of their own.
_HOST_NETWORK_PODS = 2


def _stated_pods(model: ApiModel, profile: MachineProfile) -> int | None:
    flags = (*model.kubernetes.kubelet_config.items(), *profile.kubernetes_config.kubelet_config.items())
    given = [value for name, value in flags if name.strip().lstrip("-").lower().replace("_", "-") == "max-pods"]
    return int(given[-1]) if given and given[-1].isdecimal() and len(given[-1]) < 4 else model.kubernetes.max_pods


def most_pods(model: ApiModel, profile: MachineProfile) -> int:
    if plugin_of(model) != "azure":
        return _stated_pods(model, profile) or 110
    count = profile.ip_address_count
    return _stated_pods(model, profile) or (min(count - 1 + _HOST_NETWORK_PODS, 250) if count else 30)


def nic_addresses(model: ApiModel, profile: MachineProfile) -> int:
    if plugin_of(model) != "azure":
        return 1
    return profile.ip_address_count or most_pods(model, profile) + 1


def check_pod_addresses(model: ApiModel, profile: MachineProfile, path: KeyPath, problems: Problems) -> None:
    count, pods, here = profile.ip_address_count, most_pods(model, profile), (*path, "ipAddressCount")
    if plugin_of(model) != "azure" or not count:
        return
    if count < 4:
        problems.error(here, "With Azure CNI this leaves too few addresses for pods.", "Use 4 or more.", count)
    elif count - 1 + _HOST_NETWORK_PODS < pods:
        cause = f"A node takes {pods} pods, and those that find no address will not start."
        problems.warn(here, cause, f"Use {pods + 1}, or remove it.", count)
