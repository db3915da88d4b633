"""Everything that a plan's machines receive, as plain files."""

from kubewright.plan.types import Machine, Plan

from .actions.admit import admit_bundle
from .actions.converge import converge_bundle
from .actions.join import join_bundle, jumpbox_bundle
from .actions.preflight_and_rescue import rescue_bundle
from .actions.retire import retire_bundle
from .bundles import Bundle
from .delivery import custom_data
from .windows.bundle import windows_files


def rendered_files(plan: Plan) -> dict[str, str]:
    bundles: dict[str, Bundle] = {
        f"masters/converge-{slot.index}": converge_bundle(plan, slot) for slot in plan.masters.slots
    }
    bundles |= {"masters/admit": admit_bundle(plan), "masters/retire": retire_bundle(plan)}
    if plan.operations.rescues:
        bundles["masters/rescue"] = rescue_bundle(plan)
    if plan.jumpbox:
        bundles["jumpbox/equip"] = jumpbox_bundle(plan, plan.jumpbox)
    files = _first_boot("masters", plan, plan.masters.machine)
    for pool in plan.pools:
        folder = f"pools/{pool.name}"
        if pool.machine.windows:
            files |= {f"{folder}/{name}": text for name, text in windows_files(plan, pool).items()}
        else:
            bundles[f"{folder}/join"] = join_bundle(plan, pool)
            files |= _first_boot(folder, plan, pool.machine)
    return files | {
        f"{folder}/{name}": text for folder, bundle in bundles.items() for name, text in bundle.files.items()
    }


def _first_boot(folder: str, plan: Plan, machine: Machine) -> dict[str, str]:
    ending = "json" if machine.distro.first_boot == "ignition" else "yaml"
    return {f"{folder}/custom-data.{ending}": custom_data(plan, machine)}
