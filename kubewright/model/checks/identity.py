"""Checks and migration of the settings for identity and encryption."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from ..problems import KUBERNETES, LINUX, PROPERTIES, KeyPath, Problems
from ..schema import ApiModel
from ..schema.identity import GUID, ServicePrincipalProfile, VaultCertificates

PRINCIPAL: KeyPath = (*PROPERTIES, "servicePrincipalProfile")
_MANAGED: KeyPath = (*KUBERNETES, "useManagedIdentity")
_POLICY: KeyPath = (*KUBERNETES, "enablePodSecurityPolicy")
_SYSTEM_ASSIGNED = (
    "Without userAssignedID, aks-engine gave each VM a system-assigned identity. That exists only after its VM and "
    "dies with it, so the masters share a user-assigned one, and agents have none."
)
_POLICY_IS_GONE = "PodSecurityPolicy was removed in 1.25, and Pod Security Admission does its job."


def check_identity(model: ApiModel, problems: Problems) -> None:
    config, principal = model.kubernetes, model.properties.service_principal_profile
    if config.use_managed_identity is False:
        _check_principal(principal, problems)
    elif principal.model_fields_set:
        cause = "This has no effect. Masters use a managed identity, as in aks-engine."
        problems.warn(PRINCIPAL, cause, "Remove it, or set kubernetesConfig.useManagedIdentity to false.")
    if config.use_managed_identity and not config.user_assigned_id:
        problems.warn(_MANAGED, _SYSTEM_ASSIGNED, "Remove it.", True)
    if config.enable_pod_security_policy:
        level = config.pod_security_level or "baseline"
        problems.warn(_POLICY, f"{_POLICY_IS_GONE} It enforces {level}.", "Remove it, and set podSecurityLevel.", True)
    _check_registry(model, problems)
    _check_vault_certificates(model.properties.linux_profile.secrets, problems)


def _check_principal(profile: ServicePrincipalProfile, problems: Problems) -> None:
    fix = "Add it, or remove kubernetesConfig.useManagedIdentity."
    if not profile.client_id:
        problems.error((*PRINCIPAL, "clientId"), "This is required when useManagedIdentity is false.", fix)
    for name, value in (("clientId", profile.client_id), ("objectId", profile.object_id)):
        # It is not quoted, since it may be the secret in the wrong field.
        if value and not re.fullmatch(GUID, value):
            problems.error((*PRINCIPAL, name), "This is not a GUID.", "`az ad sp show --id APP` prints appId and id.")
    if profile.client_id and not profile.object_id:
        cause = "Without it the service principal can be given no role, so it must already hold Contributor."
        fix = "Set it to what `az ad sp show --id APP --query id` prints, or grant that role on the subscription."
        problems.warn((*PRINCIPAL, "objectId"), cause, fix)
    path = (*PRINCIPAL, "secret")
    if profile.secret and profile.keyvault_secret_ref:
        problems.error(path, "keyvaultSecretRef is given too.", "Keep one of the two.")
    elif not profile.secret and not profile.keyvault_secret_ref:
        cause = "This or keyvaultSecretRef is required when useManagedIdentity is false."
        problems.error(path, cause, "Set it with `pulumi config set --secret --path`, or remove useManagedIdentity.")
    elif profile.secret and profile.secret != profile.secret.strip():
        problems.warn(path, "This starts or ends with white space, which is kept.", "Check that it belongs there.")


def _check_registry(model: ApiModel, problems: Problems) -> None:
    config, path = model.kubernetes, (*KUBERNETES, "privateAzureRegistryServer")
    server, resource_id = (config.private_azure_registry_server or "").lower(), config.private_azure_registry_id
    if not server:
        if resource_id:
            problems.error(path, "privateAzureRegistryID needs this.", "Add the registry's login server.")
        return
    if not re.fullmatch(r"[a-z0-9-]+\.azurecr\..+", server):
        fix = "Write it like example.azurecr.io. For another registry, give pods an imagePullSecret."
        problems.error(path, "This is not the login server of an Azure container registry.", fix, server)
    elif not resource_id:
        fix = "Set privateAzureRegistryID, or give AcrPull to the output registryPullPrincipalId yourself."
        problems.warn(path, "A server's name does not say where to grant the right to pull.", fix, server)
    # A registry's name has no hyphen, and its server's may have a suffix after one.
    elif re.split(r"[.-]", server)[0] != resource_id.rpartition("/")[2].lower():
        problems.error(path, "privateAzureRegistryID names another registry.", "Correct one of the two.", server)
    if (config.kubernetes_image_base or "").partition("/")[0] == server:
        cause = "These images are pulled before the kubelet runs, and only the kubelet signs in to that registry."
        problems.error((*KUBERNETES, "kubernetesImageBase"), cause, "Use a registry that allows anonymous pulls.")


def _check_vault_certificates(groups: Sequence[VaultCertificates], problems: Problems) -> None:
    for index, group in enumerate(groups):
        path, vault = (*LINUX, "secrets", index), group.source_vault.id.rpartition("/")[2].lower()
        for number, certificate in enumerate(group.vault_certificates):
            if vault and not (urlsplit(certificate.certificate_url).hostname or "").startswith(f"{vault}."):
                here = (*path, "vaultCertificates", number, "certificateUrl")
                problems.error(here, "This is not in the vault that sourceVault names.", "List it under its own vault.")


def migrate_identity(model: dict[str, Any], changes: Problems) -> None:
    config = model["properties"].get("orchestratorProfile", {}).get("kubernetesConfig", {})
    managed = config.get("useManagedIdentity")
    if managed is True and "userAssignedID" not in config:
        del config["useManagedIdentity"]
        changes.warn(_MANAGED, f"Removed. {_SYSTEM_ASSIGNED}", "", True)
    elif managed is False and not model["properties"].get("servicePrincipalProfile"):
        del config["useManagedIdentity"]
        cause = "Removed. The model has no service principal, which `aks-engine deploy` supplied."
        changes.warn(_MANAGED, f"{cause} Masters use a managed identity.", "", False)
    if config.get("enablePodSecurityPolicy") is True:
        del config["enablePodSecurityPolicy"]
        level = config.setdefault("podSecurityLevel", "baseline")
        changes.warn(_POLICY, f"Removed, for podSecurityLevel {level}. {_POLICY_IS_GONE}", "", True)
