"""A master's files for the model's `components` and the audit-policy add-on."""

from kubewright.plan.names import digest
from kubewright.plan.types import Plan

from .assets import as_json
from .patches import container_changes
from .placement import Values

_FOLDER = "/etc/kubernetes/patches"
_AUDIT_POLICY = "/etc/kubernetes/audit-policy.yaml"
_AUDIT_LOG = "/var/log/kubeaudit/audit.log"
_USUAL_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "None", "nonResourceURLs": ["/healthz*", "/livez*", "/readyz*", "/version"]},
        {"level": "None", "resources": [{"group": "coordination.k8s.io"}, {"group": "", "resources": ["events"]}]},
        {"level": "None", "userGroups": ["system:nodes"], "verbs": ["get", "list", "watch"]},
        {"level": "Metadata"},
    ],
}


def control_plane_patches(plan: Plan) -> dict[str, str]:
    """By path. kubeadm applies the patches in that folder to the pods that it writes."""
    files = {}
    for name in ("kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        if changes := container_changes(plan, name):
            files[f"{_FOLDER}/{name}-model+strategic.json"] = as_json(
                {"spec": {"containers": [{"name": name, **changes}]}}
            )
    if plan.addons.audit_policy is not None:
        files[_AUDIT_POLICY] = f"{plan.addons.audit_policy or as_json(_USUAL_POLICY)}\n"
        files[f"{_FOLDER}/kube-apiserver-audit+json.json"] = as_json(_audit_patch(plan, files[_AUDIT_POLICY]))
    return files


def _audit_patch(plan: Plan, policy: str) -> list[Values]:
    given = plan.control_plane.api_server_flags
    usual = {
        "audit-policy-file": _AUDIT_POLICY,
        "audit-log-path": _AUDIT_LOG,
        "audit-log-maxage": "30",
        "audit-log-maxbackup": "10",
        "audit-log-maxsize": "100",
    }
    mounts = {"audit-policy": (_AUDIT_POLICY, "File")}
    if folder := given.get("audit-log-path", _AUDIT_LOG).rpartition("/")[0]:
        mounts["audit-log"] = (folder, "DirectoryOrCreate")
    added: list[tuple[str, object]] = [
        ("containers/0/command", f"--{flag}={value}") for flag, value in usual.items() if flag not in given
    ]
    for name, (path, kind) in mounts.items():
        added.append(("volumes", {"name": name, "hostPath": {"path": path, "type": kind}}))
        added.append(("containers/0/volumeMounts", {"name": name, "mountPath": path, "readOnly": kind == "File"}))
    # The API server reads its policy only as it starts.
    restart = {
        "op": "add",
        "path": "/metadata/annotations/kubewright.io~1audit-policy",
        "value": f"sha256-{digest(policy)[:16]}",
    }
    return [restart, *({"op": "add", "path": f"/spec/{place}/-", "value": value} for place, value in added)]
