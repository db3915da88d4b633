"""The cloud provider's chart that the mirror serves."""

from pathlib import Path

from ..errors import LabError
from ..folder import GUEST_FILES
from .archives import tar_gz, tree

_NAME = "cloud-provider-azure"


def package_chart(charts: Path | None) -> bytes:
    """The stand-in, or the real chart from a folder of unpacked charts."""
    folder = charts / _NAME if charts else GUEST_FILES / "chart"
    if not (folder / "Chart.yaml").is_file():
        raise LabError(f"{folder} is not a chart. --charts takes the folder that holds {_NAME}/Chart.yaml.")
    return tar_gz(tree(folder, _NAME))
