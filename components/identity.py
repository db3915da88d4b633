"""The cluster's identities, what they use besides the cluster, and their roles."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pulumi
from pulumi_azure_native import authorization, managedidentity, resources

from kubewright.model.inputs import PENDING
from kubewright.plan.machines.linked_resources import has_disk_driver, linked_grants
from kubewright.plan.names import digest
from kubewright.plan.types import Plan, Slot, group_and_name
from kubewright.render.network.cloud_provider import AZURE_JSON, azure_json

from .base import ClusterComponent
from .inputs import unknown
from .kms import KmsKey
from .live import unless_missing
from .load_balancer import LoadBalancers
from .machine_identity import machine_vaults
from .network import Network
from .state import State

_ACR_PULL = "7f951dda-4ed3-4680-a7ca-43fe172d538d"
_CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
_KEY_VAULT_CRYPTO_USER = "12338af0-0e69-4776-bea7-57ae8d297424"
# Disk Restore Operator. On a disk it allows reading and writing its settings, and neither deleting nor exporting it.
_DISK_WRITER = "b50d9833-a0cb-478e-945f-707fcc997c13"
_MANAGED_IDENTITY_OPERATOR = "f1a07417-d97a-45cb-824c-7a7467783830"
_NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"
_STORAGE_BLOB_DATA_CONTRIBUTOR = "ba92f5b4-2d11-453d-a403-e96b0029c9fe"
# Desktop Virtualization Virtual Machine Contributor. On a vault it allows deploy/action and nothing else.
_VAULT_DEPLOYER = "a959dbd1-f747-45e3-8ba6-dd80f235f97c"

Role = tuple[pulumi.Input[str], str]


@dataclass(frozen=True)
class _Holder:
    """A principal that is granted roles.

    `label` goes into the names of its assignments, so that a new holder has its roles before the old loses them.
    """

    label: str
    principal_id: pulumi.Input[str]


class Identity(ClusterComponent):
    """The cluster's managed identities and their roles.

    `attached` is what a master's VM gets, `files` what it gets in secret, and `ready` what its steps wait for.
    """

    type_token = "kubewright:index:Identity"

    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        state: State,
        cluster_network: Network,
        balancers: LoadBalancers,
        node_group: resources.ResourceGroup,
    ) -> None:
        super().__init__(name, plan, parent)
        self.ready: list[pulumi.Resource] = []
        self.attached: list[pulumi.Input[str]] = []
        self.outputs: dict[str, object] = {}
        self.files: pulumi.Input[dict[str, str]] = {}
        principal_id, client_id = self._masters_identity(state)
        masters = self._disk_driver = _Holder("", principal_id)
        self.outputs |= {
            "masterIdentityId": self._marked(self.attached[0]),
            "masterPrincipalId": principal_id,
            "masterClientId": client_id,
        }

        cloud_roles = self._cloud_roles(cluster_network, balancers, node_group)
        for purpose, role in (cloud_roles | {"etcd": (state.markers.id, _STORAGE_BLOB_DATA_CONTRIBUTOR)}).items():
            self._grant(masters, purpose, role)
        if (principal := plan.identity.principal) and principal.object_id:
            holder = _Holder(f"principal-{digest(principal.object_id)[:8]}-", self._from_model(principal.object_id))
            for purpose, role in cloud_roles.items():
                self._grant(holder, purpose, role)
            self._disk_driver = holder
        if has_disk_driver(plan) and not plan.names.identity.startswith("/"):
            # Attaching a volume writes to the whole VM, which assigns its identity again.
            self._grant(self._disk_driver, "own-identity", (self.attached[0], _MANAGED_IDENTITY_OPERATOR))
        if kms := plan.identity.encryption.kms:
            key = KmsKey(self._named(kms.name), plan, self, kms=kms, state=state)
            self._grant(masters, kms.name, (key.vault_id, _KEY_VAULT_CRYPTO_USER), after=[key.key])
            self.files, self.outputs["kmsKeyUrl"] = key.master_files(client_id), key.address
        if (issuer := plan.identity.issuer) and issuer.published:
            container = state.issuer_container(issuer)
            self._grant(masters, "issuer", (container.id, _STORAGE_BLOB_DATA_CONTRIBUTOR))
            self.outputs["serviceAccountIssuer"] = issuer.url
        if registry := plan.identity.registry:
            puller = self._new_identity(self._named("pull"), registry.identity, node_group.name)
            self.outputs["registryPullPrincipalId"] = puller.principal_id
            if registry.resource_id:
                purpose = digest(registry.resource_id.lower())[:8]
                self._grant(_Holder("pull-", puller.principal_id), purpose, (registry.resource_id, _ACR_PULL))
        self.register_outputs(self.outputs)

    def allow_attaching_beside(self, slot: Slot, etcd_disk: pulumi.Resource) -> None:
        """Lets the disk driver attach a volume to a master. It sends all the VM's disks, etcd's among them."""
        if has_disk_driver(plan := self._plan):
            scope = plan.resource_id(plan.names.state_group, f"Microsoft.Compute/disks/{slot.etcd_disk}")
            self._assign(self._disk_driver, f"etcd-disk-{slot.index}", (scope, _DISK_WRITER), [etcd_disk])

    def master_files(self, keys: dict[str, pulumi.Output[str]]) -> pulumi.Output[dict[str, str]]:
        """A master's keys, with the files that its identities add."""
        own = {AZURE_JSON: azure_json(self._plan, with_secret=True)} if self._plan.identity.principal else {}
        return pulumi.Output.all(keys, self.files).apply(lambda given: given[0] | given[1] | own)

    def _masters_identity(self, state: State) -> tuple[pulumi.Input[str], pulumi.Input[str]]:
        """The principal ID and the client ID of the masters' identity."""
        given = self._plan.names.identity
        if not given.startswith("/"):
            made = self._new_identity(self._prefix, given, state.group.name)
            return made.principal_id, made.client_id
        group, name = group_and_name(given)
        options = pulumi.InvokeOptions(parent=self)
        read = partial(managedidentity.get_user_assigned_identity, group, name, options)
        found = None if self._plan.is_provisional and PENDING in given else unless_missing(read)
        if found is None and self._plan.is_provisional:
            self.attached.append(given)
            return unknown(), unknown()
        if found is None:
            raise pulumi.RunError(
                "properties.orchestratorProfile.kubernetesConfig.userAssignedID: There is no such identity. "
                "Create it, or give only a name, and kubewright creates it."
            )
        self.attached.append(given)
        return found.principal_id, found.client_id

    def _new_identity(
        self, name: str, azure_name: str, group: pulumi.Input[str]
    ) -> managedidentity.UserAssignedIdentity:
        identity = managedidentity.UserAssignedIdentity(
            name,
            resource_name_=azure_name,
            **self._placed(group),
            # The preview of any update loses the principal's ID, and would show every role as replaced.
            opts=self._options(ignore_changes=["tags"]),
        )
        self.attached.append(identity.id)
        return identity

    def _cloud_roles(
        self, cluster_network: Network, balancers: LoadBalancers, node_group: resources.ResourceGroup
    ) -> dict[str, Role]:
        """What is needed to scale pools, route pods and attach disks, by purpose."""
        plan = self._plan
        roles: dict[str, Role] = {
            "nodes": (node_group.id, _CONTRIBUTOR),
            "vnet": (cluster_network.vnet_id, _NETWORK_CONTRIBUTOR),
            "security-group": (cluster_network.security_group.id, _NETWORK_CONTRIBUTOR),
            **{grant.purpose: (grant.scope, grant.role) for grant in linked_grants(plan)},
        }
        for vault in machine_vaults(plan):
            roles[f"vault-{digest(vault.lower())[:8]}"] = (vault, _VAULT_DEPLOYER)
        if cluster_network.route_table_id is not None and plan.pod_network.is_routed:
            roles["route-table"] = (cluster_network.route_table_id, _NETWORK_CONTRIBUTOR)
        if balancers.public and plan.egress.balanced:
            roles["outbound"] = (balancers.public.id, _NETWORK_CONTRIBUTOR)
        return roles

    def _grant(self, holder: _Holder, purpose: str, role: Role, after: Sequence[pulumi.Resource] = ()) -> None:
        self.ready.append(self._assign(holder, purpose, role, after))

    def _assign(self, holder: _Holder, purpose: str, role: Role, after: Sequence[pulumi.Resource]) -> pulumi.Resource:
        plan, (scope, definition) = self._plan, role
        definitions = f"/subscriptions/{plan.subscription.id}/providers/Microsoft.Authorization/roleDefinitions"
        # A name is unique in the tenant, and clusters may share an identity.
        seed = f"{plan.subscription.id}/{plan.names.node_group}/{holder.label}{purpose}/{definition}"
        return authorization.RoleAssignment(
            self._named(holder.label + purpose),
            role_assignment_name=str(uuid.uuid5(uuid.NAMESPACE_URL, seed)),
            scope=scope,
            role_definition_id=f"{definitions}/{definition}",
            principal_id=holder.principal_id,
            principal_type=authorization.PrincipalType.SERVICE_PRINCIPAL,
            opts=self._options(depends_on=list(after)),
        )
