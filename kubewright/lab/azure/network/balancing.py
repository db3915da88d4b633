"""Load balancers, and the NICs behind them."""

from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import Document, dig, parent_of, references
from kubewright.lab.azure.errors import not_modelled, refuse_if
from kubewright.lab.azure.store import Store, find_part

from .addresses import allocate, version_of
from .holdings import ip_configurations
from .vnets import NetworkHandler, claim_public_addresses, parse_prefix, vnet_ranges


def is_public(balancer: Document) -> bool:
    return any(dig(frontend, "properties.publicIPAddress") for frontend in ip_configurations(balancer))


def backend_pools(nic: Document) -> list[str]:
    lists = (dig(entry, "properties.loadBalancerBackendAddressPools", []) for entry in ip_configurations(nic))
    return [pool["id"] for pools in lists for pool in pools]


class LoadBalancers(NetworkHandler):
    kind = kinds.LOAD_BALANCER
    fixed = ("sku",)
    in_use_code = "LoadBalancerInUse"
    children = (("inboundNatRules", kinds.NAT_RULE),)

    def admit(self, new: Document, old: Document | None) -> None:
        given = new["properties"]
        refuse_if(dig(new, "sku.name") != "Standard", "InvalidRequestFormat", "Basic load balancers are retired.")
        if given.get("inboundNatPools"):
            raise not_modelled("NAT pools, which Azure is retiring")
        private = any(dig(frontend, "properties.subnet") for frontend in ip_configurations(new))
        refuse_if(private and is_public(new), "LoadBalancerFrontendsMixed", "Frontends are all public or all private.")
        for probe in given.get("probes", []):
            self._check_probe(probe["properties"])
        self._check_rules([rule["properties"] for rule in given.get("loadBalancingRules", [])])
        for rule in given.get("outboundRules", []):
            self._check_outbound_rule(new, rule["properties"])
        for pool in given.get("backendAddressPools", []):
            self._check_pool_addresses(pool)
        for user in self.store.users(new["id"]):
            for target in references(user):
                dropped = kinds.is_within(target, new["id"]) and not (find_part(new, target) or self.store.find(target))
                refuse_if(dropped, "LoadBalancerBackendAddressPoolInUse", f"{target} is in use by {user['id']}.")
        zones = {frontend["name"]: frontend.get("zones") for frontend in ip_configurations(old)} if old else {}
        for frontend in ip_configurations(new):
            changed = zones.get(frontend["name"], frontend.get("zones")) != frontend.get("zones")
            refuse_if(changed, "ResourceAvailabilityZonesCannotBeModified", "A frontend's zones cannot be modified.")
        claim_public_addresses(self, new)
        allocate(self.store, new, old)

    def _check_pool_addresses(self, pool: Document) -> None:
        members = [entry["properties"] for entry in pool["properties"].get("loadBalancerBackendAddresses", [])]
        for member in members:
            vnet = dig(member, "virtualNetwork.id") or dig(pool, "properties.virtualNetwork.id")
            refuse_if(not vnet, "InvalidRequestFormat", "A pool of addresses needs a virtual network.")
            address = parse_prefix(member.get("ipAddress", "")).network_address
            is_inside = any(address in space for space in vnet_ranges(self.store.get(vnet)))
            refuse_if(not is_inside, "InvalidRequestFormat", f"{address} is outside the pool's virtual network.")
        nics = self.store.all(kinds.NIC, kinds.INSTANCE_NIC) if members else []
        is_mixed = any(pool["id"].lower() in map(str.lower, backend_pools(nic)) for nic in nics)
        refuse_if(is_mixed, "InvalidRequestFormat", "A pool holds addresses or NICs, not both.")

    def _check_outbound_rule(self, balancer: Document, rule: Document) -> None:
        refuse_if(not is_public(balancer), "OutboundRuleCannotUsePrivateFrontend", "It needs a public frontend.")
        code = "SpecifiedAllocatedOutboundPortsForOutboundRuleIsNotAMultipleOfEight"
        refuse_if(rule.get("allocatedOutboundPorts", 0) % 8, code, "Ports are allocated in eights.")
        timeout = rule.get("idleTimeoutInMinutes", 4)
        refuse_if(not 4 <= timeout <= 120, "InvalidIdleTimeout", "The idle time-out is from 4 to 120 minutes.")
        for other in (entry["properties"] for entry in dig(balancer, "properties.loadBalancingRules", [])):
            clash = other["frontendIPConfiguration"] in rule["frontendIPConfigurations"] and not other.get(
                "disableOutboundSnat"
            )
            refuse_if(clash, "LoadBalancingRuleMustDisableSNAT", "A rule on an outbound frontend must disable SNAT.")
        _check_outbound_ports(self.store, rule, "")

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
            moves_port = rule.get("enableFloatingIP") and rule.get("backendPort") not in (None, rule["frontendPort"])
            if moves_port:
                raise not_modelled("a floating address whose backend port is not its frontend port")
        ports = [(rule["frontendIPConfiguration"]["id"], rule["protocol"], rule["frontendPort"]) for rule in rules]
        refuse_if(len(set(ports)) < len(ports), "RulesUseSameFrontendPortAndProtocol", "Two rules share a port.")


class PrivateLinkServices(NetworkHandler):
    """None can be made. The cloud controller lists them before it removes a frontend."""

    kind = kinds.PRIVATE_LINK_SERVICE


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
        claim_public_addresses(self, new)
        key = "properties.enableAcceleratedNetworking"
        changed = old and dig(old, key, False) != dig(new, key, False) and any(self.store.users(new["id"]))
        refuse_if(changed, "CannotAlterAcceleratedNetworkingOnRunningVM", "Deallocate the VM first.")


def admit_nic(store: Store, new: Document, old: Document | None) -> None:
    configurations = ip_configurations(new)
    refuse_if(not 1 <= len(configurations) <= 256, "InvalidRequestFormat", "A NIC has 1 to 256 IP configurations.")
    for configuration in configurations:
        refuse_if(not dig(configuration, "properties.subnet.id"), "SubnetIsRequired", "A NIC needs a subnet.")
        public = dig(configuration, "properties.publicIPAddressConfiguration")
        basic = public and dig(public, "sku.name") != "Standard"
        refuse_if(basic, "IPv4BasicSkuPublicIpCountLimitReached", "Basic public addresses can no longer be created.")
    primaries = [entry for entry in configurations if dig(entry, "properties.primary", len(configurations) == 1)]
    wrong = len(primaries) != 1 or version_of(primaries[0]) != 4
    refuse_if(wrong, "NetworkInterfaceMustHaveOnePrimaryIPv4Configuration", "One IPv4 configuration is the primary.")
    for pool in backend_pools(new):
        for rule in outbound_rules(store, pool):
            _check_outbound_ports(store, rule, new["id"])
    balancers = {(parent_of(pool) or "").lower() for pool in backend_pools(new)}
    sides = [is_public(store.get(balancer)) for balancer in balancers]
    message = "A NIC can be behind one public and one internal load balancer."
    refuse_if(len(set(sides)) < len(sides), "NetworkInterfaceUsesMultipleLoadBalancersOfSameType", message)
    allocate(store, new, old)


def outbound_rules(store: Store, pool: str) -> list[Document]:
    rules = (rule["properties"] for rule in dig(store.find(parent_of(pool)), "properties.outboundRules", []))
    return [rule for rule in rules if rule["backendAddressPool"]["id"].lower() == pool.lower()]


def _check_outbound_ports(store: Store, rule: Document, joining: str) -> None:
    pool = rule["backendAddressPool"]["id"].lower()
    nics = store.all(kinds.NIC, kinds.INSTANCE_NIC)
    members = {nic["id"].lower() for nic in nics if pool in map(str.lower, backend_pools(nic))} | (
        {joining.lower()} - {""}
    )
    too_many = len(members) * rule.get("allocatedOutboundPorts", 0) > 64_000 * len(rule["frontendIPConfigurations"])
    code = "SpecifiedAllocatedOutboundPortsForOutboundRuleExceedsTotalNumberOfAvailablePorts"
    refuse_if(too_many, code, f"The outbound rule has too few ports for {len(members)} machines.")
