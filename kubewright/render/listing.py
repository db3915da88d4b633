"""Everything that a plan's machines receive, as plain files."""

from kubewright.plan.types import Plan

from .bundles import admit_bundle, converge_bundle, join_bundle, retire_bundle
from .delivery import custom_data


def rendered_files(plan: Plan) -> dict[str, str]:
    slots = plan.masters.slots
    bundles = {f"masters/converge-{slot.index}": converge_bundle(plan, slot) for slot in slots}
    bundles |= {"masters/admit": admit_bundle(plan), "masters/retire": retire_bundle(plan)}
    bundles |= {f"pools/{pool.name}/join": join_bundle(plan, pool) for pool in plan.pools}
    roles = {"masters": plan.masters.machine} | {f"pools/{pool.name}": pool.machine for pool in plan.pools}
    files = {f"{folder}/custom-data.yaml": custom_data(plan, machine) for folder, machine in roles.items()}
    return files | {
        f"{folder}/{name}": text for folder, bundle in bundles.items() for name, text in bundle.files.items()
    }
