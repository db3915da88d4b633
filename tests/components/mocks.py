"""Declares a cluster under Pulumi's mocks."""

import asyncio

import pulumi

from components import Cluster
from tests.support.models import EXAMPLE_SUBNETS, model

SUBSCRIPTION = "11111111-1111-1111-1111-111111111111"
EXAMPLE_SUBSCRIPTION = "00000000-0000-0000-0000-000000000001"


class Azure(pulumi.runtime.Mocks):
    def __init__(self, read_failure):
        self.read_failure = read_failure
        self.resources = []
        self.subscription = SUBSCRIPTION

    def new_resource(self, args):
        self.resources.append(args)
        inputs = args.inputs
        name = args.name
        outputs = {"name": name, "certPem": f"CERT {args.name}", "certRequestPem": "REQUEST", "publicKeyPem": "PUBLIC"}
        for key in inputs.keys() & {"ipConfigurations", "frontendIPConfigurations"}:
            outputs[key] = [{"privateIPAddress": "192.168.21.4"}]
        if "identity" in inputs:
            outputs["identity"] = {"type": "UserAssigned"}  # The input's list of identities is a map in the output.
        return f"/{args.name}", outputs | {
            "privateKeyPem": f"KEY {args.name};",
            "base64": "s3cr3t-bytes",
            "result": "s3cr3ts3cr3ts3cr",
            "principalId": "p",
            "clientId": "c",
            "hex": "0" * 20,
            "keepers": inputs.get("keepers"),
            "properties": {"outputs": {"key": {"value": f"https://vault.test/keys/{name}/1"}}},
        }

    def call(self, args):
        if args.token.endswith("getClientConfig"):
            return {"subscriptionId": self.subscription, "tenantId": "tenant"}
        if args.token.endswith("getUserAssignedIdentity") and args.args["resourceName"] == "existing":
            return {"principalId": "existing-principal", "clientId": "existing-client"}
        if args.token.endswith("getVirtualNetwork"):
            return _existing_vnet(args.args)
        if args.token.endswith("getRouteTable"):
            return {"routes": []}
        return {}, [("", self.read_failure)]

    def sorted_resources(self):
        return sorted(self.resources, key=lambda resource: (resource.typ, resource.name))

    def inputs(self, kind):
        return [resource.inputs for resource in self.resources if resource.typ.endswith(f":{kind}")]


def declare(names=("cluster",), read_failure='Status=404 Code="ResourceGroupNotFound"', changes=None):
    asyncio.set_event_loop(asyncio.new_event_loop())
    azure = Azure(read_failure)
    pulumi.runtime.set_mocks(azure, preview=False)

    @pulumi.runtime.test
    def program():
        for name in names:
            azure.cluster = Cluster(
                name, api_model=model({"M.dnsPrefix": name} | (changes or {})), location="West Europe"
            )
        return azure.cluster.kubeconfig.apply(lambda text: setattr(azure, "kubeconfig", text))

    program()
    return azure


def _existing_vnet(asked):
    """The one that the examples name."""
    network = (
        f"/subscriptions/{EXAMPLE_SUBSCRIPTION}/resourceGroups/{asked['resourceGroupName']}/providers/Microsoft.Network"
    )
    wiring = {"routeTable": {"id": f"{network}/routeTables/routes"}, "natGateway": {"id": f"{network}/natGateways/out"}}
    ranges = dict(given.split("=") for given in EXAMPLE_SUBNETS[1::2])
    return {
        "id": f"{network}/virtualNetworks/{asked['virtualNetworkName']}",
        "addressSpace": {"addressPrefixes": ["192.168.0.0/16"]},
        "subnets": [{"name": name, "addressPrefix": cidr, **wiring} for name, cidr in ranges.items()],
    }


def declare_with_urns(api_model):
    """Each resource's inputs, by its URN without the stack's and the project's names. The mocks' own lack parents."""
    asyncio.set_event_loop(asyncio.new_event_loop())
    azure, parents = Azure('Status=404 Code="ResourceGroupNotFound"'), {}
    azure.subscription = EXAMPLE_SUBSCRIPTION
    pulumi.runtime.set_mocks(azure, preview=False)
    if api_model.get("location", "").startswith("usgov"):
        pulumi.runtime.set_config("azure-native:environment", "usgovernment")

    def note_parent(args):
        parents[args.type_, args.name] = (parent := args.opts.parent) and (
            parent.pulumi_resource_type,
            parent.pulumi_resource_name,
        )

    @pulumi.runtime.test
    def program():
        options = pulumi.ResourceOptions(transformations=[note_parent])
        return Cluster("cluster", api_model=api_model, location="westeurope", opts=options).kubeconfig

    def type_path(key):
        return f"{type_path(parents[key])}${key[0]}" if parents.get(key) in parents else key[0]

    try:
        program()
    finally:
        pulumi.runtime.set_all_config({})
    return {f"{type_path((item.typ, item.name))}::{item.name}": item.inputs for item in azure.resources}
