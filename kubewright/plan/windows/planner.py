"""Windows pools."""

import re
from dataclasses import replace

from pydantic.alias_generators import to_snake

from kubewright.model.checks.network import plugin_of
from kubewright.model.checks.windows_images import WINDOWS
from kubewright.model.problems import KUBERNETES, KeyPath, Problems
from kubewright.model.schema import AgentPoolProfile, ApiModel
from kubewright.model.schema.windows import WindowsProfile

from ..catalog import catalog
from ..software import plan_download
from ..types import Download, Machine, Software, Subscription
from .images import with_windows_image
from .types import Password, WindowsMachine

# The kubelet on Windows refuses these, or would look for a file or a cgroup of Linux.
_LINUX_FLAGS = re.compile(
    r"cgroups-per-qos|cgroup-root|.*-cgroups?|enforce-node-allocatable|resolv-conf|root-dir|volume-plugin-dir"
    r"|image-credential-provider-.*|config-dir"
)
# Windows expands this in a service's command, and nothing escapes it.
_VARIABLE = re.compile(r"%[A-Za-z_][\w()]*%")


def adapt_machine(
    machine: Machine,
    profile: AgentPoolProfile,
    path: KeyPath,
    model: ApiModel,
    software: Software,
    subscription: Subscription,
    problems: Problems,
) -> Machine:
    """Turns a pool's machine, planned as a Linux one, into a Windows one if the pool asks for that."""
    if profile.os_type != "Windows":
        return machine
    given = model.properties.windows_profile or WindowsProfile()
    accelerated = profile.accelerated_networking_enabled_windows
    return replace(
        with_windows_image(machine, profile, path, given, subscription, problems),
        windows=_windows_machine(given, model, software),
        downloads=_downloads(given, model, software, problems),
        kubelet=replace(machine.kubelet, flags=_kubelet_flags(machine, profile, path, model, problems)),
        accelerated_networking=machine.accelerated_networking if accelerated is None else accelerated,
    )


def pool_names(machine: Machine, name: str, generation: str, count: int | None) -> tuple[str, tuple[str, ...] | None]:
    """The name of a pool's set and, given the count of an availability set, those of its VMs."""
    stem = f"k8s-{name}-{generation[:8]}"
    if count is None:
        return f"{stem}-vmss", None
    # The cloud provider finds a single VM by its node's name, so a Windows VM is named within 15 characters too.
    vm_stem = host_prefix(name, generation) if machine.windows else stem
    return f"{stem}-avset", tuple(f"{vm_stem}-{index}" for index in range(count))


def host_prefix(name: str, generation: str) -> str:
    """The start of a Windows machine's computer name.

    Nine characters at most, to which a scale set adds six. The digest tells pools apart, as it does their tokens.
    """
    return name[:3] + generation[:6]


def _windows_machine(given: WindowsProfile, model: ApiModel, software: Software) -> WindowsMachine:
    return WindowsMachine(
        admin=given.admin_username,
        password=Password(given.admin_password),
        pause_image=given.windows_pause_image_url or software.pause_image,
        ssh=given.ssh_enabled or None,
        automatic_updates=given.enable_automatic_updates or None,
        hybrid_benefit=given.enable_ahub or None,
        always_pull_pause=given.always_pull_windows_pause_image or None,
        secure_tls=given.windows_secure_tls_enabled or None,
        direct_server_return=model.properties.feature_flags.enable_win_dsr or None,
        csi_proxy_image=(given.csi_proxy_image or catalog()["images"]["csiProxy"]) if given.enable_csi_proxy else None,
        certificates={
            vault.source_vault.id: tuple((c.certificate_url, c.certificate_store) for c in vault.vault_certificates)
            for vault in given.secrets
        },
    )


def _downloads(given: WindowsProfile, model: ApiModel, software: Software, problems: Problems) -> tuple[Download, ...]:
    return tuple(
        plan_download(
            catalog()["downloads"].get(name, {}) | entry,
            getattr(given.downloads, to_snake(name)),
            (*WINDOWS, "downloads", name),
            software.kubernetes,
            "amd64",
            model.properties.mirror_profile.download_base_url,
            problems,
        )
        for name, entry in catalog()["windowsDownloads"].items()
        if name != "cniPlugins" or plugin_of(model) == "kubenet"
    )


def _kubelet_flags(
    machine: Machine, profile: AgentPoolProfile, path: KeyPath, model: ApiModel, problems: Problems
) -> dict[str, str]:
    flags, own = {}, profile.kubernetes_config.kubelet_config
    for name, value in machine.kubelet.flags.items():
        holder = (*path, "kubernetesConfig") if f"--{name}" in own else KUBERNETES
        where = (*holder, "kubeletConfig", f"--{name}")
        if _VARIABLE.search(value):
            problems.error(where, "Windows would read %NAME% in this as a variable.", "Write it another way.", value)
        elif not _LINUX_FLAGS.fullmatch(name):
            flags[name] = value
        elif holder != KUBERNETES:
            problems.error(where, "This flag suits only Linux.", "Remove it.", value)
        elif f"--{name}" in model.kubernetes.kubelet_config:
            cause = "This flag suits only Linux, so Windows nodes do not get it."
            problems.warn(where, cause, "Move it to the masters and the Linux pools.", value)
    return flags
