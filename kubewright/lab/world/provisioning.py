"""What Azure hands to a new machine, written into its root for cloud-init's Azure data source, or for Ignition."""

import base64
import gzip
import json
import re
import shutil
import urllib.request
from collections.abc import Iterator
from ipaddress import IPv4Address
from pathlib import Path
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

import yaml

from .. import cloud
from ..azure.documents import Document, dig
from ..azure.errors import AzureError
from ..azure.network.topology import Port
from ..folder import GUEST_FILES

PROVISIONED = "var/lib/kubewright-lab-provisioned"
_HOSTS = b"127.0.0.1 localhost\n::1 localhost\n"
_AZURE_ASSET_TAG = b"7783-7084-3265-9085-8269-3286-77"
# As Flatcar's own catch-all, which leaves every veth alone and so would pass over this machine's NIC.
_FLATCAR_NETWORK = b"[Match]\nName=eth0\n[Network]\nDHCP=yes\n[DHCP]\nUseDomains=true\n"
# From cloud-init's sources/helpers/azure.py and the guest agent's protocol/ovfenv.py, which both read it.
_OVF_ENVIRONMENT = """<?xml version="1.0" encoding="utf-8"?>
<Environment xmlns="http://schemas.dmtf.org/ovf/environment/1" xmlns:wa="http://schemas.microsoft.com/windowsazure">
<wa:ProvisioningSection><wa:Version>1.0</wa:Version>
<LinuxProvisioningConfigurationSet xmlns="http://schemas.microsoft.com/windowsazure">
<ConfigurationSetType>LinuxProvisioningConfiguration</ConfigurationSetType>
<HostName>{host}</HostName><UserName>{admin}</UserName><CustomData>{custom_data}</CustomData>
<DisableSshPasswordAuthentication>true</DisableSshPasswordAuthentication>
</LinuxProvisioningConfigurationSet></wa:ProvisioningSection>
<wa:PlatformSettingsSection><wa:Version>1.0</wa:Version>
<PlatformSettings xmlns="http://schemas.microsoft.com/windowsazure">
<ProvisionGuestAgent>true</ProvisionGuestAgent><PreprovisionedVm>false</PreprovisionedVm>
</PlatformSettings></wa:PlatformSettingsSection>
</Environment>
"""


def custom_data(machine: Document) -> bytes:
    return base64.b64decode(dig(machine, "properties.osProfile.customData", ""))


def publisher_of(machine: Document) -> str:
    return str(dig(machine, "properties.storageProfile.imageReference.publisher", "")).lower()


def is_flatcar(machine: Document) -> bool:
    """An image of the user's own is taken for whatever its custom data is written for."""
    return publisher_of(machine) == "kinvolk" if publisher_of(machine) else custom_data(machine).startswith(b"{")


def provision(root: Path, port: Port, delay: float) -> None:
    machine = port.machine
    files = {"etc/hosts": _HOSTS} | (_for_ignition(machine) if is_flatcar(machine) else _for_cloud_init(machine))
    shutil.copytree(GUEST_FILES / "image", root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    if delay:  # In the last stage, beside which the guest agent already runs.
        slow = root / "var/lib/cloud/scripts/per-instance/slow"
        slow.parent.mkdir(parents=True, exist_ok=True)
        slow.write_text(f"#!/bin/sh\nsleep {delay}\n")
        slow.chmod(0o700)
    (root / "etc/resolv.conf").unlink(missing_ok=True)
    (root / "etc/resolv.conf").symlink_to("../run/systemd/resolve/stub-resolv.conf")
    if publisher_of(machine) == "debian":  # Its cloud image need not have them.
        for path in (root / "usr/sbin").glob("ip*tables*"):
            path.unlink()
    if publisher_of(machine) == "microsoftcblmariner":
        # Azure Linux has no netplan.
        renderer = {"system_info": {"network": {"renderers": ["networkd"], "activators": ["networkd"]}}}
        (root / "etc/cloud/cloud.cfg.d/91-networkd.cfg").write_text(json.dumps(renderer))
        (root / "usr/sbin/netplan").unlink()
        (root / "etc/pki/tls/certs").mkdir(parents=True, exist_ok=True)
        shutil.copy(root / "etc/ssl/certs/ca-certificates.crt", root / "etc/pki/tls/certs/ca-bundle.crt")
    (root / PROVISIONED).touch()


def _for_cloud_init(machine: Document) -> dict[str, bytes]:
    profile = machine["properties"]["osProfile"]
    environment = _OVF_ENVIRONMENT.format(
        host=escape(profile["computerName"]),
        admin=escape(profile["adminUsername"]),
        custom_data=profile.get("customData", ""),
    )
    return {
        "var/lib/cloud/seed/azure/ovf-env.xml": environment.encode(),
        "var/lib/kubewright-lab/dmi/product_uuid": machine["properties"]["vmId"].encode(),
        "var/lib/kubewright-lab/dmi/chassis_asset_tag": _AZURE_ASSET_TAG,
    }


def _for_ignition(machine: Document) -> dict[str, bytes]:
    profile = machine["properties"]["osProfile"]
    return {
        "var/lib/kubewright-lab/ignition.json": custom_data(machine),
        "var/lib/kubewright-lab/admin": profile["adminUsername"].encode(),
        "etc/systemd/network/zz-default.network": _FLATCAR_NETWORK,
        "etc/hostname": profile["computerName"].encode(),
        # A machine that looks its own name up gets an IPv6 address first.
        "etc/hosts": _HOSTS + f"fe80::2 {profile['computerName']}\n".encode(),
    }


def refuse_foreign_endpoints(what: str, text: str) -> None:
    """Refuses a machine whose document names addresses outside the lab.

    Nothing could reach them through the seal. This says so at once, not at a deadline.
    """
    text += "".join(_gzipped_texts(text))
    hosts = {urlsplit(url).hostname or "" for url in re.findall(r"\bhttps?://[A-Za-z0-9.-]+(?=[:/\"'\s])", text)}
    if foreign := sorted(filter(_is_foreign, hosts)):
        message = f"{what} names {', '.join(foreign)}, outside the lab. Use the lab's own endpoints and mirror."
        raise AzureError(400, "ForeignEndpointRefusedByLab", message)


def _gzipped_texts(script: str) -> Iterator[str]:
    """What a script carries as whole lines of base64 that start with gzip's header."""
    for block in re.findall(r"^H4sI(?:[A-Za-z0-9+/=]+\n)+", script, re.MULTILINE):
        yield gzip.decompress(base64.b64decode(block)).decode(errors="replace")


def written_documents(user_data: bytes) -> Iterator[str]:
    """The JSON files that a cloud-config or an Ignition config writes."""
    try:
        config = yaml.safe_load(user_data)
    except yaml.YAMLError:
        return  # For cloud-init to report.
    for file in dig(config, "storage.files", []):
        if file["path"].endswith(".json"):
            with urllib.request.urlopen(f"data:{dig(file, 'contents.source', ',').removeprefix('data:')}") as source:
                packed = dig(file, "contents.compression") == "gzip"
                yield (gzip.decompress(source.read()) if packed else source.read()).decode()
    for file in dig(config, "write_files", []):
        if file.get("path", "").endswith(".json"):
            encoding, content = file.get("encoding", ""), file.get("content", "").encode()
            content = base64.b64decode(content) if "64" in encoding else content
            yield (gzip.decompress(content) if "gz" in encoding else content).decode()


def _is_foreign(host: str) -> bool:
    try:
        address = IPv4Address(host)
    except ValueError:
        return host != "localhost" and not host.endswith((f".{cloud.DOMAIN}", ".internal"))
    return (address.is_global or address.is_link_local) and host not in (cloud.HOST_ADDRESS, cloud.METADATA_ADDRESS)
