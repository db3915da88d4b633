"""Add-ons and components. Each class adds its fields to the section that it is named after."""

from ..fields import Section, Version
from .sources import Download, Downloads


class DownloadsWithCharts(Downloads):
    """Every file that a machine downloads."""

    cloud_provider_chart: Download = Download()
    """The cloud-provider-azure chart, on masters."""


class AddonKubernetesConfig(Section):
    cloud_provider_version: Version | None = None
    """The version of the cloud controller and node manager. It follows the Kubernetes minor if unset."""
