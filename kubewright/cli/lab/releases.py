"""What the lab needs to know of a plan's add-ons and machines."""

from pathlib import Path
from typing import TYPE_CHECKING

from kubewright.lab.errors import LabError
from kubewright.lab.progress import say

if TYPE_CHECKING:
    from kubewright.lab.session import Lab
    from kubewright.plan.types import Plan


def stock_charts(lab: "Lab", plan: "Plan", charts: Path | None) -> None:
    from kubewright.lab.supply.addon_charts import WantedChart

    wanted = {
        release.listed_as: WantedChart(release.chart.name, release.chart.url, is_own=not release.addon)
        for release in plan.addons.releases
        if release.chart
    }
    lab.stock_charts(wanted, charts)


def kubernetes_versions(plan: "Plan") -> list[str]:
    """The masters' comes last, since the lab's kubectl is that of the last."""
    return [*sorted({pool.kubernetes for pool in plan.pools} - {plan.software.kubernetes}), plan.software.kubernetes]


def stock_machines(lab: "Lab", plan: "Plan") -> None:
    """Fetches what the plan's machines will need. That takes minutes, so a preview must pass before any download."""
    from kubewright.lab.supply.flatcar import ensure_flatcar

    versions = kubernetes_versions(plan)
    if lab.would_download(versions):
        lab.check_preview()
    for version in versions:
        lab.stock(version, kms=bool(plan.identity.encryption.kms))
    machines = (plan.masters.machine, *(pool.machine for pool in plan.pools))
    if any(machine.distro.first_boot == "ignition" for machine in machines):
        ensure_flatcar()


def check_bootable(plan: "Plan") -> None:
    """Says at once what would otherwise show only as a pod that never starts."""
    from kubewright.plan.machines.sizes import size_traits
    from kubewright.render.inventory import full_name, release_images

    for machine in (plan.masters.machine, *(pool.machine for pool in plan.pools if pool.count)):
        if kind := "Windows" if machine.windows else size_traits(machine.size).arm and "Arm":
            raise LabError(f"The lab boots no {kind} machine. Use --no-boot, or give its pool a count of 0.")
    network = plan.pod_network
    if 6 in network.families and (network.policy or network.plugin != "kubenet"):
        name = network.policy or network.plugin
        raise LabError(f"The lab's stand-in for {name} carries only IPv4, so it cannot boot this model. Use --no-boot.")
    manifests = (release for release in plan.addons.releases if not release.chart and release.stage != "network")
    own = {full_name(given.image) for given in plan.addons.overrides if given.image}
    for image in sorted(own.union(*map(release_images, manifests))):
        if not image.startswith("docker.io/library/busybox"):
            say(f"The lab may have no image {image}. A pod that needs one that it lacks does not start.")
