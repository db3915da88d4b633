"""One generation of a pool: the token with which its nodes join, and their machines."""

from collections.abc import Mapping
from functools import partial

import pulumi
import pulumi_random as random

from kubewright.plan.types import Plan, Pool
from kubewright.render.actions.join import join_bundle
from kubewright.render.delivery import join_secrets
from kubewright.render.windows.bundle import windows_bundle, windows_secrets

from .base import ClusterComponent
from .live import LiveCluster
from .nics import Nics
from .scale_set import ScaleSet
from .vm_pool import VmPool
from .windows import WindowsSystem


class AgentPool(ClusterComponent):
    type_token = "kubewright:index:AgentPool"

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, pool: Pool) -> None:
        super().__init__(name, plan, parent)
        self._pool = pool
        token = random.RandomPassword(name, length=16, upper=False, special=False, opts=self._options())
        self.token_secret = token.result

    def create_machines(
        self,
        live: LiveCluster,
        with_addresses: pulumi.Output[Plan],
        node_group: pulumi.Input[str],
        nics: Nics,
        ca_certificate: pulumi.Output[str],
        admitted: pulumi.Resource,
    ) -> Mapping[pulumi.Resource, pulumi.Output[str]]:
        """Apart from the constructor, because the token must be registered in between.

        Returns the resources to wait for, each with a value that changes when its machines are new.
        """
        pool, system = self._pool, None
        secrets: pulumi.Output[Mapping[str, object]]
        if windows := pool.machine.windows:
            system = WindowsSystem(self._prefix, self._plan, self, pool, windows)
            # The CA is public, and would take most of the extension's command.
            bundle = pulumi.Output.all(with_addresses, ca_certificate).apply(
                lambda given: windows_bundle(given[0], pool, given[1])
            )
            secrets = self.token_secret.apply(lambda token: windows_secrets(pool, token))
        else:
            bundle = with_addresses.apply(lambda plan: join_bundle(plan, pool))
            secrets = pulumi.Output.all(ca_certificate, self.token_secret).apply(
                lambda given: join_secrets(self._plan, pool, *given)
            )
        kind = ScaleSet if self._pool.vm_names is None else partial(VmPool, live=live)
        machines = kind(
            self._prefix,
            self._plan,
            self,
            pool=self._pool,
            node_group=node_group,
            nics=nics,
            bundle=bundle,
            secrets=secrets,
            windows=system,
            admitted=admitted,
        )
        self.register_outputs({})
        return machines.joined
