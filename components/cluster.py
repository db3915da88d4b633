"""A whole cluster, and the order in which its parts are built and changed.

rescue > preflight > vm0 > converge0 > vm1 > converge1 > ... > admit > pools > retire > record > Pulumi's deletes
"""

import os
from collections.abc import Mapping
from pathlib import Path

import pulumi
from pulumi_azure_native import authorization

from kubewright.model.load import ModelSource
from kubewright.model.problems import Problems
from kubewright.plan.types import Plan, Subscription
from kubewright.plan.update.record import check_change, check_master_sizes
from kubewright.render.actions.admit import admit_bundle
from kubewright.render.actions.retire import retire_bundle
from kubewright.render.addons.releases import addon_secrets
from kubewright.render.identity.kubeconfigs import admin_kubeconfig, kubelogin_kubeconfig, token_manifest
from kubewright.review import review

from .agent_pool import AgentPool
from .aliases import without_dated_aliases
from .existing_network import read_vnet
from .identity import Identity
from .jumpbox import Jumpbox
from .live import LiveCluster
from .load_balancer import LoadBalancers
from .masters import Masters
from .name_guard import NameGuard
from .network import Network
from .nics import Nics
from .overview import Overview
from .pki import Pki
from .state import State
from .step import Step, any_running_target
from .vault_reader import vault_reader


class Cluster(pulumi.ComponentResource):
    """A Kubernetes cluster from an API model.

    `api_model` is merged over `api_model_file`. `location` serves a model that has none, and defaults to
    `azure-native:location`. Set `has_secrets` if any value of `api_model` is a secret.

    Raises kubewright.model.problems.ModelError, before any Azure resource is declared, if the model cannot be built.
    """

    kubeconfig: pulumi.Output[str]
    outputs: dict[str, object]

    def __init__(
        self,
        name: str,
        *,
        api_model: Mapping[str, object] | None = None,
        api_model_file: Path | str | None = None,
        location: str | None = None,
        has_secrets: bool = False,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        own = pulumi.ResourceOptions(transformations=[without_dated_aliases])
        super().__init__("kubewright:index:Cluster", name, None, pulumi.ResourceOptions.merge(opts, own))
        source = ModelSource(Path(api_model_file) if api_model_file else None, api_model, has_secrets)
        plan = self._plan(source, location or pulumi.Config("azure-native").get("location"))
        if not (opts and (opts.provider or opts.providers or opts.parent)):
            _check_environment(plan)
        live = LiveCluster(plan, self)
        if live.record:
            problems = Problems(hide_values=has_secrets)
            check_change(
                live.record, plan, [slot.name for slot in plan.masters.slots if live.is_stopped(slot)], problems
            )
            check_master_sizes(live.record, plan, live.running_sizes(), problems)
            problems.raise_errors()
            for warning in problems:
                pulumi.log.warn(str(warning), self)
        generation = plan.operations.cluster_generation
        self._build(f"{name}-{generation}" if generation else name, plan, live)
        self.register_outputs(self.outputs)

    def _plan(self, source: ModelSource, location: str | None) -> Plan:
        options = pulumi.InvokeOptions(parent=self)

        def subscription() -> Subscription:
            client = authorization.get_client_config(options)
            return Subscription(client.subscription_id, client.tenant_id)

        result = review(
            source, location, subscription, lambda vnet_id: read_vnet(vnet_id, options), vault_reader(options)
        )
        for warning in result.warnings:
            pulumi.log.warn(str(warning), self)
        return result.plan

    def _build(self, name: str, plan: Plan, live: LiveCluster) -> None:
        name_guard = NameGuard(f"{name}-anchor", plan, self)
        state = State(f"{name}-state", plan, self, name_guard=name_guard)
        network = Network(f"{name}-network", plan, self, name_guard=name_guard)
        # Deleted before the subnets, so that Azure first sweeps up the load balancers that Kubernetes put in them.
        node_group = name_guard.group(
            f"{name}-nodes",
            plan.names.node_group,
            pulumi.ResourceOptions(parent=self, depends_on=network.ready),
        )
        pki = Pki(f"{name}-pki", plan, self)
        balancers = LoadBalancers(f"{name}-api", plan, self, live=live, cluster_network=network)
        nics = Nics(plan, network, balancers)
        identity = Identity(
            f"{name}-identity",
            plan,
            self,
            state=state,
            cluster_network=network,
            balancers=balancers,
            node_group=node_group,
        )
        masters = Masters(
            f"{name}-master",
            plan,
            self,
            live=live,
            node_group=node_group.name,
            state=state,
            nics=nics,
            balancers=balancers,
            identity=identity,
            pki=pki,
        )
        pools = [AgentPool(f"{name}-{pool.set_name}", plan, self, pool=pool) for pool in plan.pools]

        tokens = pulumi.Output.all(*(pool.token_secret for pool in pools))
        addons: pulumi.Output[Mapping[str, object]] = pki.salt.apply(
            lambda salt: {"addons": addon_secrets(plan), "salt": salt}
        )
        admit_target = any_running_target(live, plan, "admit")
        admit = Step(
            f"{name}-admit",
            plan,
            self,
            target=admit_target,
            bundle=masters.with_addresses.apply(admit_bundle),
            after=masters.ready,
            triggers=[step.fingerprint for _, step in sorted(masters.steps.items())],
            secrets=pulumi.Output.all(tokens, addons).apply(
                lambda given: {"tokens": token_manifest(plan, given[0]), **given[1]}
            ),
        )
        joined: dict[pulumi.Resource, pulumi.Output[str]] = {}
        for pool in pools:
            joined |= pool.create_machines(
                live, masters.with_addresses, node_group.name, nics, pki.ca_certificate, admit.command
            )
        # An update must not succeed while a master is stopped, even if nothing else has changed.
        retire_target = any_running_target(live, plan, "retire", again=any(map(live.is_stopped, plan.masters.slots)))
        retire = Step(
            f"{name}-retire",
            plan,
            self,
            target=retire_target,
            bundle=masters.with_addresses.apply(retire_bundle),
            after=[admit.command, *joined],
            triggers=[admit.fingerprint, *joined.values()],
            secrets=addons,
        )
        state.write_record(
            {"admit": admit_target.move, "retire": retire_target.move, **masters.moves}, after=retire.command
        )
        Overview(plan, self, after=retire.command)
        self._set_outputs(plan, masters.with_addresses, pki, network)
        self.outputs |= identity.outputs
        if plan.jumpbox:
            self.outputs["jumpboxAddress"] = Jumpbox(
                f"{name}-jumpbox",
                plan,
                self,
                jumpbox=plan.jumpbox,
                live=live,
                node_group=node_group.name,
                cluster_network=network,
                nics=nics,
                kubeconfig=self.kubeconfig,
            ).address

    def _set_outputs(self, plan: Plan, with_addresses: pulumi.Output[Plan], pki: Pki, network: Network) -> None:
        names, admin = plan.names, pki.administrator
        credentials = pulumi.Output.all(with_addresses, pki.ca_certificate, admin.certificate, admin.key)
        self.kubeconfig = pulumi.Output.secret(credentials.apply(lambda given: admin_kubeconfig(*given)))
        self.outputs = {
            "kubeconfig": self.kubeconfig,
            "apiServerUrl": with_addresses.apply(lambda real: real.api_url),
            "kubernetesVersion": plan.software.kubernetes,
            "resourceGroups": {"state": names.state_group, "network": names.network_group, "nodes": names.node_group},
            "masterAddresses": with_addresses.apply(
                lambda real: {slot.name: str(slot.address) for slot in real.masters.slots}
            ),
            "snapshotsUrl": f"{plan.etcd_container_url}/snapshots/",
            "poolSets": {pool.name: pool.set_name for pool in plan.pools},
            "egressAddresses": [address.ip_address for each in network.egress_addresses.values() for address in each],
            "certificateExpiry": pki.expiry,
        }
        if sign_in := plan.identity.sign_in:
            text = credentials.apply(lambda given: kubelogin_kubeconfig(given[0], given[1], sign_in))
            self.outputs["kubeloginKubeconfig"] = text if plan.has_secrets else pulumi.Output.unsecret(text)


def _check_environment(plan: Plan) -> None:
    """Of the default provider. Another's settings cannot be read."""
    given = pulumi.Config("azure-native").get("environment") or os.environ.get("ARM_ENVIRONMENT") or "public"
    if (wanted := plan.cloud.provider_environment) and wanted not in given.lower():
        problems, cause = Problems(), f"This region is in {plan.cloud.name}, and the provider is set to another cloud."
        problems.error(("location",), cause, f"Run `pulumi config set azure-native:environment {wanted}`.")
        problems.raise_errors()
