"""Windows pools. Each class adds its fields to the section that it is named after."""

from ..fields import Section


class WindowsProperties(Section):
    pass


class WindowsKubernetesConfig(Section):
    pass


class WindowsAgentPoolProfile(Section):
    pass


class WindowsFeatureFlags(Section):
    pass
