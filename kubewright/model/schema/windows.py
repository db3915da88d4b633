"""Windows pools. Each class named Windows... that is not a section of its own adds its fields to that section."""

from typing import Annotated, Literal

from pydantic import Field

from ..fields import AzureName, Section, matching, required, resource_id
from .images import ImageReference, ImageVersion
from .sources import Download

WindowsVersion = Literal[2022, 2025]
ContainerImage = Annotated[
    str,
    matching(
        r"[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?(/[a-z0-9._-]+)+(:\w[\w.-]{0,127}|@sha256:[0-9a-f]{64})",
        "This is not an image with its registry and its tag.",
        "Write it like registry.k8s.io/pause:3.10.1.",
    ),
]
VaultId = Annotated[
    str,
    resource_id("Microsoft.KeyVault/vaults", "a key vault"),
    matching(
        r".*/[A-Za-z][A-Za-z0-9-]{2,23}", "No vault has this name.", "One has 3 to 24 letters, digits and hyphens."
    ),
]
CertificateUrl = Annotated[
    str,
    matching(
        r"https://[A-Za-z0-9.-]+(:443)?/secrets/[A-Za-z0-9-]+/[0-9a-fA-F]{32}",
        "This is not the address of one version of a certificate's secret.",
        "`az keyvault certificate show --query sid` prints it.",
    ),
]
StoreName = Annotated[str, matching(r"\w[\w -]{0,63}", "This is not a certificate store.", "Write it like My or Root.")]


class WindowsVault(Section):
    """A key vault of the cluster's region that is enabled for deployment."""

    id: VaultId = required("")
    """Its resource ID."""


class WindowsCertificate(Section):
    """One certificate."""

    certificate_url: CertificateUrl = required("")
    """Its secret's address, with the version."""
    certificate_store: StoreName = required("My")
    """The store of the local machine that gets it."""


class WindowsSecrets(Section):
    """Certificates that Azure installs on every Windows machine."""

    source_vault: WindowsVault = required(WindowsVault)
    vault_certificates: tuple[WindowsCertificate, ...] = required((), min_length=1)


class WindowsDownloads(Section):
    """Every file that a Windows machine downloads."""

    containerd: Download = Download()
    """containerd's release archive for Windows."""
    kubelet: Download = Download()
    """kubelet.exe."""
    kube_proxy: Download = Download()
    """kube-proxy.exe."""
    kubectl: Download = Download()
    """kubectl.exe."""
    kube_log_runner: Download = Download()
    """kube-log-runner.exe, which keeps the kubelet's log."""
    cni_plugins: Download = Download()
    """The reference CNI plugins for Windows, with kubenet."""


class WindowsProfile(Section):
    """What all Windows pools share."""

    admin_username: str = required("azureuser")
    """The administrator's name."""
    admin_password: str = required("", repr=False)
    """That account's password. A machine keeps the one that it was made with."""
    ssh_enabled: bool = True
    """Runs OpenSSH, with the keys of `linuxProfile`."""
    enable_automatic_updates: bool = False
    """Lets Windows Update patch machines, and restart them undrained."""
    enable_ahub: bool = Field(False, alias="enableAHUB")
    """Azure Hybrid Benefit: states that you hold Windows Server licences for these machines."""
    windows_publisher: AzureName | None = None
    """The publisher of `windowsSku`. MicrosoftWindowsServer if unset."""
    windows_offer: AzureName | None = None
    """Its offer. For Microsoft's images it follows from the SKU if unset."""
    windows_sku: AzureName | None = None
    """A marketplace image. Server Core with a small disk if unset."""
    image_version: ImageVersion = "latest"
    """The marketplace image's version."""
    image_reference: ImageReference | None = None
    windows_pause_image_url: ContainerImage | None = Field(None, alias="windowsPauseImageURL")
    """The pause image. The Linux machines' if unset, which also has Windows builds."""
    always_pull_windows_pause_image: bool = False
    """Pulls it at every boot, even if the machine has it."""
    enable_csi_proxy: bool = Field(False, alias="enableCSIProxy")
    """Runs CSI Proxy, for storage drivers whose node pods are not HostProcess pods."""
    csi_proxy_image: ContainerImage | None = None
    """Its HostProcess image."""
    windows_secure_tls_enabled: bool = Field(False, alias="windowsSecureTLSEnabled")
    """Turns off Windows's own SSL 3.0, TLS 1.0, TLS 1.1, RC4 and triple DES."""
    secrets: tuple[WindowsSecrets, ...] = ()
    downloads: WindowsDownloads = WindowsDownloads()


class WindowsProperties(Section):
    windows_profile: WindowsProfile | None = None


class WindowsAgentPoolProfile(Section):
    os_type: Literal["Linux", "Windows"] = "Linux"
    """A Windows pool needs `windowsProfile`."""
    windows_version: WindowsVersion | None = None
    """The Windows Server of this pool, over the image of `windowsProfile`. 2022 if neither is set."""
    accelerated_networking_enabled_windows: bool | None = None
    """For a Windows pool, this stands over `acceleratedNetworkingEnabled`."""


class WindowsFeatureFlags(Section):
    enable_win_dsr: bool = Field(False, alias="enableWinDSR")
    """Direct server return for Services on Windows nodes."""
