"""Assembles the plan."""

from dataclasses import asdict
from ipaddress import collapse_addresses

from kubewright.model.checks import is_address
from kubewright.model.flags import FlagJudge
from kubewright.model.problems import KUBERNETES, Problems
from kubewright.model.schema import ApiModel

from .addresses import plan_addresses
from .cloud import plan_cloud
from .existing_vnet import VnetReader
from .machines import MachinePlanner
from .names import plan_names
from .software import minor_of, plan_software
from .types import Access, ControlPlane, Egress, OwnVnet, Plan, Subscription

# Fields of kubernetesConfig that azure.json has under the same name.
_CLOUD_PROVIDER_KEYS = ("cloudProviderBackoff", "cloudProviderRateLimit", "excludeMaster", "maximumLoad", "tags")


def build_plan(
    model: ApiModel, location: str, subscription: Subscription, read_vnet: VnetReader, problems: Problems
) -> Plan:
    """Adds what is wrong to `problems`. The plan may be built only if there is no error among them."""
    location = location.lower().replace(" ", "")
    config = model.kubernetes
    cloud = plan_cloud(model.properties.custom_cloud_profile)
    names = plan_names(model.properties.master_profile.dns_prefix, config.user_assigned_id, location, subscription)
    addresses, vnet = plan_addresses(model, location, read_vnet, problems)
    software = plan_software(model, problems)
    access = _plan_access(model, f"{names.cluster}.{location}.{cloud.vm_dns_suffix}")
    if not isinstance(vnet, OwnVnet):
        for name in config.model_fields_set & {"load_balancer_outbound_ips", "outbound_rule_idle_timeout_in_minutes"}:
            path = (*KUBERNETES, str(type(config).model_fields[name].alias))
            problems.warn(path, "This has no effect: an existing VNet has its own way out.", "Remove it.")
    machines = MachinePlanner(model, software, problems)
    kept_for_life = {
        "cluster": names.cluster,
        "admin": [access.admin, *access.ssh_keys],
        "addresses": [
            vnet.agent_subnet if isinstance(vnet, OwnVnet) else None,
            addresses.pods,
            addresses.dns,
            addresses.internal_api,
        ],
        "cloud": {key: asdict(cloud)[key] for key in ("metadata_address", "host_address", "root_certificates")},
        "images": {"pause": software.pause_image, "mirrors": software.registry_mirrors},
    }
    return Plan(
        subscription=subscription,
        location=location,
        cloud=cloud,
        names=names,
        addresses=addresses,
        vnet=vnet,
        egress=Egress(config.load_balancer_outbound_ips, config.outbound_rule_idle_timeout_in_minutes),
        access=access,
        software=software,
        control_plane=_plan_control_plane(model, software.kubernetes, problems),
        masters=machines.masters(names, addresses),
        pools=machines.pools(kept_for_life),
        tags=model.tags,
        bootstrap_seconds=config.bootstrap_timeout_seconds,
        drain_seconds=config.drain_timeout_seconds,
        has_secrets=problems.hide_values,
    )


def _plan_access(model: ApiModel, api_name: str) -> Access:
    linux, extra = model.properties.linux_profile, sorted(set(model.properties.master_profile.subject_alt_names))
    return Access(
        admin=linux.admin_username,
        ssh_keys=tuple(dict.fromkeys(key.key_data for key in linux.ssh.public_keys)),
        api_name=None if model.kubernetes.private_cluster.enabled else api_name,
        # Azure refuses a rule whose ranges overlap.
        api_sources=tuple(map(str, collapse_addresses(model.kubernetes.api_server_authorized_ranges))),
        extra_dns_names=tuple(name for name in extra if not is_address(name)),
        extra_addresses=tuple(filter(is_address, extra)),
    )


def _plan_control_plane(model: ApiModel, version: str, problems: Problems) -> ControlPlane:
    config = model.kubernetes
    given = config.model_dump(by_alias=True, exclude_none=True)

    def flags(key: str) -> dict[str, str]:
        return FlagJudge((*KUBERNETES, key), minor_of(version), problems).accepted(given[key])

    api_server = flags("apiServerConfig")
    # The flag replaces kubeadm's own, which is what turns NodeRestriction on.
    if plugins := api_server.get("enable-admission-plugins"):
        api_server["enable-admission-plugins"] = ",".join(dict.fromkeys(["NodeRestriction", *plugins.split(",")]))
    settings = {key: value for key, value in given.items() if key.startswith(_CLOUD_PROVIDER_KEYS)}
    return ControlPlane(
        api_server_flags=api_server,
        controller_manager_flags=flags("controllerManagerConfig"),
        scheduler_flags=flags("schedulerConfig"),
        etcd_quota_bytes=config.etcd_storage_limit_gb * 2**30,
        proxy_mode=config.kube_proxy_mode,
        cloud_provider_settings=settings | {"disableOutboundSNAT": config.cloud_provider_disable_outbound_snat},
    )
