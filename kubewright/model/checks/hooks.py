"""Checks and migration of the user's own scripts and files."""

import shlex
from collections.abc import Iterable
from typing import Any

from ..problems import MASTERS, POOLS, PROPERTIES, KeyPath, Problems
from ..reading.normalize import suggestion
from ..schema import ApiModel, ExtensionProfile, ExtensionUse, MachineProfile

STOCK_ROOT = "https://raw.githubusercontent.com/Azure/aks-engine/master/"
# The extensions of aks-engine's archived repository that still work, each with its script and that file's digest.
STOCK_SCRIPTS = {
    "hello-world": ("hello.sh", "f0c88afe6d16fe5b69de7b362c534a6ca6479f1398cffee80bf98bd88b0c7826"),
    "winrm": ("enableWinrm.ps1", "60ad71e3735507b302041f26a0d8f945b0c88811ed59d6f6146a908ea425d365"),
}
_ROTTED = {
    "hello-world-k8s": "This demonstration waits for a kubectl and a Docker where machines have none.",
    "microsoft-oms-agent-k8s": "The Log Analytics agent is retired, and aks-engine's repository no longer has this.",
    "prometheus-grafana-k8s": "This installs charts with Helm 2, whose chart repository is closed.",
}
_PROFILES = (*PROPERTIES, "extensionProfiles")
_OWN_FOLDERS = ("/etc/kubernetes/pki/", "/opt/kubewright/", "/var/lib/kubewright/", "/var/lib/etcddisk/")


def is_stock(name: str, root_url: str | None, content: str | None, among: Iterable[str]) -> bool:
    return name.lower() in among and content is None and root_url in (None, STOCK_ROOT)


def uses_of(profile: MachineProfile, path: KeyPath) -> dict[KeyPath, ExtensionUse]:
    before = {(*path, "preProvisionExtension"): use} if (use := profile.pre_provision_extension) else {}
    return before | {(*path, "extensions", index): use for index, use in enumerate(profile.extensions)}


def check_hooks(model: ApiModel, roles: Iterable[tuple[KeyPath, MachineProfile]], problems: Problems) -> None:
    names = [profile.name.lower() for profile in model.properties.extension_profiles]
    used = set()
    for role, profile in roles:
        _check_files(profile, role, problems)
        for path, use in uses_of(profile, role).items():
            used.add(use.name.lower())
            if use.name.lower() not in names:
                fix = f"Did you mean {close}?" if (close := suggestion(use.name, names)) else "Add it there."
                problems.error((*path, "name"), "extensionProfiles has no such item.", fix, use.name)
            elif use.single_or_all == "Single" and role != MASTERS:
                cause = "A pool has no lasting first machine."
                problems.error((*path, "singleOrAll"), cause, "Use All, or run it on the masters.", "Single")
    for index, script in enumerate(model.properties.extension_profiles):
        if names.index(names[index]) != index:
            problems.error((*_PROFILES, index, "name"), "This name is taken.", "Rename it.", script.name)
        elif names[index] not in used:
            problems.warn((*_PROFILES, index), "This has no effect: no machine runs it.", "Name it in extensions.")
        else:
            _check_script(script, (*_PROFILES, index), problems)


def _check_script(script: ExtensionProfile, path: KeyPath, problems: Problems) -> None:
    try:
        shlex.split(script.extension_parameters or "")
    except ValueError:
        problems.error((*path, "extensionParameters"), "A quote is not closed.", "Close it, or put \\ before it.")
    if script.content is not None:
        if script.script or script.root_url or script.url_query or script.sha256 or script.version:
            problems.error((*path, "content"), "This script is both given and fetched.", "Remove one of the two.")
    elif is_stock(script.name, script.root_url, None, _ROTTED):
        fix = "Remove it, as `kubewright migrate` does."
        problems.error((*path, "name"), _ROTTED[script.name.lower()], fix, script.name)
    elif not script.version:
        problems.error((*path, "version"), "This is part of the script's address.", "Add it, or give content.")
    elif is_stock(script.name, script.root_url, None, STOCK_SCRIPTS):
        return
    elif not script.script:
        cause = "Without it this is an ARM template, which a Pulumi program does not deploy."
        problems.error((*path, "script"), cause, "Name the script that the template ran, or give content.")
    elif not script.sha256:
        problems.warn((*path, "sha256"), "Machines run this as root, and nothing verifies it.", "Give its digest.")


def _check_files(profile: MachineProfile, role: KeyPath, problems: Problems) -> None:
    seen = set()
    for index, file in enumerate(profile.custom_files):
        path = (*role, "customFiles", index, "dest")
        if file.dest in seen:
            problems.error(path, "Another file has this path.", "Keep one of them.", file.dest)
        elif file.dest.startswith(_OWN_FOLDERS):
            problems.error(path, "This folder is kubewright's own.", "Put it in /etc/kubernetes.", file.dest)
        elif file.dest.startswith("/usr/") and profile.distro == "flatcar":
            problems.error(path, "Flatcar's /usr is read-only.", "Put it under /opt or /etc.", file.dest)
        seen.add(file.dest)


def migrate_extensions(model: dict[str, Any], changes: Problems) -> None:
    """Takes out aks-engine's own extensions that can no longer work."""
    properties, gone = model["properties"], set()
    for index, script in enumerate(properties.get("extensionProfiles", ())):
        if is_stock(name := script.get("name", ""), script.get("rootURL"), script.get("content"), _ROTTED):
            changes.warn((*_PROFILES, index), f"Removed. {_ROTTED[name.lower()]}", "", name)
            gone.add(name.lower())
    pools = {(*POOLS, index): pool for index, pool in enumerate(properties.get("agentPoolProfiles", ()))}
    for path, holder in {PROPERTIES: properties, MASTERS: properties.get("masterProfile", {}), **pools}.items():
        key = "extensionProfiles" if path == PROPERTIES else "extensions"
        kept = [item for item in holder.get(key, ()) if item.get("name", "").lower() not in gone]
        if len(kept) < len(holder.get(key, ())):
            holder[key] = kept
            if path != PROPERTIES:
                changes.warn((*path, key), "Lost the extension that was removed.", "")
