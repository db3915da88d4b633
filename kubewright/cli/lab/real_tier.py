"""The options of `lab setup` and `lab up` that choose the real tier, and what a plan needs of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kubewright.lab.progress import say

from .releases import kubernetes_versions

if TYPE_CHECKING:
    from kubewright.lab.real.needs import Needs
    from kubewright.lab.real.sources import Sources
    from kubewright.lab.real.stock import Item
    from kubewright.lab.session import Lab
    from kubewright.plan.types import Plan

# The add-ons whose needs the lab's Azure and machines can meet.
_ADDONS = ("azure-cloud-provider", "metrics-server", "azuredisk-csi-driver", "cluster-autoscaler")

Real = Annotated[bool, typer.Option("--real", help="Real add-ons and current versions, in the place of stand-ins.")]
Programs = Annotated[Path | None, typer.Option(metavar="DIR", help="With --real: programs that you have built.")]
From = Annotated[
    Literal["publishers", "go"] | None,
    typer.Option(
        "--from", help="With --real: only download the programs, or only build them. Otherwise in that order."
    ),
]


def require_real(real: bool, programs: Path | None, origin: str | None) -> None:
    if not real and (programs or origin):
        raise typer.BadParameter(f"{'--programs' if programs else '--from'} needs --real.")


def sources(programs: Path | None, charts: Path | None, origin: str | None) -> "Sources":
    from kubewright.lab.real.given_programs import read_programs
    from kubewright.lab.real.sources import Origin, Sources
    from kubewright.lab.real.stock import PROGRAMS

    return Sources(
        (Origin(origin),) if origin else tuple(Origin), read_programs(programs, PROGRAMS) if programs else {}, charts
    )


def prepare(plan: "Plan | None", found_in: "Sources") -> None:
    """Fills the cache, and makes no lab. Without a plan that is only the engine."""
    from kubewright.lab.real.stock import Stocking
    from kubewright.lab.supply.debian import ensure_debian

    if plan:
        stocking = Stocking(ensure_debian(), found_in, {})
        stocking.stock(_needs(plan))
        _say_what_lacks(stocking.items.values())
    found_in.pulumi()


def stock(lab: "Lab", plan: "Plan", found_in: "Sources") -> None:
    from kubewright.lab.real.shelf import RealShelf

    before = RealShelf(lab.folder).items()
    lab.stock_real(_needs(plan), found_in)
    _say_what_lacks(item for key, item in RealShelf(lab.folder).items().items() if before.get(key) != item)


def _say_what_lacks(items: Iterable["Item"]) -> None:
    for line in dict.fromkeys(
        f"{item.part.name} stays as in the default lab. {item.lack}" for item in items if item.lack
    ):
        say(line)


def _needs(plan: "Plan") -> "Needs":
    from kubewright.lab.real.needs import NeededAddon, Needs
    from kubewright.lab.supply.chart import CLOUD_CHART
    from kubewright.lab.supply.downloads import Published
    from kubewright.render.inventory import release_images

    files = {each.name: Published(each.url, each.sha256, each.checksums) for each in plan.masters.machine.downloads}
    addons = [
        NeededAddon(
            chart.name if (chart := release.chart) else CLOUD_CHART,
            Published(chart.url, chart.sha256, chart.checksums) if chart else files["cloudProviderChart"],
            sorted(release_images(release)),
        )
        for release in plan.addons.releases
        if release.addon in _ADDONS and not release.manifest
    ]
    images = [*filter(None, (plan.software.pause_image, plan.pod_network.azure_cni_image))]
    return Needs(kubernetes_versions(plan), files, images, addons)
