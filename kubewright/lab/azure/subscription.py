"""The subscription as a whole: what it answers about itself, and the writes that it refuses whatever their type.

It is open to everything until a fault closes some part of it.
"""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from .. import cloud
from . import documents as kinds
from .compute.quotas import usages
from .documents import Document, dig
from .errors import not_modelled, refuse_if
from .handler import Context
from .identity.roles import linked_actions
from .policies import denials

_OWN = re.escape(f"/subscriptions/{cloud.SUBSCRIPTION}")
_NAMESPACE = r"/providers/([\w.]+)"
_POLICY_CHECK = r"/providers/Microsoft\.PolicyInsights/checkPolicyRestrictions"


class Subscription:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._faults = context.faults

    def check_write(self, new: Document, old: Document | None) -> None:
        region, name = new.get("location", ""), new["name"]
        for denial in denials(self._faults, new):
            policy = denial["policyInfo"]["policyAssignmentId"]
            refuse_if(True, "RequestDisallowedByPolicy", f"Resource '{name}' was disallowed by policy {policy}.", 403)
        if old:
            return
        is_closed = region in self._faults.subjects("closed-region") and new["type"] != kinds.GROUP
        refuse_if(is_closed, "RequestDisallowedByAzure", "The region is not accepting new customers.", 403)
        if not self._context.offers.has_zones(region):
            frontends = dig(new, "properties.frontendIPConfigurations", ())
            is_zonal = any(each.get("zones") for each in (new, *frontends)) or "ZRS" in dig(new, "sku.name", "")
            refuse_if(is_zonal, "LocationNotSupportAvailabilityZones", f"{region} has no availability zones.")
        has_no_terms = new.get("plan") and self._faults.all("unaccepted-terms")
        refuse_if(has_no_terms, "MarketplacePurchaseEligibilityFailed", "The image's terms have not been accepted.")

    def check_deployer(self, resource_id: str, verb: str, body: Document | None = None) -> None:
        """Refuses a call of the provider's that needs a right which a fault has taken."""
        kind = kinds.type_of(resource_id)
        own = f"{'Microsoft.Resources/subscriptions/resourceGroups' if kind == kinds.GROUP else kind}/{verb}"
        for action, scope in [(own, resource_id), *linked_actions(resource_id, body or {})]:
            message = f"The client '{cloud.OPERATOR}' may not perform '{action}' over '{scope}'."
            refuse_if(self._is_denied(action), "AuthorizationFailed", message, 403)
        # The provider registers a namespace by itself, if it may.
        namespace = kind.partition("/")[0]
        is_missing = not self._is_registered(namespace) and self._is_denied(f"{namespace}/register/action")
        refuse_if(is_missing, "MissingSubscriptionRegistration", f"{namespace} is not registered.", 409)

    def answer(self, path: str, query: Mapping[str, str], body: Document | None) -> Document:
        """The answer to a GET, or with a body to a POST."""
        refuse_if(self._faults.all("denied-reads"), "AuthorizationFailed", "The client may not read this.", 403)

        def matches(pattern: str) -> re.Match[str] | None:
            return re.fullmatch(_OWN + pattern, path, re.IGNORECASE)

        if body is not None and (scope := matches(r"(/resourceGroups/[^/]+)?" + _POLICY_CHECK)):
            self._require(scope[1])
            found = denials(self._faults, body["resourceDetails"]["resourceContent"])
            return {"fieldRestrictions": [], "contentEvaluationResult": {"policyEvaluations": found}}
        if matches(""):
            return {"subscriptionId": cloud.SUBSCRIPTION, "displayName": cloud.NAME, "state": "Enabled"}
        if matches(r"/providers/Microsoft\.Compute/skus"):
            if not (region := re.fullmatch(r"location eq '(\w+)'", query.get("$filter", ""))):
                raise not_modelled("the sizes of every region at once")
            return {"value": list(self._context.offers.skus(region[1]).values())}
        if region := matches(r"/providers/Microsoft\.Compute/locations/(\w+)/usages"):
            return {"value": usages(self._context, region[1].lower())}
        if region := matches(r"/providers/Microsoft\.Network/locations/(\w+)/checkDnsNameAvailability"):
            return {"available": self._is_free(query["domainNameLabel"], region[1])}
        if scope := matches(r"(/.+)?/providers/Microsoft\.Authorization/permissions"):
            self._require(scope[1])
            return {"value": [{"actions": ["*"], "notActions": sorted(self._faults.subjects("denied-right"))}]}
        if feature := matches(rf"/providers/Microsoft\.Features{_NAMESPACE}/features/(\w+)"):
            return {"name": f"{feature[1]}/{feature[2]}", "properties": {"state": self._state(feature[2])}}
        if matches(r"/providers/Microsoft\.MarketplaceOrdering/offerTypes/virtualmachine/.+/agreements/current"):
            return {"properties": {"accepted": not self._faults.all("unaccepted-terms")}}
        if namespace := matches(_NAMESPACE):
            types = self._compute_types() if namespace[1].lower() == "microsoft.compute" else {}
            return {"namespace": namespace[1], "registrationState": self._state(namespace[1]), **types}
        if kinds.type_of(path) == kinds.PUBLIC_ADDRESS:
            return {key: value for key, value in self._context.store.get(path).items() if key != kinds.PRIVATE}
        raise not_modelled(f"reading {path}")

    def _compute_types(self) -> Document:
        """The zones of each region that is in use, which the cloud controller reads as it starts."""
        regions = sorted({group["location"] for group in self._context.store.all(kinds.GROUP)})
        zones = [{"location": region, "zones": self._context.offers.zones(region)} for region in regions]
        return {"resourceTypes": [{"resourceType": "virtualMachines", "locations": regions, "zoneMappings": zones}]}

    def _require(self, scope: str | None) -> None:
        if scope:
            self._context.store.get(f"/subscriptions/{cloud.SUBSCRIPTION}{scope}")

    def _is_free(self, label: str, region: str) -> bool:
        addresses = (each for each in self._context.store.all(kinds.PUBLIC_ADDRESS) if each["location"] == region)
        labels = {dig(each, "properties.dnsSettings.domainNameLabel") for each in addresses}
        return label not in labels | self._faults.subjects("taken-name")

    def _is_denied(self, action: str) -> bool:
        return any(fnmatchcase(action.lower(), pattern) for pattern in self._faults.subjects("denied-right"))

    def _is_registered(self, name: str) -> bool:
        return name.lower() not in self._faults.subjects("unregistered")

    def _state(self, name: str) -> str:
        return "Registered" if self._is_registered(name) else "NotRegistered"
