"""The lab's identity as a cloud. Its names are from .test, and its addresses from the ranges reserved for
documentation, except the two that Azure's guest software has built in.
"""

from collections.abc import Mapping
from ipaddress import IPv4Network
from typing import Any

NAME = "KubewrightLab"
SUBSCRIPTION = "1ab00000-0000-4000-8000-000000000001"
TENANT = "1ab00000-0000-4000-8000-000000000002"
# Whoever runs the lab, who owns its subscription.
OPERATOR = "1ab00000-0000-4000-8000-000000000003"
DEFAULT_REGION = "westeurope"

DOMAIN = "lab.test"
RESOURCE_MANAGER_HOST = f"management.{DOMAIN}"
MIRROR_HOST = f"mirror.{DOMAIN}"
LOGIN_HOST = f"login.{DOMAIN}"
VAULT_SUFFIX = f"vault.{DOMAIN}"
BLOB_SUFFIX = f"blob.core.{DOMAIN}"
VM_DNS_SUFFIX = f"cloudapp.{DOMAIN}"
RESOURCE_MANAGER_AUDIENCE = f"https://{RESOURCE_MANAGER_HOST}/"
STORAGE_AUDIENCE = f"https://storage.{DOMAIN}/"
MIRRORED_REGISTRIES = ("registry.k8s.io", "mcr.microsoft.com", "docker.io")

# Azure's own, which the lab answers only inside its sealed namespaces. The host address is the wire server's. It also
# serves DNS and sends health probes.
HOST_ADDRESS = "168.63.129.16"
METADATA_ADDRESS = "169.254.169.254"
# The stack of a lab of format 1 names these instead, and its pools' names follow from them.
FORMAT_1_ADDRESSES = {"instanceMetadataAddress": "192.0.2.254", "hostAddress": "192.0.2.16"}
# On the lab's internet.
SERVICES_ADDRESS = "198.51.100.10"
MIRROR_ADDRESS = "198.51.100.11"
PROXY_ADDRESS = "198.51.100.12"
CLIENT_ADDRESS = "198.51.100.20"
PUBLIC_ADDRESSES = IPv4Network("203.0.113.0/24")
OWN_RANGES = (IPv4Network("192.0.2.0/24"), IPv4Network("198.51.100.0/24"), PUBLIC_ADDRESSES)


def model_settings(root_certificate: str, chart_digest: str, addon_digests: Mapping[str, str]) -> dict[str, Any]:
    """All that the lab changes in a model: what a user of a sovereign or closed cloud would set too."""
    environment = {
        "name": NAME,
        "resourceManagerEndpoint": f"https://{RESOURCE_MANAGER_HOST}",
        "tokenAudience": RESOURCE_MANAGER_AUDIENCE,
        "storageEndpointSuffix": BLOB_SUFFIX.removeprefix("blob."),
        "resourceManagerVMDNSSuffix": VM_DNS_SUFFIX,
        "activeDirectoryEndpoint": f"https://{LOGIN_HOST}/",
        "keyVaultDNSSuffix": VAULT_SUFFIX,
        "resourceIdentifiers": {"storage": STORAGE_AUDIENCE},
    }
    return {
        "properties": {
            "customCloudProfile": {"environment": environment, "customCloudRootCertificates": root_certificate},
            "mirrorProfile": {
                "downloadBaseURL": f"https://{MIRROR_HOST}/files",
                "registries": dict.fromkeys(MIRRORED_REGISTRIES, f"https://{MIRROR_HOST}"),
            },
            "orchestratorProfile": {
                "kubernetesConfig": {
                    "downloads": {"cloudProviderChart": {"sha256": chart_digest}},
                    "addons": [{"name": name, "chart": {"sha256": digest}} for name, digest in addon_digests.items()],
                }
            },
        }
    }
