"""Usage: python -m kubewright.lab.plugins NAME VERSION LAB-FOLDER. The engine adds arguments of its own."""

import gc
import sys
from importlib.util import find_spec, module_from_spec
from pathlib import Path


def _skip_the_sdk() -> None:
    """Keeps Pulumi's SDK from being imported.

    A plugin needs only pulumi.runtime.proto. The packages above it would double the time to start.
    """
    for package in ("pulumi", "pulumi.runtime"):
        if spec := find_spec(package):
            sys.modules[package] = module_from_spec(spec)


def main(name: str, version: str, folder: str) -> None:
    gc.set_threshold(100_000)
    _skip_the_sdk()
    from .server import serve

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
