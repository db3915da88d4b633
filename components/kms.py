"""The vault and the key with which Secrets are encrypted under KMS."""

from typing import Any

import pulumi
import pulumi_random as random
from pulumi_azure_native import resources

from kubewright.plan.identity_types import Kms
from kubewright.plan.types import Plan
from kubewright.render.encryption import VaultKey, kms_files

from .part import Part
from .state import State

# The SDK's Vault and Key use 2024-11-01, which Azure retires on 2027-02-27. A generic resource can name a version.
_API_VERSION = "2026-02-01"
_KEY = "secrets"


class KmsKey(Part):
    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, kms: Kms, state: State) -> None:
        super().__init__(name, plan, parent)
        self._kms = kms
        # A deleted vault keeps its name for 90 days, so the next cluster of the same name needs another.
        suffix = random.RandomId(name, byte_length=10, opts=self._options())
        self._vault_name = suffix.hex.apply(lambda digits: f"kms{digits}")
        vault = self._resource(
            name,
            parent_resource_path="",
            resource_type="vaults",
            resource_name_=self._vault_name,
            properties={
                "tenantId": plan.subscription.tenant_id,
                "sku": {"family": "A", "name": kms.sku},
                "enableRbacAuthorization": True,
                "enablePurgeProtection": True,
            },
            **self._placed(state.group.name),
            opts=self._options(),
        )
        self.key = self._resource(
            self._named("key"),
            resource_group_name=state.group.name,
            parent_resource_path=self._vault_name.apply(lambda vault_name: f"vaults/{vault_name}"),
            resource_type="keys",
            resource_name_=_KEY,
            properties={
                "kty": "RSA-HSM" if kms.sku == "premium" else "RSA",
                "keySize": 2048,
                "keyOps": ["encrypt", "decrypt"],
            },
            # Resource Manager can neither change nor delete a key. It goes with its vault.
            opts=self._options(depends_on=[vault], retain_on_delete=True, ignore_changes=["properties"]),
        )
        self.vault_id = self._vault_name.apply(
            lambda vault_name: plan.resource_id(plan.names.state_group, f"Microsoft.KeyVault/vaults/{vault_name}")
        )
        # The plugin decrypts with one version only, and a refresh would bring a newer one if someone made it.
        first = random.RandomId(
            self._named("version"),
            byte_length=1,
            keepers={"key": self.key.properties["keyUriWithVersion"]},
            opts=self._options(ignore_changes=["keepers"]),
        )
        self.address = first.keepers.apply(lambda kept: (kept or {})["key"])
        self.register_outputs({})

    def master_files(self, client_id: pulumi.Input[str]) -> pulumi.Output[dict[str, str]]:
        def render(given: list[str]) -> dict[str, str]:
            vault, address, client = given
            return kms_files(self._plan, self._kms, VaultKey(vault, _KEY, address.rpartition("/")[2], client))

        return pulumi.Output.all(self._vault_name, self.address, client_id).apply(render)

    def _resource(self, name: str, **arguments: Any) -> resources.Resource:
        return resources.Resource(
            name, api_version=_API_VERSION, resource_provider_namespace="Microsoft.KeyVault", **arguments
        )
