"""The images and resources that a model gives to containers."""

import re
from collections.abc import Collection, Iterable, Mapping

from kubewright.model.addon_entries import is_old_image
from kubewright.model.problems import KeyPath, Problems
from kubewright.model.reading.normalize import suggestion
from kubewright.model.schema.addons import Container

from ..software import minor_of
from .types import Override

# These are released with Kubernetes, or with a minor of it.
_FOLLOWERS = (
    "kube-apiserver kube-controller-manager kube-scheduler kube-proxy cloud-controller-manager cloud-node-manager "
    "cluster-autoscaler"
)
_UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


class OverridePlanner:
    def __init__(self, version: str, problems: Problems) -> None:
        self._minor, self._problems = minor_of(version), problems

    def overrides(
        self,
        given: Iterable[tuple[KeyPath, Container]],
        known: Collection[str] | None,
        formerly: Mapping[str, str] | None = None,
        operated: Collection[str] = (),
    ) -> tuple[Override, ...]:
        """The images and resources that the model gives an add-on's containers.

        `known` is None where only rendering a chart would tell. An operator makes the `operated` containers.
        """
        found = []
        for path, container in given:
            name = (formerly or {}).get(container.name, container.name)
            if known is not None and name not in (*known, *operated):
                names = [*known, *operated]
                fix = f"Did you mean {close}?" if (close := suggestion(name, names)) else "Remove it."
                there = f"There are: {', '.join(names)}." if names else "There are none."
                self._problems.warn(
                    (*path, "name"), f"This matches no container, so it has no effect. {there}", fix, name
                )
                continue
            image = self.image((*path, "image"), name, container.image)
            if image and name in operated:
                fix = "Remove it, and name your registry in mirrorProfile.registries or in the add-on's values."
                self._problems.warn((*path, "image"), "This has no effect: the operator chooses the image.", fix, image)
                image = None
            found.append(Override(name, image, self._resources(path, container)))
        return tuple(override for override in found if override.image or override.resources)

    def image(self, path: KeyPath, container: str, image: str | None) -> str | None:
        if image and is_old_image(image):
            cause = "This is one of the images that aks-engine chose, so today's takes its place."
            self._problems.warn(path, cause, "Remove it. To insist on it, add its digest.", image)
            return None
        tag = re.search(r":v?(1\.\d+)\.\d+[^/]*$", image or "")
        if tag and container in _FOLLOWERS.split() and tag[1] != self._minor:
            self._problems.error(
                path, f"The cluster runs Kubernetes {self._minor}.", "Use an image of that release.", image
            )
        return image

    def _resources(self, path: KeyPath, given: Container) -> dict[str, dict[str, str]]:
        pairs = {"cpu": (given.cpu_requests, given.cpu_limits), "memory": (given.memory_requests, given.memory_limits)}
        resources: dict[str, dict[str, str]] = {}
        for kind, (request, limit) in pairs.items():
            if request and limit and amount(request) > amount(limit):
                cause = f"{kind}Limits is {limit}."
                self._problems.error((*path, f"{kind}Requests"), cause, "Request no more than the limit.", request)
            for side, quantity in (("requests", request), ("limits", limit)):
                if quantity:
                    resources.setdefault(side, {})[kind] = quantity
        return resources


def amount(quantity: str) -> float:
    number = quantity.rstrip("mkKMGTi")
    return float(number) * _UNITS[quantity.removeprefix(number)]
