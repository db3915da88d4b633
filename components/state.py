"""What outlives every VM: the state group, and the storage account that knows whether a cluster exists."""

import json
from collections.abc import Mapping, Sequence

import pulumi
from pulumi_azure_native import storage

from kubewright.plan.identity.types import Issuer
from kubewright.plan.operations import StorageFirewall
from kubewright.plan.types import Plan
from kubewright.plan.update.record import record_of

from .base import ClusterComponent
from .live import RECORD_KEY
from .name_guard import NameGuard


class State(ClusterComponent):
    """The state group and its storage accounts."""

    type_token = "kubewright:index:State"

    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        name_guard: NameGuard,
        master_subnet_id: pulumi.Input[str] | None = None,
    ) -> None:
        """Declares the state group and its storage account.

        `master_subnet_id` is needed where the account has a firewall.
        """
        super().__init__(name, plan, parent)
        self.group = name_guard.group(name, plan.names.state_group, self._protected())
        firewall = plan.operations.storage_firewall
        rules = _network_rules(firewall, master_subnet_id) if firewall and master_subnet_id is not None else None
        self._account = self._new_account(name, plan.names.storage_account, anonymous=False, rules=rules)
        self.account_id = self._account.id
        self.markers = storage.BlobContainer(
            self._named("etcd"),
            resource_group_name=self.group.name,
            account_name=self._account.name,
            container_name=plan.names.marker_container,
            opts=self._protected(),
        )

    def issuer_container(self, issuer: Issuer) -> storage.BlobContainer:
        """The public container from which Entra ID reads the issuer's keys."""
        return storage.BlobContainer(
            self._named("issuer"),
            resource_group_name=self.group.name,
            account_name=self._new_account(self._named("issuer"), issuer.account, anonymous=True).name,
            container_name=issuer.container,
            public_access=storage.PublicAccess.BLOB,
            opts=self._options(),
        )

    def write_intent(
        self, intent: pulumi.Input[Mapping[str, object]], after: Sequence[pulumi.Input[pulumi.Resource]]
    ) -> storage.BlobContainer:
        return self._document(self._plan.names.intent_container, intent, after)

    def write_record(
        self,
        moves: Mapping[str, int],
        after: pulumi.Input[pulumi.Resource],
        record: pulumi.Input[Mapping[str, object]] | None = None,
    ) -> storage.BlobContainer:
        """A destroy deletes the record first, so with protection it stops before any machine is gone."""
        whole = record_of(self._plan) | {"terms": moves} if record is None else record
        container = self._document(self._plan.names.record_container, whole, [after])
        self._register(account_id=self.account_id)
        return container

    def _document(
        self, name: str, content: pulumi.Input[Mapping[str, object]], after: Sequence[pulumi.Input[pulumi.Resource]]
    ) -> storage.BlobContainer:
        """An empty container's metadata, which Resource Manager serves without any data-plane role."""
        plain = pulumi.Output.from_input(content).apply(lambda given: json.dumps(given, sort_keys=True))
        text: pulumi.Output[str] = plain.apply(self._inputs.marked)
        return storage.BlobContainer(
            self._named(name),
            resource_group_name=self.group.name,
            account_name=self._account.name,
            container_name=name,
            metadata={RECORD_KEY: text},
            opts=self._protected(depends_on=list(after)),
        )

    def _new_account(
        self, name: str, azure_name: str, *, anonymous: bool, rules: storage.NetworkRuleSetArgs | None = None
    ) -> storage.StorageAccount:
        return storage.StorageAccount(
            name,
            account_name=azure_name,
            kind=storage.Kind.STORAGE_V2,
            sku=storage.SkuArgs(name="Standard_LRS" if anonymous else f"Standard_{self._plan.operations.redundancy}"),
            allow_blob_public_access=anonymous,
            allow_shared_key_access=False,
            enable_https_traffic_only=True,
            minimum_tls_version=storage.MinimumTlsVersion.TLS1_2,
            network_rule_set=rules,
            **self._placed(self.group.name),
            opts=self._options(),
        )


def _network_rules(firewall: StorageFirewall, master_subnet_id: pulumi.Input[str]) -> storage.NetworkRuleSetArgs:
    subnets = (master_subnet_id, *firewall.subnets)
    return storage.NetworkRuleSetArgs(
        default_action=storage.DefaultAction.DENY,
        bypass=storage.Bypass.NONE,
        ip_rules=[storage.IPRuleArgs(i_p_address_or_range=each) for each in firewall.ranges],
        virtual_network_rules=[storage.VirtualNetworkRuleArgs(virtual_network_resource_id=each) for each in subnets],
    )
