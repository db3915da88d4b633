"""Which add-ons a cluster gets."""

import json
from collections.abc import Iterator
from dataclasses import replace

from kubewright.model.addon_entries import ADDONS, AUTOSCALER, DRIVERS, addon_entries, most_nodes, pool_limits
from kubewright.model.manifests import MOST_TEXT_BYTES
from kubewright.model.problems import KUBERNETES, LINUX, Problems
from kubewright.model.schema import ApiModel

from ..catalog import catalog
from ..cloud import STACK_HUB
from ..machines.devices import gpu_pools, sgx_pools
from ..network.mtu import LEAST_IPV6_MTU, pod_mtu
from ..software import minor_of
from ..types import Plan
from .control_plane import audit_policy, component_overrides, initial_manifest
from .overrides import OverridePlanner
from .releases import CLOUD_PROVIDER, NETWORKS, ReleasePlanner
from .settings import plan_cloud_controller_flags, plan_kube_proxy
from .types import Addons

__all__ = ["most_nodes", "with_addons"]

_MOST_TAGS = 50


def with_addons(plan: Plan, model: ApiModel, problems: Problems) -> Plan:
    """The last step of planning."""
    return replace(plan, addons=_AddonPlanner(plan, model, problems).addons())


class _AddonPlanner:
    def __init__(self, plan: Plan, model: ApiModel, problems: Problems) -> None:
        self._plan, self._model, self._problems = plan, model, problems
        self._entries = addon_entries(model)
        self._overrides = OverridePlanner(plan.software.kubernetes, problems)
        self._releases = ReleasePlanner(plan, model, self._overrides, problems)

    def addons(self) -> Addons:
        model, problems, minor = self._model, self._problems, minor_of(self._plan.software.kubernetes)
        self._check_helm()
        self._check_mtu()
        self._check_always_on()
        releases = [self._releases.built_in(name, self._entries.get(name), pools) for name, pools in self._wanted()]
        known = {*catalog()["addons"], "kube-proxy", "audit-policy"}
        own = (entry for name, entry in sorted(self._entries.items()) if entry.is_on and name not in known)
        releases += filter(None, map(self._releases.own, own))
        limits = {profile.name: pool_limits(model, profile) for profile in model.properties.agent_pool_profiles}
        addons = Addons(
            releases=tuple(releases),
            limits={name: pair for name, pair in sorted(limits.items()) if pair},
            overrides=(
                *self._releases.kubeadm_overrides(self._entries, releases),
                *component_overrides(model, self._overrides, problems),
            ),
            cloud_controller_flags=plan_cloud_controller_flags(
                model.kubernetes.cloud_controller_manager_config, minor, problems
            ),
            kube_proxy=plan_kube_proxy(self._entries.get("kube-proxy"), minor, problems),
            audit_policy=audit_policy(
                self._entries.get("audit-policy"), self._plan.control_plane.api_server_flags, problems
            ),
            initial_manifest=initial_manifest(model, problems),
        )
        self._check_sizes(addons)
        return addons

    def _wanted(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The built-in add-ons in the catalog's order, each with the pools that it is confined to."""
        plan, network = self._plan, self._plan.pod_network
        drivers = {name: self._is_on(name, name == DRIVERS[0] or plan.cloud.name != STACK_HUB) for name in DRIVERS}
        devices = {"sgx-device-plugin": sgx_pools(plan), "nvidia-device-plugin": ()}
        if self._is_on("nvidia-device-plugin", True):
            devices["nvidia-device-plugin"] = gpu_pools(plan, self._model, self._problems)
        dns = self._entries.get("coredns")
        decided = {
            CLOUD_PROVIDER: True,
            "coredns": bool(dns and any(key.endswith(("-replica", "-replicas")) for key in dns.config())),
            "metrics-server": self._is_on("metrics-server", True),
            "azure-storage-classes": self._is_on("azure-storage-classes", any(drivers.values())),
            **drivers,
            **{name: self._follows_network(name, name in (network.plugin, network.policy)) for name in NETWORKS},
            **{name: self._has_use(name, bool(pools)) for name, pools in devices.items()},
        }
        self._check_storage(drivers, decided)
        for name in catalog()["addons"]:
            if decided.get(name, self._is_on(name, False)):
                self._check_cloud(name)
                yield name, devices.get(name, ())

    def _is_on(self, name: str, usually: bool) -> bool:
        return self._entries[name].is_on if name in self._entries else usually

    def _follows_network(self, name: str, is_chosen: bool) -> bool:
        if self._is_on(name, is_chosen) != is_chosen:
            cause = f"networkPlugin and networkPolicy {'call' if is_chosen else 'do not call'} for {name}."
            self._problems.error((*self._entries[name].path, "name"), cause, "Remove this, or change those.")
        return is_chosen

    def _has_use(self, name: str, has_pools: bool) -> bool:
        if not has_pools and self._is_on(name, False):
            cause = "This has no effect: no pool has the device, on a system that the add-on serves."
            self._problems.warn((*self._entries[name].path, "name"), cause, "Remove it.", name)
        return has_pools and self._is_on(name, True)

    def _check_storage(self, drivers: dict[str, bool], decided: dict[str, bool]) -> None:
        for name in (name for name in DRIVERS if not self._is_on(name, True)):
            cause = "Kubernetes no longer has a plugin of its own for these volumes, so none can be used."
            self._problems.warn(
                (*self._entries[name].path, "enabled"), cause, "Remove it, unless you bring the driver."
            )
        classes = self._entries.get("azure-storage-classes")
        if classes and classes.is_on and not any(drivers.values()) and not classes.giving("data")[1].data:
            self._problems.warn((*classes.path, "name"), "This has no effect: both drivers are off.", "Remove it.")
            decided[classes.name] = False

    def _check_cloud(self, name: str) -> None:
        if name in (AUTOSCALER, "workload-identity") and not self._plan.cloud.provider_environment:
            cause = "This program knows Azure's public and sovereign clouds by name, and no other."
            fix = "Give it a file of this cloud's endpoints, through the add-on's values."
            self._problems.warn((*self._entries[name].path, "name"), cause, fix, name)

    def _check_always_on(self) -> None:
        for name in ("coredns", "kube-proxy", CLOUD_PROVIDER):
            if not self._is_on(name, True):
                add = self._problems.warn if name == CLOUD_PROVIDER else self._problems.error
                add(
                    (*self._entries[name].path, "enabled"),
                    "It is always on: the cluster needs it.",
                    "Remove it.",
                    False,
                )

    def _check_helm(self) -> None:
        version = self._model.kubernetes.downloads.helm.version
        if version and not version.startswith("4."):
            path = (*KUBERNETES, "downloads", "helm", "version")
            self._problems.error(path, "Add-ons are installed with Helm 4.", "Use a version of it.", version)

    def _check_mtu(self) -> None:
        network = self._plan.pod_network
        if 6 in network.families and (short := LEAST_IPV6_MTU - pod_mtu(network)) > 0:
            cause = f"Inside the tunnel, pods would have less than the {LEAST_IPV6_MTU} bytes that IPv6 needs."
            self._problems.error((*LINUX, "eth0MTU"), cause, f"Use {network.mtu + short} or more.", network.mtu)

    def _check_sizes(self, addons: Addons) -> None:
        texts = [addons.initial_manifest, *(release.given_values + release.manifest for release in addons.releases)]
        if (size := len(json.dumps(texts))) > MOST_TEXT_BYTES:
            cause = f"The manifests and values come to {size:,} bytes, and a master takes {MOST_TEXT_BYTES:,}."
            self._problems.error(ADDONS, cause, "Publish the largest as a chart, and give its chart.url.")
        for pool in (pool for pool in self._plan.pools if pool.name in addons.limits):
            machine = pool.machine
            if (count := len(machine.tags) + len(machine.kubelet.labels) + len(machine.kubelet.taints)) > _MOST_TAGS:
                cause = (
                    f"Each label and taint of pool {pool.name} becomes a tag. That makes {count}, and Azure takes 50."
                )
                self._problems.error((*self._entries[AUTOSCALER].path, "name"), cause, "Give it fewer.")
