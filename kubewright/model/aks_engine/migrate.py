"""Rewrites an old model in today's form. What has no safe successor is left for `check` to refuse."""

from typing import Any

from ..checks.addons import migrate_addons
from ..checks.hooks import migrate_extensions
from ..checks.identity import migrate_identity
from ..checks.windows import migrate_windows
from ..flags import COMPONENTS, FlagJudge
from ..problems import KUBERNETES, MASTERS, ORCHESTRATOR, POOLS, KeyPath, Problems
from .field_support import FieldSupport, Verdict
from .filter_fields import filter_by_support
from .generated import drop_generated, is_generated


def migrate(
    data: dict[str, Any], version: str | None, changes: Problems, *, keep_certificates: bool = False
) -> dict[str, Any]:
    """Brings an old model to today's form.

    `data` is normalised. Each change is added to `changes` as a warning. Without a version, flags are left too.
    """

    def keeps(path: KeyPath, value: Any, support: FieldSupport, verdict: Verdict) -> bool:
        if verdict not in ("translated", "ignored") or support.kept:
            return True
        outcome = f"Set to {successor}" if (successor := support.successor_of(value)) else "Removed"
        changes.warn(path, f"{outcome}. {support.reason}", "", support.quotable(value))
        return False

    was_generated = is_generated(data)
    model: dict[str, Any] = filter_by_support(data, keeps)
    if not isinstance(model.get("properties"), dict):
        return model
    for migrate_part in (migrate_extensions, migrate_windows, migrate_addons, migrate_identity):
        migrate_part(model, changes)
    if version:
        _pin_version(_section(model, ORCHESTRATOR), version, changes)
        pools = [(*POOLS, index) for index in range(len(model["properties"].get("agentPoolProfiles", ())))]
        for path in (KUBERNETES, *((*role, "kubernetesConfig") for role in (MASTERS, *pools))):
            _migrate_flags(_find(model, path), path, version.rpartition(".")[0], changes)
    for index, pool in enumerate(model["properties"].get("agentPoolProfiles", ())):
        _move_taints(pool, (*POOLS, index), changes)
    if was_generated:
        drop_generated(model, changes, keep_certificates=keep_certificates)
    return model


def _move_taints(pool: dict[str, Any], path: KeyPath, changes: Problems) -> None:
    flags = (pool.get("kubernetesConfig") or {}).get("kubeletConfig") or {}
    if taints := flags.pop("--register-with-taints", None):
        pool["customNodeTaints"] = [*(pool.get("customNodeTaints") or ()), *map(str.strip, taints.split(","))]
        changes.warn(
            (*path, "kubernetesConfig", "kubeletConfig", "--register-with-taints"), "Moved to customNodeTaints.", ""
        )


def _pin_version(profile: dict[str, Any], version: str, changes: Problems) -> None:
    if release := profile.pop("orchestratorRelease", None):
        changes.warn((*ORCHESTRATOR, "orchestratorRelease"), "Removed, for orchestratorVersion.", "", release)
    if (old := profile.get("orchestratorVersion")) != version:
        profile["orchestratorVersion"] = version
        changes.warn((*ORCHESTRATOR, "orchestratorVersion"), f"Set to {version}.", "", old)


def _migrate_flags(config: dict[str, Any], path: KeyPath, minor: str, changes: Problems) -> None:
    for key in filter(config.__contains__, COMPONENTS):
        flags = config[key]
        for flag, value in list(flags.items()):
            found = Problems()
            ruling = FlagJudge((*path, key), minor, found).rule_on(flag, value)
            wanted = {f"--{ruling[0]}": ruling[1]} if ruling else {}
            clashes = any(name != flag and name in flags for name in wanted)
            if list(found) and wanted != {flag: value} and not clashes and not found.failed((*path, key, flag)):
                del flags[flag]
                flags.update(wanted)
                for problem in found:
                    changes.warn(problem.path, problem.cause, "", problem.value and problem.value.strip('"'))


def _section(model: dict[str, Any], path: KeyPath) -> dict[str, Any]:
    for step in path:
        model = model.setdefault(str(step), {})
    return model


def _find(model: Any, path: KeyPath) -> dict[str, Any]:
    for step in path:
        model = model[step] if isinstance(step, int) else model.get(step, {})
    return dict(model)
