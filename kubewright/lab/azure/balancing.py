"""Load balancers, and the NICs behind them."""

from . import documents as kinds
from .addresses import allocate, ip_configurations
from .documents import Document, dig, parent_of, references
from .errors import not_modelled, refuse_if
from .network import NetworkHandler, claim_public_addresses
from .store import Store, find_part


def is_public(balancer: Document) -> bool:
    return any(dig(frontend, "properties.publicIPAddress") for frontend in ip_configurations(balancer))


def backend_pools(nic: Document) -> list[str]:
    lists = (dig(entry, "properties.loadBalancerBackendAddressPools", []) for entry in ip_configurations(nic))
    return [pool["id"] for pools in lists for pool in pools]


class LoadBalancers(NetworkHandler):
    kind = kinds.LOAD_BALANCER
    fixed = ("sku",)
    in_use_code = "LoadBalancerInUse"

    def admit(self, new: Document, old: Document | None) -> None:
        given = new["properties"]
        refuse_if(dig(new, "sku.name") != "Standard", "InvalidRequestFormat", "Basic load balancers are retired.")
        for key in ("outboundRules", "inboundNatRules", "inboundNatPools"):
            if given.get(key):
                raise not_modelled(key)
        private = any(dig(frontend, "properties.subnet") for frontend in ip_configurations(new))
        refuse_if(private and is_public(new), "LoadBalancerFrontendsMixed", "Frontends are all public or all private.")
        for probe in given.get("probes", []):
            self._check_probe(probe["properties"])
        self._check_rules([rule["properties"] for rule in given.get("loadBalancingRules", [])])
        for user in self.store.users(new["id"]):
            for target in references(user):
                dropped = kinds.is_within(target, new["id"]) and not find_part(new, target)
                refuse_if(dropped, "LoadBalancerBackendAddressPoolInUse", f"{target} is in use by {user['id']}.")
        claim_public_addresses(self, new)
        allocate(self.store, new, old)

    def _check_probe(self, probe: Document) -> None:
        has_path, is_tcp = "requestPath" in probe, probe["protocol"] == "Tcp"
        refuse_if(has_path and is_tcp, "ProbeRequestPathMustBeNullForTcp", "A TCP probe takes no path.")
        refuse_if(not has_path and not is_tcp, "ProbeRequestPathIsRequired", "An HTTP probe needs a path.")
        refuse_if(probe.get("intervalInSeconds", 15) < 5, "ProbeIntervalIsOutOfRange", "Use 5 seconds or more.")

    def _check_rules(self, rules: list[Document]) -> None:
        for rule in rules:
            timeout = rule.get("idleTimeoutInMinutes", 4)
            refuse_if(not 4 <= timeout <= 30, "InvalidIdleTimeout", "The idle time-out is from 4 to 30 minutes.")
            refuse_if("frontendIPConfiguration" not in rule, "InvalidRequestFormat", "A rule needs a frontend.")
            if rule.get("enableFloatingIP"):
                raise not_modelled("floating addresses")
        ports = [(rule["frontendIPConfiguration"]["id"], rule["protocol"], rule["frontendPort"]) for rule in rules]
        refuse_if(len(set(ports)) < len(ports), "RulesUseSameFrontendPortAndProtocol", "Two rules share a port.")


class NatRules(NetworkHandler):
    kind = kinds.NAT_RULE
    regional = False
    in_use_code = "InboundNatRuleInUse"

    def admit(self, new: Document, old: Document | None) -> None:
        rules = [
            *self.siblings(new),
            *dig(self.store.get(parent_of(new["id"]) or ""), "properties.loadBalancingRules", []),
        ]
        clash = _frontend_port(new) in map(_frontend_port, rules)
        refuse_if(clash, "RulesUseSameFrontendPortAndProtocol", "Two rules share a port.")


def _frontend_port(rule: Document) -> tuple[object, ...]:
    return tuple(dig(rule["properties"], key) for key in ("frontendIPConfiguration.id", "protocol", "frontendPort"))


class NetworkInterfaces(NetworkHandler):
    kind = kinds.NIC
    in_use_code = "NicInUse"

    def admit(self, new: Document, old: Document | None) -> None:
        admit_nic(self.store, new, old)
        key = "properties.enableAcceleratedNetworking"
        changed = old and dig(old, key, False) != dig(new, key, False) and any(self.store.users(new["id"]))
        refuse_if(changed, "CannotAlterAcceleratedNetworkingOnRunningVM", "Deallocate the VM first.")


def admit_nic(store: Store, new: Document, old: Document | None) -> None:
    configurations = ip_configurations(new)
    refuse_if(not 1 <= len(configurations) <= 256, "InvalidRequestFormat", "A NIC has 1 to 256 IP configurations.")
    for configuration in configurations:
        refuse_if(not dig(configuration, "properties.subnet.id"), "SubnetIsRequired", "A NIC needs a subnet.")
        if dig(configuration, "properties.publicIPAddress") or dig(
            configuration, "properties.publicIPAddressConfiguration"
        ):
            raise not_modelled("a public address on a NIC")
    balancers = {(parent_of(pool) or "").lower() for pool in backend_pools(new)}
    sides = [is_public(store.get(balancer)) for balancer in balancers]
    message = "A NIC can be behind one public and one internal load balancer."
    refuse_if(len(set(sides)) < len(sides), "NetworkInterfaceUsesMultipleLoadBalancersOfSameType", message)
    allocate(store, new, old)
