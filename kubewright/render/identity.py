"""What identities put on machines."""

from kubewright.plan.types import Plan


def agent_files(plan: Plan) -> dict[str, str]:
    return {}
