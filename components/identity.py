"""The masters' managed identity and its roles. Agents have none."""

import uuid

import pulumi
from pulumi_azure_native import authorization, managedidentity

from kubewright.plan.linked import linked_grants
from kubewright.plan.types import Plan

from .load_balancer import LoadBalancers
from .network import Network
from .part import Part
from .state import State

_CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
_NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"
_STORAGE_BLOB_DATA_CONTRIBUTOR = "ba92f5b4-2d11-453d-a403-e96b0029c9fe"


class Identity(Part):
    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        state: State,
        cluster_network: Network,
        balancers: LoadBalancers,
        node_group: pulumi.CustomResource,
    ) -> None:
        super().__init__(name, plan, parent)
        self.identity = managedidentity.UserAssignedIdentity(
            name,
            resource_name_=plan.names.identity,
            **self._placed(state.group.name),
            # The preview of any update loses the principal's ID, and would show every role as replaced.
            opts=self._options(ignore_changes=["tags"]),
        )
        self.assignments = [
            self._grant("nodes", node_group.id, _CONTRIBUTOR),
            self._grant("vnet", cluster_network.vnet_id, _NETWORK_CONTRIBUTOR),
            self._grant("security-group", cluster_network.security_group.id, _NETWORK_CONTRIBUTOR),
            self._grant("etcd", state.markers.id, _STORAGE_BLOB_DATA_CONTRIBUTOR),
            *(self._grant(grant.purpose, grant.scope, grant.role) for grant in linked_grants(plan)),
        ]
        if cluster_network.route_table_id is not None and plan.pod_network.is_routed:
            self.assignments.append(self._grant("route-table", cluster_network.route_table_id, _NETWORK_CONTRIBUTOR))
        if balancers.public and plan.egress.balanced:
            self.assignments.append(self._grant("outbound", balancers.public.id, _NETWORK_CONTRIBUTOR))
        self.register_outputs({})

    def _grant(self, purpose: str, scope: pulumi.Input[str], role: str) -> authorization.RoleAssignment:
        definitions = f"/subscriptions/{self._plan.subscription.id}/providers/Microsoft.Authorization/roleDefinitions"
        return authorization.RoleAssignment(
            self._named(purpose),
            role_assignment_name=str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self._plan.identity_id}/{purpose}/{role}")),
            scope=scope,
            role_definition_id=f"{definitions}/{role}",
            principal_id=self.identity.principal_id,
            principal_type=authorization.PrincipalType.SERVICE_PRINCIPAL,
            opts=self._options(),
        )
