"""`kubewright mirror-list`: what a closed network must mirror."""

import json
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .models import Model
from .subnets import Subnets, parse_subnets

if TYPE_CHECKING:
    from kubewright.plan.types import Plan

app = typer.Typer()

_WITHOUT_MIRROR = {"properties": {"mirrorProfile": {"downloadBaseURL": None}}}


@app.command("mirror-list")
def mirror_list(
    model: Model,
    subnets: Subnets = None,
    as_json: Annotated[bool, typer.Option("--json", help="For tools.")] = False,
    kubeadm: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The model's version of kubeadm, which knows the tags of etcd, CoreDNS and pause."
        ),
    ] = None,
) -> None:
    """List every file, checksum file, chart and image that the model's machines fetch."""
    from kubewright.model.load import ModelSource
    from kubewright.render import inventory
    from kubewright.review import OFFLINE_LOCATION, review, stated_subnets

    read_vnet = stated_subnets(parse_subnets(subnets))
    plan = review(ModelSource(model), OFFLINE_LOCATION, read_vnet=read_vnet).plan
    direct = review(ModelSource(model, _WITHOUT_MIRROR), OFFLINE_LOCATION, read_vnet=read_vnet).plan
    pairs = dict(zip(inventory.downloads(direct), inventory.downloads(plan), strict=True))
    records = [
        {
            "kind": item.kind,
            "source": item.address,
            "sha256": item.sha256 or None,
            "mirror": (used.address if used != item else None),
        }
        for item, used in sorted(pairs.items(), key=lambda pair: (pair[0].kind, pair[0].address))
    ]
    records += [
        {
            "kind": "image",
            "source": image,
            "sha256": None,
            "mirror": plan.software.registry_mirrors.get(image.partition("/")[0]),
        }
        for image in inventory.images(plan, _ask_kubeadm(kubeadm, plan) if kubeadm else None)
    ]
    gaps = _gaps(plan, has_kubeadm=bool(kubeadm))
    if as_json:
        print(json.dumps({"items": records, "gaps": gaps}, indent=2))
        return
    for record in records:
        print(f"{record['kind']}\t{record['source']}")
    for gap in gaps:
        print(f"warning: {gap}", file=sys.stderr)


def _gaps(plan: "Plan", *, has_kubeadm: bool) -> list[str]:
    """What cannot be known from the model."""
    untagged = (
        f"Only kubeadm {plan.software.kubernetes} knows its tags of etcd, CoreDNS and pause. Name it with --kubeadm."
    )
    gaps = [] if has_kubeadm else [untagged]
    for release in plan.addons.releases:
        if release.given_values or (release.chart and not release.chart.is_default):
            gaps.append(f"The chart of {release.name} may pull other images. `kubewright lab charts` lists them.")
    if plan.addons.initial_manifest:
        gaps.append("The images of cluster-init are not listed.")
    return gaps


def _ask_kubeadm(kubeadm: Path, plan: "Plan") -> list[str]:
    def ask(*words: str) -> str:
        return subprocess.run([kubeadm.resolve(), *words], capture_output=True, text=True, check=True).stdout

    version = f"v{plan.software.kubernetes}"
    try:
        if (found := ask("version", "--output=short").strip()) != version:
            raise OSError(f"it is {found[:40]}, and the model's Kubernetes is {version}")
        flags = (f"--kubernetes-version={version}", f"--image-repository={plan.software.image_repository}")
        return ask("config", "images", "list", *flags).split()
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"error: --kubeadm {kubeadm}: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
