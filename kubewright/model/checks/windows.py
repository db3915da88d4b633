"""Checks of the settings for Windows pools. A password is never quoted."""

import re

from ..problems import KUBERNETES, MASTERS, POOLS, KeyPath, Problems
from ..schema import AgentPoolProfile, ApiModel, MachineProfile
from ..schema.windows import WindowsProfile
from .access import REFUSED_ACCOUNTS
from .hooks import STOCK_SCRIPTS, is_stock, uses_of
from .network import FLAGS, families_of, plugin_of, policy_of
from .windows_images import WINDOWS, check_windows_images, migrate_windows

__all__ = ["check_windows", "migrate_windows"]

_REFUSED_PASSWORDS = (
    "abc@123 P@$$w0rd P@ssw0rd P@ssword123 Pa$$word pass@word1 Password! Password1 Password22 iloveyou!"
)
_CHARACTER_KINDS = ("[a-z]", "[A-Z]", "[0-9]", r"[\W_]")
# Settings of a pool that have no meaning on Windows, each with the reason.
_LINUX_ONLY = {
    "sysctld_config": "Windows has no sysctls.",
    "audit_d_enabled": "Windows has no auditd.",
    "custom_files": "These have Linux paths and modes. Write files with preProvisionExtension.",
}
_NO_EFFECT = "This has no effect"


def _windows_pools(model: ApiModel) -> dict[KeyPath, AgentPoolProfile]:
    pools = enumerate(model.properties.agent_pool_profiles)
    return {(*POOLS, index): pool for index, pool in pools if pool.os_type == "Windows"}


def check_windows(model: ApiModel, problems: Problems) -> None:
    profile, pools = model.properties.windows_profile, _windows_pools(model)
    _check_scripts(model, MASTERS, model.properties.master_profile, problems, windows=False)
    for index, pool in enumerate(model.properties.agent_pool_profiles):
        _check_pool(pool, (*POOLS, index), problems)
        _check_scripts(model, (*POOLS, index), pool, problems, windows=pool.os_type == "Windows")
    if not pools:
        for path, given in (
            (WINDOWS, profile),
            ((*FLAGS, "enableWinDSR"), model.properties.feature_flags.enable_win_dsr),
        ):
            if given:
                problems.warn(path, f"{_NO_EFFECT} without a Windows pool.", "Remove it.")
        return
    _check_network(model, next(iter(pools)), problems)
    if profile is None:
        problems.error(WINDOWS, "A Windows pool needs this.", "Add it, with adminUsername and adminPassword.")
        return
    _check_account(profile, problems)
    _check_options(profile, problems)
    check_windows_images(profile, pools.values(), problems)
    if profile.ssh_enabled and model.properties.feature_flags.block_outbound_internet:
        cause = "Windows Server 2022 gets OpenSSH from Windows Update, which blockOutboundInternet may shut out."
        problems.warn((*WINDOWS, "sshEnabled"), cause, "Set it to false, or use an image that has it, as 2025's do.")
    if plugin_of(model) != "kubenet" and profile.downloads.cni_plugins.model_fields_set:
        problems.warn((*WINDOWS, "downloads", "cniPlugins"), f"{_NO_EFFECT} without kubenet.", "Remove it.")


def _check_account(profile: WindowsProfile, problems: Problems) -> None:
    name, path = profile.admin_username, (*WINDOWS, "adminUsername")
    if REFUSED_ACCOUNTS.fullmatch(name.lower()) or name in ("1", "123"):
        problems.error(path, "Azure refuses this name for an administrator.", "Choose another, like azureuser.", name)
    elif not re.fullmatch(r"[\w.-]{0,19}[\w-]", name, re.ASCII):
        fix = "Use up to 20 letters, digits, dots, hyphens and underscores, not ending in a dot."
        problems.error(path, "This is not a Windows account name.", fix, name)
    if cause := _fault_of_password(profile.admin_password, name):
        fix = "Use 8 to 123 characters, with three of: lower case, upper case, digits, others."
        problems.error((*WINDOWS, "adminPassword"), cause, fix)


def _fault_of_password(password: str, account: str) -> str | None:
    if not 8 <= len(password) <= 123:
        return f"Azure would refuse this password as too {'short' if len(password) < 8 else 'long'}."
    if not password.isprintable():
        return "Azure would refuse this password for a control character."
    if sum(bool(re.search(kind, password)) for kind in _CHARACTER_KINDS) < 3:
        return "Azure would refuse this password as too simple."
    if password in _REFUSED_PASSWORDS.split():
        return "Azure refuses this well-known password."
    if account.lower() == password.lower():
        return "This password is the account's name."
    return None


def _check_options(profile: WindowsProfile, problems: Problems) -> None:
    if profile.enable_automatic_updates:
        cause = "Windows Update restarts nodes without draining them, and several at once."
        fix = "Prefer to raise a pool's generation, which replaces its nodes with the latest image."
        problems.warn((*WINDOWS, "enableAutomaticUpdates"), cause, fix)
    if profile.csi_proxy_image and not profile.enable_csi_proxy:
        problems.warn((*WINDOWS, "csiProxyImage"), f"{_NO_EFFECT} without enableCSIProxy.", "Remove it.")
    vaults = [secrets.source_vault.id.lower() for secrets in profile.secrets]
    for index, vault in enumerate(vaults):
        if vaults.index(vault) != index:
            path = (*WINDOWS, "secrets", index, "sourceVault", "id")
            problems.error(path, "Azure refuses a vault that is listed twice.", "Join the two items.")


def _check_pool(pool: AgentPoolProfile, path: KeyPath, problems: Problems) -> None:
    def field_path(name: str) -> KeyPath:
        return (*path, str(AgentPoolProfile.model_fields[name].alias))

    if pool.os_type != "Windows":
        if pool.windows_version:
            problems.error(field_path("windows_version"), "This pool runs Linux.", "Set osType to Windows.")
        if pool.accelerated_networking_enabled_windows:
            problems.warn(field_path("accelerated_networking_enabled_windows"), f"{_NO_EFFECT} on Linux.", "Remove it.")
        return
    for name, cause in _LINUX_ONLY.items():
        if getattr(pool, name):
            problems.error(field_path(name), cause, "Remove it.")
    if "distro" in pool.model_fields_set:
        problems.warn(
            field_path("distro"), f"{_NO_EFFECT} on Windows.", "Remove it. windowsVersion chooses the system."
        )
    if pool.windows_version and pool.image_reference:
        problems.error(field_path("windows_version"), "imageReference names the image.", "Remove one of the two.")


def _check_network(model: ApiModel, first_pool: KeyPath, problems: Problems) -> None:
    plugin, policy = plugin_of(model), policy_of(model)
    if plugin not in ("azure", "kubenet"):
        cause = f"This plugin is installed on Linux nodes only, so the Windows nodes would have no {plugin} network."
        key = "networkPlugin" if model.kubernetes.network_plugin else "networkPolicy"
        problems.error((*KUBERNETES, key), cause, "Use the plugin azure or kubenet.", plugin)
    elif policy:
        cause = "This is enforced on Linux nodes only. Pods on Windows nodes stay open, whatever a policy says."
        problems.warn((*KUBERNETES, "networkPolicy"), cause, "Do not rely on it there.", policy)
    if 6 in families_of(model):
        cause = "Windows pods are IPv4 only: win-bridge gives a pod one address, and Azure CNI runs without IPv6."
        problems.error((*first_pool, "osType"), cause, "Remove the Windows pools, or IPv6.", "Windows")


def _check_scripts(
    model: ApiModel, role: KeyPath, profile: MachineProfile, problems: Problems, *, windows: bool
) -> None:
    scripts = {script.name.lower(): script for script in model.properties.extension_profiles}
    for path, use in uses_of(profile, role).items():
        if (script := scripts.get(use.name.lower())) is None:
            continue
        file = script.script or ""
        if not file and is_stock(script.name, script.root_url, script.content, STOCK_SCRIPTS):
            file = STOCK_SCRIPTS[script.name.lower()][0]
        is_powershell = file.lower().endswith(".ps1")
        if windows and ((file and not is_powershell) or (script.content or "").startswith("#!")):
            problems.error((*path, "name"), "Windows machines run PowerShell scripts only.", "Name a .ps1.", use.name)
        elif is_powershell and not windows:
            problems.error((*path, "name"), "Linux machines have no PowerShell.", "Run it on a Windows pool.", use.name)
