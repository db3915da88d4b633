"""The API server's sign-in, issuer, Pod Security level and audit log, and the model's flags that would undo them."""

import re

from kubewright.model.addon_entries import is_addon_on
from kubewright.model.problems import KUBERNETES, PROPERTIES, KeyPath, Problems
from kubewright.model.schema import ApiModel

from ..catalog import catalog
from ..types import Cloud, Names, Subscription
from .types import Issuer, SignIn

_AUDIT_LOG = "/var/log/kubeaudit/audit.log"


def plan_sign_in(model: ApiModel, cloud: Cloud, subscription: Subscription, problems: Problems) -> SignIn | None:
    profile = model.properties.aad_profile
    if not profile:
        return None
    for path, _ in _flags(model, "oidc-.*|authentication-config"):
        problems.error(path, "The API server takes this or aadProfile's settings, not both.", "Keep one of the two.")
    login, tenant = cloud.login.rstrip("/"), profile.tenant_id or subscription.tenant_id.lower()
    if not login.startswith("https://"):
        path = (*PROPERTIES, "customCloudProfile", "environment", "activeDirectoryEndpoint")
        problems.error(path, "The API server trusts an issuer only over https.", "Correct it.", login)
    first, second = (
        issuers.get(cloud.provider_environment or "", login) if _is_stock(cloud) else login
        for issuers in (catalog()["entra"]["firstIssuers"], catalog()["entra"]["secondIssuers"])
    )
    issuers = (f"{first}/{tenant}/", f"{second}/{tenant}/v2.0")
    return SignIn(tenant, profile.server_app_id, profile.client_app_id, profile.admin_group_id, issuers)


def plan_issuer(model: ApiModel, names: Names, cloud: Cloud, problems: Problems) -> Issuer | None:
    """The issuer of service-account tokens to publish.

    None where the model names an issuer of its own, whose documents its owner publishes.
    """
    wanted = model.kubernetes.publish_service_account_issuer
    has_addon = is_addon_on(model, "workload-identity")
    if own := _flags(model, "service-account-(issuer|jwks-uri)"):
        if wanted:
            problems.error(own[0][0], "publishServiceAccountIssuer sets this.", "Keep one of the two.")
        return None
    if has_addon and wanted is False:
        path, fix = (
            (*KUBERNETES, "publishServiceAccountIssuer"),
            "Remove it, or give --service-account-issuer your own.",
        )
        problems.error(path, "Workload identity needs an issuer that Entra ID can read.", fix, wanted)
    # The state account allows no anonymous reads, and must not start to.
    account, container = f"oidc{names.storage_account[-20:]}", "issuer"
    return Issuer(account, container, f"https://{account}.blob.{cloud.storage_suffix}/{container}", wanted or has_addon)


def pod_security_level(model: ApiModel, problems: Problems) -> str | None:
    """The Pod Security level to enforce, or None."""
    config = model.kubernetes
    level = config.pod_security_level or "baseline"
    if level == "privileged":
        return None
    obstacles = [
        (path, "The API server takes one such file, and the Pod Security level needs it.", None)
        for path, _ in _flags(model, "admission-control-config-file")
    ] + [
        (path, "Without PodSecurity no level is enforced.", plugins)
        for path, plugins in _flags(model, "disable-admission-plugins")
        if "PodSecurity" in map(str.strip, plugins.split(","))
    ]
    is_asked = config.pod_security_level or config.enable_pod_security_policy
    for path, cause, value in obstacles:
        fix = "Remove the flag, or set podSecurityLevel to privileged and configure Pod Security yourself."
        if is_asked:
            problems.error(path, cause, fix, value)
        else:
            problems.warn(path, f"{cause} So baseline is not enforced.", fix, value)
    return None if obstacles else level


def audit_log_path(model: ApiModel, problems: Problems) -> str:
    log_path = _AUDIT_LOG
    for path, log_path in _flags(model, "audit-log-path"):
        if not re.fullmatch(r"-|/var/log/(\w[\w.-]*/)*\w[\w.-]*", log_path, re.ASCII):
            fix = f"Use one like {_AUDIT_LOG}, or - for the API server's own log."
            problems.error(path, "The API server can keep a log only under /var/log.", fix, log_path)
    return log_path


def _is_stock(cloud: Cloud) -> bool:
    return any(known["login"] == cloud.login for known in catalog()["clouds"].values())


def _flags(model: ApiModel, pattern: str) -> list[tuple[KeyPath, str]]:
    return [
        ((*KUBERNETES, "apiServerConfig", flag), value)
        for flag, value in model.kubernetes.api_server_config.items()
        if value and re.fullmatch(pattern, flag.strip().lstrip("-"))
    ]
