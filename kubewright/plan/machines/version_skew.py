"""The Kubernetes of a pool that is held back."""

from kubewright.model.problems import KeyPath, Problems

from ..catalog import catalog
from ..software import as_numbers, minor_of, newest_version

_MOST_MINORS_BEHIND = 3


def pool_version(given: str | None, masters: str, path: KeyPath, problems: Problems) -> str:
    """The Kubernetes version of a pool.

    A refused version gives the masters', only so that the other checks can go on.
    """
    if given is None:
        return masters
    own, theirs, here = as_numbers(given), as_numbers(masters), (*path, "orchestratorVersion")
    if own > theirs:
        problems.error(here, f"A pool cannot be newer than the masters, at {masters}.", "Upgrade them first.", given)
    elif minor_of(given) not in catalog()["kubernetes"] or own[1] < theirs[1] - _MOST_MINORS_BEHIND:
        problems.error(here, f"kubewright does not build this release beside {masters}.", "Raise it.", given)
    elif own[:2] != theirs[:2] and own > as_numbers(newest := newest_version(minor_of(given))):
        problems.error(here, f"The newest patch that kubewright knows is {newest}.", "Use that.", given)
    else:
        return ".".join(map(str, own))
    return masters
