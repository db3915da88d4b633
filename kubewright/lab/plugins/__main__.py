"""Usage: python -m kubewright.lab.plugins NAME VERSION LAB-FOLDER. The engine adds arguments of its own."""

import sys
from pathlib import Path

from .server import serve


def main(name: str, version: str, folder: str) -> None:
    # Each is imported only where it runs, since every Pulumi command waits for all three to start.
    if name == "azure-native":
        from ..control import Client
        from ..folder import LabFolder
        from .azure_native import AzureNative

        # The real plugin deletes first whenever the name was given, and here it always is.
        serve(AzureNative(Client(LabFolder(Path(folder)))), version, deletes_first=True)
    elif name == "tls":
        from .tls import Tls

        serve(Tls(), version)
    else:
        from .random import Random

        serve(Random(), version)


if __name__ == "__main__":
    main(*sys.argv[1:4])
