"""`kubewright lab charts`: tries a plan's add-ons with their real charts."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from kubewright.lab.charts.api_server import LoneApi, lone_api
from kubewright.lab.charts.dry_run import Trial, Verdict, try_release
from kubewright.lab.errors import LabError
from kubewright.plan.addons.types import Release, Stage
from kubewright.plan.catalog import addon_entry
from kubewright.plan.types import Plan
from kubewright.render.addons.releases import release_files
from kubewright.render.inventory import full_name, release_images


def try_charts(plan: Plan, charts: Path) -> bool:
    """Prints a line for each add-on, and returns whether all of them passed."""
    if not charts.is_dir():
        raise LabError(f"{charts} is not a folder. Name the one that holds CHART/Chart.yaml for each chart.")
    with tempfile.TemporaryDirectory() as scratch, lone_api(plan.software.kubernetes, Path(scratch)) as api:
        return try_releases(api, plan, charts.resolve(), Path(scratch) / "bundle")


def try_releases(api: LoneApi, plan: Plan, charts: Path, bundle: Path) -> bool:
    for name, text in release_files(plan, get_args(Stage)).items():
        (bundle / name).parent.mkdir(parents=True, exist_ok=True)
        (bundle / name).write_text(text, encoding="utf-8")
    passed = True
    for release in plan.addons.releases:
        objects = bundle / "releases" / release.name / "objects.json"
        manifest = objects.read_text(encoding="utf-8") if objects.exists() else release.manifest
        chart = None if manifest else charts / (release.chart.name if release.chart else release.name)
        if chart and not (chart / "Chart.yaml").is_file():
            print(f"{release.name}: not tried, since there is no {chart}/Chart.yaml")
            passed = False
            continue
        verdict = try_release(
            api, Trial(release.name, release.namespace, bundle, chart, release.given_values, manifest)
        )
        patch = json.loads((objects.parent / "patch.json").read_text(encoding="utf-8"))
        faults = verdict.faults or list(_misfits(release, patch, verdict))
        passed = passed and not faults
        print(f"{release.name}: {'refused' if faults else 'accepted'}, {verdict.objects} objects")
        for line in (*faults, *(f"It also pulls {image}" for image in _other_images(release, verdict))):
            print(f"  {line}")
    return passed


def _other_images(release: Release, verdict: Verdict) -> list[str]:
    return sorted({*map(full_name, verdict.images)} - release_images(release))


def _misfits(release: Release, patch: dict[str, Any], verdict: Verdict) -> Iterator[str]:
    """Where what kubewright believes of a chart is not so."""
    default = addon_entry(release.addon)
    named = {*default.get("containers", ()), *(rule["name"] for rule in patch["containers"])}
    # CoreDNS itself is kubeadm's.
    for name in sorted(named - verdict.containers - {*default.get("operated", ()), "coredns"}):
        yield f"It has no container {name}."
    for name in sorted({*patch["workloads"]} - verdict.workloads):
        yield f"It has no workload {name}."
    if release.chart and release.chart.is_default and not release.given_values and _other_images(release, verdict):
        yield "`kubewright mirror-list` does not know all of its images."
