"""Turns one add-on into its release."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic.alias_generators import to_camel

from kubewright.model.addon_entries import AUTOSCALER, Entry
from kubewright.model.manifests import container_fields, documents, manifest_objects, manifest_text
from kubewright.model.problems import KeyPath, Problems
from kubewright.model.schema import ApiModel
from kubewright.model.schema.addons import Addon

from ..catalog import catalog
from ..software import minor_of, windows_node_manager
from ..types import Plan
from .charts import image_prefixes, plan_chart
from .overrides import OverridePlanner
from .settings import plan_settings
from .types import Override, Release, Stage

CLOUD_PROVIDER = "azure-cloud-provider"
NETWORKS = ("calico", "cilium", "antrea", "flannel")
# Their settings follow the rest of the model, so they can be neither frozen nor replaced.
_WIRED = (CLOUD_PROVIDER, *NETWORKS, "coredns", "kube-proxy", AUTOSCALER)
_RESERVED = ("cloud-provider-azure", "coredns-autoscaler", "cluster-init")


class ReleasePlanner:
    def __init__(self, plan: Plan, model: ApiModel, overrides: OverridePlanner, problems: Problems) -> None:
        self._plan, self._model, self._overrides, self._problems = plan, model, overrides, problems
        self._mirror = model.properties.mirror_profile.download_base_url

    def built_in(self, name: str, listed: Entry | None, pools: tuple[str, ...]) -> Release:
        default = catalog()["addons"][name]
        entry = listed if listed and listed.is_on else Entry(name, (((), Addon(name=name)),))
        self._check_built_in(entry, has_chart="chart" in default)
        if entry.giving("data")[1].data and name not in _WIRED:
            return self._manifest(entry, default.get("stage", "system"))
        containers = [*default.get("containers", ()), *(["coredns"] if name == "coredns" else ())]
        overrides = self._overrides.overrides(
            entry.containers(), containers, default.get("formerly"), default.get("operated", ())
        )
        path, addon = entry.giving("chart")
        if name == CLOUD_PROVIDER and addon.chart.model_fields_set:
            fix = "Move it to kubernetesConfig.downloads.cloudProviderChart."
            self._problems.error((*path, "chart"), "Every master downloads this chart as it boots.", fix)
        chart = "url" in default and plan_chart(
            name, default, addon.chart, (*path, "chart"), self._mirror, self._problems
        )
        return Release(
            name=default.get("release", name),
            addon=name,
            listed_as=addon.name,
            namespace=default.get("namespace", "kube-system"),
            stage=default.get("stage", "system"),
            chart=chart or None,
            settings=plan_settings(entry, self._problems),
            overrides=overrides,
            pools=pools,
            images=self._images(name, default, pools),
            once=self._is_once(entry),
            given_values=self._values(entry),
            manifest="",
        )

    def own(self, entry: Entry) -> Release | None:
        """The release of a user's own add-on, or None for a name that is refused as unknown."""
        path, addon = entry.items[0]
        if not addon.data and not addon.chart.url:
            return None
        if entry.name in _RESERVED:
            self._problems.error((*path, "name"), "kubewright uses this name itself.", "Choose another.", addon.name)
        if addon.data:
            return self._manifest(entry, "workloads")
        self._refuse(entry, ("config",), "Only a built-in add-on has such settings.", "Move them to values.")
        for here, container in entry.containers():
            cause = "If this matches no container of your chart it has no effect, which a preview cannot tell."
            fix = "Check it with `kubewright lab charts`, or use the chart's own values."
            self._problems.warn((*here, "name"), cause, fix, container.name)
        return Release(
            name=entry.name,
            addon=None,
            listed_as=addon.name,
            namespace=addon.namespace or "kube-system",
            stage="workloads",
            chart=plan_chart(entry.name, {}, addon.chart, (*path, "chart"), self._mirror, self._problems),
            settings={},
            overrides=self._overrides.overrides(entry.containers(), None),
            pools=(),
            images=(),
            once=self._is_once(entry),
            given_values=self._values(entry),
            manifest="",
            pod_security=self._pod_security(entry),
        )

    def kubeadm_overrides(self, entries: Mapping[str, Entry], releases: Sequence[Release]) -> Iterator[Override]:
        """The overrides of the add-ons that no chart holds. CoreDNS has a release only for its autoscaler."""
        for entry in filter(None, map(entries.get, ("kube-proxy", "coredns", "audit-policy"))):
            if release := next((release for release in releases if release.addon == entry.name), None):
                yield from release.overrides
            elif entry.is_on:
                self._check_built_in(entry, has_chart=False)
                plan_settings(entry, self._problems)
                yield from self._overrides.overrides(entry.containers(), [entry.name] if entry.name in _WIRED else [])

    def _manifest(self, entry: Entry, stage: Stage) -> Release:
        path, addon = entry.giving("data")
        self._refuse(entry, ("chart", "values", "config"), "data takes the place of a chart.", "Remove one of the two.")
        objects = manifest_objects(addon.data or "", (*path, "data"), self._problems)
        return Release(
            name=entry.name,
            addon=None,
            listed_as=addon.name,
            namespace=addon.namespace or "kube-system",
            stage=stage,
            chart=None,
            settings={},
            overrides=self._overrides.overrides(entry.containers(), container_fields(objects, "name")),
            pools=(),
            images=self._prefixed(container_fields(objects, "image")),
            once=self._is_once(entry),
            given_values="",
            manifest=manifest_text(addon.data or ""),
            pod_security=self._pod_security(entry),
        )

    def _check_built_in(self, entry: Entry, *, has_chart: bool) -> None:
        if entry.name in _WIRED:
            fix = "Remove it. List further objects as an add-on of your own, and classes as azure-storage-classes."
            self._refuse(
                entry, ("data",), "This add-on follows the rest of the model, so no manifest can replace it.", fix
            )
            path, addon = entry.giving("mode")
            if addon.mode == "EnsureExists":
                cause = "This add-on must follow the rest of the model, so it is kept up to date."
                self._problems.warn((*path, "mode"), cause, "Remove it.", addon.mode)
        if not entry.giving("data")[1].data:
            self._refuse(
                entry,
                ("namespace", "pod_security_level"),
                "A built-in add-on has a namespace of its own.",
                "Remove it.",
            )
        if not has_chart:
            self._refuse(entry, ("chart", "values"), "No chart is installed for this add-on.", "Remove it.")

    def _refuse(self, entry: Entry, fields: Sequence[str], cause: str, fix: str) -> None:
        for path, addon in entry.items:
            for field in (field for field in fields if getattr(addon, field) != getattr(Addon(name="none"), field)):
                self._problems.error((*path, to_camel(field)), cause, fix)

    def _pod_security(self, entry: Entry) -> str | None:
        path, addon = entry.giving("pod_security_level")
        if addon.pod_security_level and (addon.namespace or "kube-system") == "kube-system":
            cause, fix = "No level is enforced in kube-system.", "Give the add-on a namespace, or remove this."
            self._problems.error((*path, "podSecurityLevel"), cause, fix, addon.pod_security_level)
        return addon.pod_security_level

    def _is_once(self, entry: Entry) -> bool:
        return entry.giving("mode")[1].mode == "EnsureExists" and entry.name not in _WIRED

    def _values(self, entry: Entry) -> str:
        path, addon = entry.giving("values")
        here: KeyPath = (*path, "values")
        if len(documents(addon.values or "", here, self._problems)) > 1:
            self._problems.error(here, "This holds several YAML documents.", "Join them into one.")
        return addon.values or ""

    def _images(self, name: str, default: Mapping[str, Any], pools: Sequence[str]) -> tuple[str, ...]:
        software, images = self._plan.software, list(default.get("images", ()))
        if any(pool.machine.windows for pool in self._plan.pools):
            images += default.get("windowsImages", ())
        if name == CLOUD_PROVIDER:
            repository, tag = software.cloud_provider_repository, software.cloud_provider_tag
            images += [f"{repository}/azure-{container}:{tag}" for container in default["containers"]]
            images += [windows_node_manager(software) for pool in self._plan.pools if pool.machine.windows]
        if name == AUTOSCALER:
            images.append(f"{default['repository']}:{default['tags'][minor_of(software.kubernetes)]}")
        for profile in self._model.properties.agent_pool_profiles if "driver" in default else ():
            if profile.name in pools:
                images.append(f"{default['driver']}-{str(profile.distro).replace('-', '')}")
        return self._prefixed(images)

    def _prefixed(self, images: list[str]) -> tuple[str, ...]:
        for old, new in image_prefixes(self._plan.software.microsoft_registry).items():
            images = [new + image.removeprefix(old) if image.startswith(old) else image for image in images]
        return tuple(dict.fromkeys(images))
