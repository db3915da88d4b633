"""The example with a Windows pool in place of its own."""

from tests.support.models import plan, pool

PASSWORD = "Example-Passw0rd"


def windows(changes=None):
    """W stands for windowsProfile."""
    base = {
        "P.agentPoolProfiles": [pool("windows", 2, osType="Windows")],
        "P.windowsProfile": {"adminUsername": "azureuser", "adminPassword": PASSWORD},
        "K.networkPlugin": "azure",
    }
    given = (changes or {}).items()
    return base | {f"P.windowsProfile{path[1:]}" if path.startswith("W.") else path: value for path, value in given}


def windows_plan(changes=None):
    return plan(windows(changes))
