"""The vault and the key with which Secrets are encrypted under KMS."""

import pulumi
import pulumi_random as random
from pulumi_azure_native import resources

from kubewright.plan.identity.types import Kms
from kubewright.plan.types import Plan
from kubewright.render.identity.encryption import VaultKey, kms_files

from .base import ClusterComponent
from .state import State

# The SDK's Vault and Key use 2024-11-01, which Azure retires on 2027-02-27. A generic resource and a
# template can each name a version.
_API_VERSION = "2026-02-01"
_KEY = "secrets"


class KmsKey(ClusterComponent):
    """A Key Vault with the key under which the API servers encrypt Secrets."""

    type_token = "kubewright:index:KmsKey"

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, kms: Kms, state: State) -> None:
        super().__init__(name, plan, parent)
        self._kms = kms
        # A deleted vault keeps its name for 90 days, so the next cluster of the same name needs another.
        suffix = random.RandomId(name, byte_length=10, opts=self._options())
        self._vault_name = suffix.hex.apply(lambda digits: f"kms{digits}")
        vault = resources.Resource(
            name,
            api_version=_API_VERSION,
            resource_provider_namespace="Microsoft.KeyVault",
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
        # Not a generic resource: before creating one the provider looks for it under its own API version, which Key
        # Vault refuses. Resource Manager can neither change nor delete a key, so it goes with its vault.
        self.key = resources.Deployment(
            self._named("key"),
            resource_group_name=state.group.name,
            deployment_name=self._vault_name.apply(lambda vault_name: f"{vault_name}-key"),
            properties=resources.DeploymentPropertiesArgs(
                mode=resources.DeploymentMode.INCREMENTAL, template=self._vault_name.apply(self._key_template)
            ),
            opts=self._options(depends_on=[vault], ignore_changes=["properties"]),
        )
        self.vault_id = self._vault_name.apply(
            lambda vault_name: plan.resource_id(plan.names.state_group, f"Microsoft.KeyVault/vaults/{vault_name}")
        )
        # The plugin decrypts with one version only, and a refresh would bring a newer one if someone made it.
        first = random.RandomId(
            self._named("version"),
            byte_length=1,
            keepers={"key": self.key.properties.apply(lambda given: str(given.outputs["key"]["value"]))},
            opts=self._options(ignore_changes=["keepers"]),
        )
        self.address = first.keepers.apply(lambda kept: (kept or {})["key"])
        self.register_outputs({})

    def master_files(self, client_id: pulumi.Input[str]) -> pulumi.Output[dict[str, str]]:
        def render(given: list[str]) -> dict[str, str]:
            vault, address, client = given
            return kms_files(self._plan, self._kms, VaultKey(vault, _KEY, address.rpartition("/")[2], client))

        return pulumi.Output.all(self._vault_name, self.address, client_id).apply(render)

    def _key_template(self, vault_name: str) -> dict[str, object]:
        kind = "Microsoft.KeyVault/vaults/keys"
        settings = {
            "kty": "RSA-HSM" if self._kms.sku == "premium" else "RSA",
            "keySize": 2048,
            "keyOps": ["encrypt", "decrypt"],
        }
        address = f"[reference(resourceId('{kind}', '{vault_name}', '{_KEY}'), '{_API_VERSION}').keyUriWithVersion]"
        return {
            "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
            "contentVersion": "1.0.0.0",
            "resources": [
                {"type": kind, "apiVersion": _API_VERSION, "name": f"{vault_name}/{_KEY}", "properties": settings}
            ],
            "outputs": {"key": {"type": "string", "value": address}},
        }
