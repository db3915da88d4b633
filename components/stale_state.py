"""Refuses an update whose Pulumi state is older than the cluster, or missing. It would give the masters other keys."""

from collections.abc import Mapping

import pulumi

from kubewright.plan.update.intent import unfinished_attempts
from kubewright.plan.update.observed import Observed

from .inputs import known_value

_ADVICE = (
    "Bring back the state of the last update with `pulumi stack import`: Pulumi Cloud keeps it in the stack's history, "
    "and a self-managed backend in .pulumi/history. Or check that this is the right stack. "
    "docs/day-two.md says what to do if that state is lost."
)


def refuse_other_keys(observed: Observed, fingerprints: Mapping[str, pulumi.Output[str]], trusted: set[str]) -> None:
    """Refuses state whose keys are not the cluster's.

    `trusted` names the keys that the record shows the cluster to have, even if it has no fingerprints of them.
    """
    if not observed.may_hold_data:
        return
    stored = dict((observed.record or {}).get("keys", {}))
    stored |= (observed.intent or {}).get("keys", {}) if unfinished_attempts(observed) else {}
    for name in fingerprints.keys() & {*stored, *trusted}:
        own = known_value(fingerprints[name])
        if own is None or stored.get(name, own) != own:
            raise pulumi.RunError(
                f"This stack's state does not hold the keys of the cluster that exists in Azure. {_ADVICE}"
            )


def refuse_unknown_pool(observed: Observed, set_name: str, token: pulumi.Output[str]) -> None:
    """Refuses state that does not know a pool that exists.

    A pool's token is made before its machines, so only older state can lack it while they exist.
    """
    found = observed.sets.get(set_name)
    if found and found.count is not None and pulumi.runtime.is_dry_run() and known_value(token) is None:
        raise pulumi.RunError(f"This stack's state is older than the cluster: it does not know {set_name}. {_ADVICE}")
