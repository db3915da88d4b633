"""Which Kubernetes a model gets, and where each file and image comes from."""

from collections.abc import Mapping
from typing import Any

from pydantic.alias_generators import to_snake

from kubewright.model import schema
from kubewright.model.checks.whole_model import machine_profiles
from kubewright.model.problems import KUBERNETES, ORCHESTRATOR, KeyPath, Problems

from .catalog import catalog
from .machines.sizes import size_traits
from .types import Cloud, Download, Software


def minor_of(version: str) -> str:
    return ".".join(version.removeprefix("v").split(".")[:2])


def newest_version(minor: str | None = None) -> str:
    minor = minor or list(catalog()["kubernetes"])[-1]
    return f"{minor}.{catalog()['kubernetes'][minor]['newestPatch']}"


def plan_software(model: schema.ApiModel, cloud: Cloud, problems: Problems) -> Software:
    config, images = model.kubernetes, catalog()["images"]
    version = resolve_version(model.properties.orchestrator_profile, problems)
    repository = (config.kubernetes_image_base or images["kubernetesRepository"]).rstrip("/")
    microsoft = (config.mcr_kubernetes_image_base or cloud.microsoft_registry).rstrip("/")
    cloud_provider = config.cloud_provider_version or catalog()["kubernetes"][minor_of(version)]["cloudProvider"]
    return Software(
        kubernetes=version,
        image_repository=repository,
        pause_image=f"{repository}/pause:{images['pauseTag']}",
        microsoft_registry=microsoft,
        cloud_provider_repository=f"{microsoft}/{images['cloudProviderPath']}",
        cloud_provider_tag=f"v{cloud_provider}",
        registry_mirrors=dict(sorted(model.properties.mirror_profile.registries.items())),
    )


def windows_node_manager(software: Software) -> str:
    """The node manager's image for Windows, which has tags of its own."""
    tag = catalog()["kubernetes"][minor_of(software.kubernetes)]["windowsNodeManager"]
    return f"{software.cloud_provider_repository}/azure-cloud-node-manager:{tag}"


def resolve_version(profile: schema.OrchestratorProfile, problems: Problems) -> str:
    """The exact Kubernetes version that the model asks for.

    A refused version gives the default, only so that the other checks can go on.
    """
    version, release = profile.orchestrator_version, profile.orchestrator_release
    version_path, release_path = (*ORCHESTRATOR, "orchestratorVersion"), (*ORCHESTRATOR, "orchestratorRelease")
    minors = catalog()["kubernetes"]
    refused = [(path, given) for path, given in ((version_path, version), (release_path, release)) if given]
    refused = [(path, given) for path, given in refused if minor_of(given) not in minors]
    for path, given in refused:
        fix = f"Use one of {', '.join(minors)}. `kubewright migrate` updates an old model."
        problems.error(path, "kubewright does not build this release of Kubernetes.", fix, given)
    if refused or problems.failed(version_path, release_path):
        return newest_version()
    if not version:
        version = newest_version(release and minor_of(release))
        cause = f"Unset, this is {version} now, and a newer kubewright would upgrade the cluster."
        problems.warn(version_path, cause, f"Set it to {version}.")
    elif release and minor_of(release) != minor_of(version):
        problems.error(release_path, f"orchestratorVersion is {version}.", "Remove one of the two.", release)
    newest = newest_version(minor_of(version))
    if as_numbers(version) > as_numbers(newest) and not profile.kubernetes_config.allow_unlisted_version:
        fix = "If it has been released since, set kubernetesConfig.allowUnlistedVersion to true."
        problems.error(version_path, f"The newest patch that kubewright knows is {newest}.", fix, version)
    return ".".join(map(str, as_numbers(version)))


def as_numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


def plan_downloads(
    model: schema.ApiModel, version: str, architecture: str, problems: Problems, *, master: bool
) -> tuple[Download, ...]:
    downloads, mirror = [], model.properties.mirror_profile.download_base_url
    for name, entry in catalog()["downloads"].items():
        given, path = getattr(model.kubernetes.downloads, to_snake(name)), (*KUBERNETES, "downloads", name)
        if (
            (given.url or given.sha256)
            and "{arch}" in entry["url"]
            and not entry.get("mastersOnly")
            and _is_mixed(model)
        ):
            problems.error(path, "One file cannot serve both Arm and x64 machines.", "Pin only its version.")
        if master or not entry.get("mastersOnly"):
            downloads.append(plan_download(entry, given, path, version, architecture, mirror, problems))
    return tuple(downloads)


def plan_download(
    entry: Mapping[str, Any],
    given: schema.Download,
    path: KeyPath,
    kubernetes: str,
    architecture: str,
    mirror: str | None,
    problems: Problems,
) -> Download:
    default_version = entry.get("version", kubernetes)
    version = given.version or default_version
    if given.version and given.url:
        problems.error((*path, "version"), "url already says what to fetch.", "Remove one of the two.", version)
    elif version != default_version and "version" not in entry:
        problems.error((*path, "version"), "This follows orchestratorVersion.", "Remove it.", version)
    url = entry["url"].format(version=version, arch=architecture)
    checksums = "" if given.url else entry.get("checksums", "").format(version=version, url=url)
    sha256 = given.sha256 or (entry.get("sha256", "") if not given.url and version == default_version else "")
    if not sha256 and not checksums:
        problems.error((*path, "sha256"), "Nothing else can verify this file.", "Give its SHA-256 digest.")
    return Download(
        name=str(path[-1]),
        url=given.url or mirrored(url, mirror),
        sha256=sha256.lower(),
        checksums="" if sha256 else mirrored(checksums, mirror),
        destination=entry["destination"],
        unpack=entry.get("unpack"),
    )


def _is_mixed(model: schema.ApiModel) -> bool:
    return len({size_traits(profile.vm_size).arm for _, profile in machine_profiles(model)}) > 1


def mirrored(url: str, mirror: str | None) -> str:
    return f"{mirror.rstrip('/')}/{url.removeprefix('https://')}" if mirror else url
