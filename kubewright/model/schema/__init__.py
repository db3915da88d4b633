"""The fields of the API model that shape a cluster. The support tables have every other field of aks-engine."""

from .hooks import ExtensionProfile, ExtensionUse
from .images import ImageReference
from .kubernetes import KubernetesConfig, OrchestratorProfile
from .linux import LinuxProfile
from .machines import AgentPoolProfile, MachineProfile, MasterProfile
from .root import ApiModel
from .sources import CustomCloudProfile, Download

__all__ = [
    "AgentPoolProfile",
    "ApiModel",
    "CustomCloudProfile",
    "Download",
    "ExtensionProfile",
    "ExtensionUse",
    "ImageReference",
    "KubernetesConfig",
    "LinuxProfile",
    "MachineProfile",
    "MasterProfile",
    "OrchestratorProfile",
]
