"""Which pod network a model means, and the network settings that cannot go together."""

from typing import Literal

from ..problems import KUBERNETES, LINUX, PROPERTIES, KeyPath, Problems
from ..schema import ApiModel, MachineProfile
from ..schema.network import NetworkPlugin, NetworkPolicy
from .access import check_account, check_key

Family = Literal[4, 6]

FLAGS = (*PROPERTIES, "featureFlags")
JUMPBOX = (*KUBERNETES, "privateCluster", "jumpboxProfile")
_POLICIES: dict[NetworkPlugin, tuple[NetworkPolicy | None, ...]] = {
    "azure": (None, "calico", "antrea"),
    "kubenet": (None, "calico"),
    "calico": ("calico",),
    "cilium": ("cilium",),
    "antrea": ("antrea",),
    "flannel": (None,),
}
_PLUGIN_OF_POLICY: dict[str | None, NetworkPlugin] = {
    "none": "kubenet",
    "calico": "kubenet",
    "cilium": "cilium",
    "antrea": "antrea",
}
_NO_EFFECT = "This has no effect"
_NO_REALM = {
    "flatcar": "Flatcar has no realmd, and no package manager to get it with.",
    "azurelinux-3": "Azure Linux 3 has no sssd, which joining a domain needs.",
}


def families_of(model: ApiModel) -> tuple[Family, ...]:
    flags = model.properties.feature_flags
    return (4, 6) if flags.enable_ipv6_dual_stack else (6,) if flags.enable_ipv6_only else (4,)


def plugin_of(model: ApiModel) -> NetworkPlugin:
    """Where it is unset, as aks-engine chose."""
    default: NetworkPlugin = "kubenet" if 6 in families_of(model) else "azure"
    return model.kubernetes.network_plugin or _PLUGIN_OF_POLICY.get(model.kubernetes.network_policy, default)


def policy_of(model: ApiModel) -> NetworkPolicy | None:
    given = model.kubernetes.network_policy
    return _POLICIES[plugin_of(model)][0] if given is None or given == "none" else given


def check_network(model: ApiModel, roles: list[tuple[KeyPath, MachineProfile]], problems: Problems) -> None:
    _check_plugin(model, roles, problems)
    if (plugin_of(model), model.kubernetes.network_policy) == ("azure", "antrea"):
        cause = "With Azure CNI, a pod that starts on a new node before Antrea's agent escapes every network policy."
        fix = "Set networkPlugin to antrea, or use calico. Otherwise restart such pods after a node has joined."
        problems.warn((*KUBERNETES, "networkPolicy"), cause, fix, "antrea")
    _check_ways_in(model, problems)
    _check_closed_network(model, roles, problems)
    domain = model.properties.linux_profile.custom_search_domain
    if (domain.realm_user or domain.realm_password) and not (
        domain.name and domain.realm_user and domain.realm_password
    ):
        cause = "Joining a domain takes its name, realmUser and realmPassword."
        problems.error((*LINUX, "customSearchDomain"), cause, "Give all three, or only the name.")
    elif domain.realm_user:
        for cause in filter(None, (_NO_REALM.get(profile.distro) for _, profile in roles)):
            problems.error((*LINUX, "customSearchDomain", "realmUser"), cause, "Remove it, or use another distro.")


def _check_plugin(model: ApiModel, roles: list[tuple[KeyPath, MachineProfile]], problems: Problems) -> None:
    config, flags, plugin = model.kubernetes, model.properties.feature_flags, plugin_of(model)
    policy_path = (*KUBERNETES, "networkPolicy")
    if policy_of(model) not in _POLICIES[plugin]:
        fix = f"Use {' or '.join(policy or 'none' for policy in _POLICIES[plugin])}."
        problems.error(policy_path, f"This cannot work beside the plugin {plugin}.", fix, config.network_policy)
    elif config.network_policy == "none" and policy_of(model):
        problems.warn(policy_path, f"{_NO_EFFECT}: {plugin} always enforces network policy.", "Remove it.")
    if flags.enable_ipv6_dual_stack and flags.enable_ipv6_only:
        problems.error((*FLAGS, "enableIPv6Only"), "enableIPv6DualStack is set too.", "Keep one of them.")
    elif plugin == "azure" and 6 in families_of(model):
        cause = "Azure CNI gives pods IPv6 only in its old bridge mode, with a plugin that its image lacks."
        problems.error((*KUBERNETES, "networkPlugin"), cause, "Use kubenet, Calico or Cilium.", plugin)
    if config.azure_cni_image_tag and plugin != "azure":
        problems.warn((*KUBERNETES, "azureCNIImageTag"), f"{_NO_EFFECT} with {plugin}.", "Remove it.")
    for path, profile in roles:
        if plugin != "azure" and profile.ip_address_count > 1:
            problems.warn((*path, "ipAddressCount"), f"{_NO_EFFECT}: {plugin} needs one address.", "Remove it.")


def _check_ways_in(model: ApiModel, problems: Problems) -> None:
    config, ssh_path = model.kubernetes, (*KUBERNETES, "sshAuthorizedRanges")
    is_private, jumpbox = config.private_cluster.enabled, config.private_cluster.jumpbox_profile
    if is_private and config.api_server_authorized_ranges:
        cause = "These guard the public address, and a private cluster has none."
        problems.error((*KUBERNETES, "apiServerAuthorizedRanges"), cause, "Remove them, or privateCluster.")
    if is_private and config.ssh_authorized_ranges and not (jumpbox and jumpbox.public_address):
        problems.error(ssh_path, "No machine has a public address to guard.", "Remove them, or add a jumpbox.")
    if jumpbox is None:
        return
    check_account(jumpbox.username, (*JUMPBOX, "username"), problems)
    check_key(jumpbox.public_key, (*JUMPBOX, "publicKey"), problems)
    if not is_private:
        problems.warn(JUMPBOX, f"{_NO_EFFECT} unless privateCluster is enabled.", "Enable it, or remove this.")
    elif jumpbox.public_address and not config.ssh_authorized_ranges:
        problems.warn(ssh_path, "Unset, the jumpbox's SSH is open to the whole internet.", "Name your own ranges.")


def _check_closed_network(model: ApiModel, roles: list[tuple[KeyPath, MachineProfile]], problems: Problems) -> None:
    properties, config = model.properties, model.kubernetes
    proxy, mirror, is_blocked = (
        properties.proxy_profile,
        properties.mirror_profile,
        properties.feature_flags.block_outbound_internet,
    )
    has_proxy = bool(proxy.http_proxy or proxy.https_proxy)
    if proxy.no_proxy and not has_proxy:
        problems.warn((*PROPERTIES, "proxyProfile", "noProxy"), f"{_NO_EFFECT} without a proxy.", "Remove it.")
    if config.allowed_outbound_ranges and not is_blocked:
        problems.warn(
            (*KUBERNETES, "allowedOutboundRanges"), f"{_NO_EFFECT} without blockOutboundInternet.", "Remove it."
        )
    if config.outbound_type == "none" and not has_proxy:
        cause = "Masters must call Azure, and without egress only a proxy can carry that."
        problems.error((*KUBERNETES, "outboundType"), cause, "Set proxyProfile.", "none")
    has_mirrors = mirror.download_base_url and (mirror.registries or config.kubernetes_image_base)
    if is_blocked and not has_proxy and not has_mirrors:
        cause = "Machines could not fetch their programs or images, and no stock image holds them."
        fix = "Set proxyProfile, or mirrorProfile with what `kubewright mirror-list` prints."
        report = problems.warn if all(profile.image_reference for _, profile in roles) else problems.error
        report((*FLAGS, "blockOutboundInternet"), cause, fix)
