"""Where things come from: downloads, mirrors, a proxy, and the cloud itself."""

from typing import Annotated

from pydantic import Field

from ..fields import Address, HostName, Section, Sha256, Url, Version, matching

ProxyUrl = Annotated[
    str,
    matching(
        r"https?://[A-Za-z0-9.-]+(:\d{1,5})?/?",
        "This is not a proxy's URL without a user name, which would end up in custom data.",
        "Write it like http://proxy.example.com:3128.",
    ),
]
ProxyException = Annotated[
    str,
    matching(
        r"[A-Za-z0-9.:/_-]+", "This is not a host, a domain or a range.", "Write it like .example.com, one an item."
    ),
]


class Download(Section):
    """Overrides where one file comes from."""

    version: Version | None = None
    """The version to fetch from the default place."""
    url: Url | None = None
    """The file's address, used as given. Needs `sha256`."""
    sha256: Sha256 | None = None
    """The file's digest. Without it, the publisher's checksum file is used."""


class Downloads(Section):
    """Every file that a machine downloads."""

    jq: Download = Download()
    """jq, on every machine."""
    containerd: Download = Download()
    """containerd's release archive, on every machine."""
    runc: Download = Download()
    """runc, on every machine."""
    cni_plugins: Download = Download()
    """The reference CNI plugins, on every machine."""
    kubelet: Download = Download()
    """The kubelet, on every machine."""
    kubeadm: Download = Download()
    """kubeadm, on masters."""
    kubectl: Download = Download()
    """kubectl, on masters."""
    helm: Download = Download()
    """Helm's release archive, on masters."""


class MirrorProfile(Section):
    """Where machines download from, when not from the publishers."""

    download_base_url: Url | None = Field(None, alias="downloadBaseURL")
    """`https://host/path` is fetched as `<downloadBaseURL>/host/path`."""
    registries: dict[HostName, Url] = Field({})
    """For a registry's name, the server that stands for it. There is no fallback."""


class ProxyProfile(Section):
    """An HTTP proxy for downloads, images and calls to Azure. Trust its CA with `customCloudRootCertificates`."""

    http_proxy: ProxyUrl | None = None
    """The proxy for http addresses."""
    https_proxy: ProxyUrl | None = None
    """The proxy for https addresses. `httpProxy` if unset."""
    no_proxy: tuple[ProxyException, ...] = ()
    """Hosts, domains and ranges to reach directly, besides the cluster's own."""


class ResourceIdentifiers(Section):
    """Token audiences."""

    storage: Url | None = None
    """The audience for blob storage."""
    key_vault: Url | None = None
    """The audience for Key Vault."""


class CloudEnvironment(Section):
    """A cloud's endpoints. What is unset follows from `portalURL`, or else from the region."""

    name: str | None = None
    """The cloud's name, as its resource manager's metadata gives it."""
    resource_manager_endpoint: Url | None = None
    """Azure Resource Manager."""
    token_audience: Url | None = None
    """The audience for Resource Manager. Its endpoint if unset."""
    storage_endpoint_suffix: HostName | None = None
    """What follows `<account>.blob.`"""
    resource_manager_vm_dns_suffix: HostName | None = Field(None, alias="resourceManagerVMDNSSuffix")
    """What follows `<dnsPrefix>.<region>.`"""
    active_directory_endpoint: Url | None = None
    """Where a service principal signs in."""
    key_vault_dns_suffix: HostName | None = Field(None, alias="keyVaultDNSSuffix")
    """What follows `<vault>.`"""
    instance_metadata_address: Address | None = None
    """The metadata service."""
    host_address: Address | None = None
    """The host endpoint, which serves the guest agent."""
    resource_identifiers: ResourceIdentifiers = ResourceIdentifiers()


class CustomCloudProfile(Section):
    """A cloud other than Azure's public, US Government and China ones, which the region selects."""

    portal_url: Url | None = Field(None, alias="portalURL")
    """An Azure Stack Hub's portal, `https://portal.<region>.<domain>`, from which its endpoints are derived."""
    environment: CloudEnvironment = CloudEnvironment()
    custom_cloud_root_certificates: str | None = None
    """PEM certificates that machines trust besides the system's, from their first download."""
