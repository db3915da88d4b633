"""What Azure hands to a new machine, written into its root as cloud-init's NoCloud seed, or for Ignition."""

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

import yaml

from .. import cloud
from ..azure.documents import Document, dig
from ..azure.errors import AzureError
from ..azure.topology import Port
from ..folder import GUEST_FILES

PROVISIONED = "var/lib/kubewright-lab-provisioned"
_HOSTS = b"127.0.0.1 localhost\n::1 localhost\n"
_AZURE_ADDRESSES = ("169.254.169.254", "168.63.129.16")


def custom_data(machine: Document) -> bytes:
    return base64.b64decode(dig(machine, "properties.osProfile.customData", ""))


def publisher_of(machine: Document) -> str:
    return str(dig(machine, "properties.storageProfile.imageReference.publisher", "")).lower()


def is_flatcar(machine: Document) -> bool:
    """An image of the user's own is taken for whatever its custom data is written for."""
    return publisher_of(machine) == "kinvolk" if publisher_of(machine) else custom_data(machine).startswith(b"{")


def provision(root: Path, port: Port, delay: float) -> None:
    machine = port.machine
    resolver = f"[Resolve]\nDNS={' '.join(port.dns_servers)}\nFallbackDNS=\nLLMNR=no\nMulticastDNS=no\n"
    files = {"etc/systemd/resolved.conf.d/lab.conf": resolver.encode(), "etc/hosts": _HOSTS}
    files |= _for_ignition(machine) if is_flatcar(machine) else _for_cloud_init(machine)
    if delay:
        files["etc/cloud/cloud.cfg.d/92-slow.cfg"] = json.dumps({"bootcmd": [["sleep", str(delay)]]}).encode()
    shutil.copytree(GUEST_FILES / "image", root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "etc/resolv.conf").unlink(missing_ok=True)
    (root / "etc/resolv.conf").symlink_to("../run/systemd/resolve/stub-resolv.conf")
    if publisher_of(machine) == "debian":  # Its cloud image need not have them.
        for path in (root / "usr/sbin").glob("ip*tables*"):
            path.unlink()
    if publisher_of(machine) == "microsoftcblmariner":
        (root / "etc/pki/tls/certs").mkdir(parents=True, exist_ok=True)
        shutil.copy(root / "etc/ssl/certs/ca-certificates.crt", root / "etc/pki/tls/certs/ca-bundle.crt")
    (root / PROVISIONED).touch()


def _for_cloud_init(machine: Document) -> dict[str, bytes]:
    profile = machine["properties"]["osProfile"]
    keys = [key["keyData"] for key in dig(profile, "linuxConfiguration.ssh.publicKeys", [])]
    meta_data = {
        "instance-id": machine["properties"]["vmId"],
        "local-hostname": profile["computerName"],
        "public-keys": keys,
    }
    return {
        "var/lib/cloud/seed/nocloud/meta-data": json.dumps(meta_data).encode(),
        "var/lib/cloud/seed/nocloud/user-data": custom_data(machine),
        "etc/cloud/cloud.cfg.d/91-admin.cfg": json.dumps(
            {"system_info": {"default_user": {"name": profile["adminUsername"]}}}
        ).encode(),
    }


def _for_ignition(machine: Document) -> dict[str, bytes]:
    profile = machine["properties"]["osProfile"]
    return {
        "var/lib/kubewright-lab/ignition.json": custom_data(machine),
        "var/lib/kubewright-lab/admin": profile["adminUsername"].encode(),
        "etc/hostname": profile["computerName"].encode(),
        # A machine that looks its own name up gets an IPv6 address first.
        "etc/hosts": _HOSTS + f"fe80::2 {profile['computerName']}\n".encode(),
    }


def refuse_foreign_endpoints(what: str, text: str) -> None:
    """Nothing could reach them through the seal. This says so at once, not at a deadline."""
    hosts = {urlsplit(url).hostname or "" for url in re.findall(r"\bhttps?://[A-Za-z0-9.-]+(?=[:/\"'\s])", text)}
    foreign = sorted({*filter(_is_foreign, hosts), *(address for address in _AZURE_ADDRESSES if address in text)})
    if foreign:
        message = f"{what} names {', '.join(foreign)}, outside the lab. Use the lab's own endpoints and mirror."
        raise AzureError(400, "ForeignEndpointRefusedByLab", message)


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
    return address.is_global or address.is_link_local
