"""What the API server is told of sign-in, Pod Security, auditing and its issuer."""

from kubewright.plan.catalog import addon_entry
from kubewright.plan.identity.types import Issuer, SignIn
from kubewright.plan.software import as_numbers
from kubewright.plan.types import Plan

from ..assets import as_json
from ..machines.control_plane_patches import control_plane_patches
from ..machines.kubelet import TLS_CIPHERS
from .encryption import ENCRYPTION_CONFIG, KMS_SOCKETS

SETTINGS = "/etc/kubernetes/api-server"
# Each flag names a file in SETTINGS.
_AUTHENTICATION, _ADMISSION, _AUDIT = "authentication-config", "admission-control-config-file", "audit-policy-file"
_ISSUER_PATCH = "/etc/kubernetes/patches/kube-apiserver-issuer+json.json"
# At most 1.1 GB.
_AUDIT_ROTATION = {"audit-log-maxage": "30", "audit-log-maxbackup": "10", "audit-log-maxsize": "100"}


def api_server_files(plan: Plan) -> dict[str, str]:
    """The API server's configuration files. The pods are written anew whenever one of these changes."""
    files = {_path(flag): text for flag, text in _settings(plan).items()} | control_plane_patches(plan)
    if issuer := plan.identity.issuer:
        files[_ISSUER_PATCH] = as_json(_issuer_patch(issuer))
    return files


def api_server_flags(plan: Plan) -> dict[str, str]:
    """The model's own flags go over these."""
    identity = plan.identity
    flags = {
        "encryption-provider-config": ENCRYPTION_CONFIG,
        "kubelet-certificate-authority": "/etc/kubernetes/pki/ca.crt",
        "tls-cipher-suites": ",".join(TLS_CIPHERS),
    } | {flag: _path(flag) for flag in _settings(plan)}
    if plan.addons.audit_policy is not None:
        flags |= {"audit-log-path": identity.audit_log, **_AUDIT_ROTATION}
    if identity.issuer and identity.issuer.published:
        flags["service-account-jwks-uri"] = f"{identity.issuer.url}/openid/v1/jwks"
    return flags


def api_server_volumes(plan: Plan) -> list[dict[str, object]]:
    identity, folders = plan.identity, {"settings": SETTINGS}
    if identity.audit_log != "-":
        folders["audit-log"] = identity.audit_log.rpartition("/")[0]
    if identity.encryption.kms:
        folders["kms"] = KMS_SOCKETS
    return [
        {
            "name": name,
            "hostPath": path,
            "mountPath": path,
            "readOnly": path == SETTINGS,
            "pathType": "DirectoryOrCreate",
        }
        for name, path in folders.items()
    ]


def _path(flag: str) -> str:
    return f"{SETTINGS}/{flag.partition('-')[0]}.yaml"


def _settings(plan: Plan) -> dict[str, str]:
    identity, policy = plan.identity, plan.addons.audit_policy
    settings = {}
    if identity.sign_in:
        settings[_AUTHENTICATION] = as_json(_authentication(identity.sign_in, plan.software.kubernetes))
    if identity.pod_security:
        settings[_ADMISSION] = as_json(_admission(identity.pod_security, plan))
    if policy is not None and _AUDIT not in plan.control_plane.api_server_flags:
        settings[_AUDIT] = f"{policy}\n" if policy else as_json(_AUDIT_POLICY)
    return settings


def _issuer_patch(issuer: Issuer) -> list[object]:
    """The first issuer signs and every one is accepted, so a switch between the two voids no token.

    It is a patch because kubeadm sorts a repeated flag by its values.
    """
    place = "1" if issuer.published else "-"
    flag = f"--service-account-issuer={issuer.url}"
    return [{"op": "add", "path": f"/spec/containers/0/command/{place}", "value": flag}]


def _authentication(sign_in: SignIn, kubernetes: str) -> dict[str, object]:
    """The application decides which version of token it gets. With either, a user has the name that aks-engine gave."""
    rules = {
        "claimMappings": {
            "username": {"claim": "oid", "prefix": f"{sign_in.issuers[0]}#"},
            "groups": {"claim": "groups", "prefix": ""},
        },
        # An application can be set to put the names of groups in its tokens, and anyone may be able to name a group.
        "userValidationRules": [
            {
                "expression": "user.groups.all(g, !g.startsWith('system:') && !g.startsWith('kubeadm:'))",
                "message": "A group of Entra ID cannot have a name that Kubernetes reserves.",
            }
        ],
    }
    audiences = {
        "audiences": [sign_in.server_app_id, f"spn:{sign_in.server_app_id}"],
        "audienceMatchPolicy": "MatchAny",
    }
    return {
        "apiVersion": f"apiserver.config.k8s.io/{'v1' if as_numbers(kubernetes) >= (1, 34) else 'v1beta1'}",
        "kind": "AuthenticationConfiguration",
        "jwt": [{"issuer": {"url": url, **audiences}, **rules} for url in sign_in.issuers],
    }


def _admission(level: str, plan: Plan) -> dict[str, object]:
    releases = [release for release in plan.addons.releases if release.addon]
    built_in = {release.namespace for release in releases}
    built_in |= {addon_entry(release.addon).get("operatedNamespace", "kube-system") for release in releases}
    configuration = {
        "apiVersion": "pod-security.admission.config.k8s.io/v1",
        "kind": "PodSecurityConfiguration",
        # Enforcement refuses only pods, so without a warning a Deployment would fail in silence.
        "defaults": dict.fromkeys(("enforce", "warn", "audit"), level),
        "exemptions": {"namespaces": sorted({"kube-system", *built_in})},
    }
    return {
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AdmissionConfiguration",
        "plugins": [{"name": "PodSecurity", "configuration": configuration}],
    }


_READS = ["get", "list", "watch"]
_RBAC = [{"group": "rbac.authorization.k8s.io"}]
# The first rule that matches decides. Only changes of rights are logged with a body, since any other may hold a secret.
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "omitManagedFields": True,
    "rules": [
        {"level": "Metadata", "resources": [{"group": "", "resources": ["secrets"]}]},
        {"level": "None", "nonResourceURLs": ["/healthz*", "/livez*", "/readyz*", "/version", "/api*", "/openapi*"]},
        {
            "level": "None",
            "verbs": ["get", "update"],
            "resources": [{"group": "coordination.k8s.io", "resources": ["leases"]}],
        },
        {"level": "None", "verbs": _READS, "userGroups": ["system:nodes", "system:serviceaccounts:kube-system"]},
        {
            "level": "None",
            "verbs": _READS,
            "users": ["system:apiserver", "system:kube-controller-manager", "system:kube-scheduler"],
        },
        {"level": "Request", "verbs": ["create", "update", "patch"], "resources": _RBAC},
        {"level": "Metadata"},
    ],
}
