"""Declares a cluster under Pulumi's mocks."""

import asyncio

import pulumi

from components import Cluster
from tests.support.models import model

SUBSCRIPTION = "11111111-1111-1111-1111-111111111111"


class Azure(pulumi.runtime.Mocks):
    def __init__(self, read_failure):
        self.read_failure = read_failure
        self.resources = []

    def new_resource(self, args):
        self.resources.append(args)
        inputs = args.inputs
        name = args.name
        outputs = {"name": name, "certPem": f"CERT {args.name}", "certRequestPem": "REQUEST", "publicKeyPem": "PUBLIC"}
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
            "properties": {"keyUriWithVersion": f"https://vault.test/keys/{name}/1"},
        }

    def call(self, args):
        if args.token.endswith("getClientConfig"):
            return {"subscriptionId": SUBSCRIPTION, "tenantId": "tenant"}
        if args.token.endswith("getUserAssignedIdentity") and args.args["resourceName"] == "existing":
            return {"principalId": "existing-principal", "clientId": "existing-client"}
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
