"""The values for the charts of the cluster's smaller services."""

from kubewright.plan.addons.types import Release
from kubewright.plan.types import Plan

from .scheduling import MASTER_ROLE, Values, on_masters, tolerating


def scrapes_from_the_host(plan: Plan) -> bool:
    """Whether metrics-server needs the host's network. It scrapes a node's first address, which is always IPv4."""
    return 4 not in plan.pod_network.families


def metrics_values(plan: Plan, _: Release) -> Values:
    # Its default port is the kubelet's.
    on_the_host = {"hostNetwork": {"enabled": True}, "containerPort": 4443} if scrapes_from_the_host(plan) else {}
    return on_masters() | on_the_host


def dns_autoscaler_values(_: Plan, release: Release) -> Values:
    given = release.settings
    linear = {
        "coresPerReplica": int(given.get("cores-per-replica", 512)),
        "nodesPerReplica": int(given.get("nodes-per-replica", 32)),
        "min": int(given.get("min-replicas", 1)),
        **({"max": int(given["max-replicas"])} if "max-replicas" in given else {}),
        "preventSinglePointFailure": True,
    }
    return {
        "fullnameOverride": release.name,
        "options": {"target": "deployment/coredns"},
        "config": {"linear": linear},
        **on_masters(),
    }


def problem_detector_values(_: Plan, release: Release) -> Values:
    def paths(key: str, default: str = "") -> list[str]:
        # No Docker runs, though aks-engine's list and the chart's have its monitor.
        return [path for path in release.settings.get(key, default).split(",") if path and "docker" not in path]

    statistics = ",".join(paths("systemStatsMonitor"))
    return {
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "settings": {
            "log_monitors": paths("systemLogMonitor", "/config/kernel-monitor.json,/config/readonly-monitor.json"),
            "custom_plugin_monitors": paths("customPluginMonitor"),
            "extraArgs": [f"--config.system-stats-monitor={statistics}"] if statistics else [],
        },
    }


def workload_identity_values(plan: Plan, _: Release) -> Values:
    return {"azureTenantID": plan.subscription.tenant_id, "azureEnvironment": plan.cloud.name, **on_masters()}


def gatekeeper_values(_: Plan, release: Release) -> Values:
    anywhere = {"tolerations": tolerating(MASTER_ROLE)}
    return {
        **{key: int(value) for key, value in release.settings.items()},
        # With one replica, its disruption budget would block every drain.
        "replicas": 2,
        "controllerManager": anywhere,
        "audit": anywhere,
        # These Jobs apply the CRDs and label the namespace, which kubewright does for every chart.
        "upgradeCRDs": {"enabled": False},
        "postInstall": {"labelNamespace": {"enabled": False}, "probeWebhook": {"enabled": False}},
    }
