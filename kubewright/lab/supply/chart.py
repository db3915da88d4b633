"""The cloud provider's chart that the mirror serves."""

from pathlib import Path

from ..errors import LabError
from ..folder import GUEST_FILES
from .archives import tar_gz, tree

CLOUD_CHART = "cloud-provider-azure"


def find_real_chart(charts: Path | None) -> Path | None:
    """Looks for a real chart in a folder of unpacked charts, which may hold only others."""
    if charts and not any(charts.glob("*/Chart.yaml")):
        raise LabError(f"{charts} holds no chart. --charts takes the folder that holds {CLOUD_CHART}/Chart.yaml, say.")
    return charts / CLOUD_CHART if charts and (charts / CLOUD_CHART / "Chart.yaml").is_file() else None


def package_chart(real: Path | None) -> bytes:
    return tar_gz(tree(real or GUEST_FILES / "chart", CLOUD_CHART))
