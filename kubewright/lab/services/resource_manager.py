"""Resource Manager's REST interface, for the calls that machines make. Each needs a role, on linked scopes too."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from .. import cloud
from ..azure import documents as kinds
from ..azure.documents import Document, dig, type_of
from ..azure.errors import AzureError, not_modelled, refuse_if
from ..azure.identity.roles import is_allowed, linked_actions
from ..azure.manager import Finish, ResourceManager
from ..azure.rest.async_operations import STATUSES
from ..azure.rest.partial_writes import entity_tag, is_backend_pool, whole_write
from ..azure.store import find_part
from .identity.tokens import caller
from .run_action import OPERATIONS, RunActions
from .web import Request, Response, json_response

# Small, so that a caller that ignores nextLink is found out.
_PAGE = 2
# What cloud-provider-azure's pkg/azclient/cloud.go reads of a cloud, before it signs in.
_ENDPOINTS = {
    "name": cloud.NAME,
    "resourceManager": f"https://{cloud.RESOURCE_MANAGER_HOST}/",
    "authentication": {"loginEndpoint": f"https://{cloud.LOGIN_HOST}/", "audiences": [cloud.RESOURCE_MANAGER_AUDIENCE]},
    "suffixes": {"storage": cloud.BLOB_SUFFIX.removeprefix("blob.")},
}


def answer_resource_manager(manager: ResourceManager, actions: RunActions, request: Request) -> Response:
    if request.path == "/metadata/endpoints":
        return json_response(200, [_ENDPOINTS])
    try:
        principal = caller(request, cloud.RESOURCE_MANAGER_AUDIENCE)
        if principal is None:
            raise AzureError(401, "InvalidAuthenticationToken", "The access token is missing, or for another audience.")
        refuse_if("api-version" not in request.query, "MissingApiVersionParameter", "api-version is required.")
        return _Call(manager, actions, request, principal).answer()
    except AzureError as error:
        return json_response(error.status, {"error": {"code": error.code, "message": error.message}})


class _Call:
    def __init__(self, manager: ResourceManager, actions: RunActions, request: Request, principal: str) -> None:
        self._actions = actions
        self._manager = manager
        self._request = request
        self._principal = principal
        self._path = request.path.rstrip("/")

    def answer(self) -> Response:
        method = self._request.method
        if method == "GET" and self._path.startswith(f"{OPERATIONS}/"):
            return self._actions.answer(self._path.rpartition("/")[2])
        if method == "GET" and self._path.startswith(f"{STATUSES}/"):
            return json_response(200, self._manager.operations.status(self._path.rpartition("/")[2]))
        if method == "GET":
            return self._read()
        if method in ("PUT", "PATCH"):
            return self._write()
        if method == "DELETE":
            self._authorize(self._path, "delete")
            return self._accept([self._manager.begin_delete(self._path)])
        subject, _, verb = self._path.rpartition("/")
        kind = type_of(subject).lower() if method == "POST" else ""
        if kind == kinds.SCALE_SET.lower() and verb in ("delete", "start"):
            return self._act_on_instances(subject, verb)
        is_machine = kind in (kinds.VM.lower(), kinds.INSTANCE.lower())
        if is_machine and verb == "restart":
            self._authorize(subject, "restart/action")
            return self._accept([self._manager.begin_restart(subject)])
        if is_machine and verb == "start":
            self._authorize(subject, "start/action")
            self._manager.get(subject)
            return self._accept([partial(self._manager.set_power, subject, True)])
        if is_machine and verb == "runCommand":
            self._authorize(subject, "runCommand/action")
            return self._actions.begin(subject, self._body())
        raise not_modelled(f"{method} on {type_of(self._path)}")

    def _read(self) -> Response:
        query = self._request.query
        if not kinds.group_of(self._path):
            return self._read_subscription()
        self._authorize(self._path, "read")
        instance_view = query.get("$expand") == "instanceView"
        if self._path.count("/") % 2 == 0:
            return json_response(200, self._view(self._path, instance_view))
        items = [_tagged(item) for item in self._manager.collection(self._path, instance_view)]
        if "$filter" in query:
            if not (scale_set := re.fullmatch(r"'virtualMachineScaleSet/id' eq '(.+)'", query["$filter"])):
                raise not_modelled(f"the filter {query['$filter']}")
            wanted = scale_set[1].lower()
            items = [vm for vm in items if dig(vm, "properties.virtualMachineScaleSet.id", "").lower() == wanted]
        start = int(query.get("$skiptoken", 0))
        page: Document = {"value": items[start : start + _PAGE]}
        if start + _PAGE < len(items):
            following = urlencode({**query, "$skiptoken": start + _PAGE})
            page["nextLink"] = f"https://{cloud.RESOURCE_MANAGER_HOST}{self._path}?{following}"
        return json_response(200, page)

    def _read_subscription(self) -> Response:
        """A role anywhere in the subscription lets its holder read the compute provider's zones and sizes."""
        is_open = re.search(r"/providers/Microsoft\.Compute(/skus)?$", self._path, re.IGNORECASE)
        holders = {role["properties"]["principalId"] for role in self._manager.store.all(kinds.ROLE_ASSIGNMENT)}
        if not (is_open and self._principal in holders):
            self._authorize(self._path, "read")
        return json_response(200, self._manager.subscription.answer(self._path, self._request.query, None))

    def _view(self, resource_id: str, instance_view: bool = False) -> Document:
        if not is_backend_pool(resource_id):
            return _tagged(self._manager.get(resource_id, instance_view))
        if pool := find_part(self._view(kinds.parent_of(resource_id) or ""), resource_id):
            return pool
        raise AzureError(404, "NotFound", f"The resource '{resource_id}' was not found.")

    def _write(self) -> Response:
        self._authorize(self._path, "write")
        store, given = self._manager.store, self._body()
        with store.lock:
            resource_id, body = whole_write(store, self._request.method, self._path, given)
            if (tag := self._request.headers.get("If-Match")) and store.find(resource_id):
                is_stale = self._view(resource_id).get("etag", tag) != tag
                refuse_if(is_stale, "PreconditionFailed", "The resource has changed since it was read.", 412)
            # A change of capacity makes NICs, so the whole resource's links count, not only those in the request.
            is_part = resource_id != self._path or type_of(resource_id).lower() == kinds.INSTANCE.lower()
            for action, target in linked_actions(resource_id, given if is_part else body):
                self._require(action, target, "LinkedAuthorizationFailed")
            finish = self._manager.begin_put(resource_id, _untagged(body))
            answer = json_response(200, self._view(self._path))
        return replace(answer, headers={**answer.headers, **self._manager.operations.begin([finish])})

    def _act_on_instances(self, scale_set: str, verb: str) -> Response:
        self._authorize(scale_set, f"{verb}/action")
        self._manager.get(scale_set)
        instances = [f"{scale_set}/virtualMachines/{number}" for number in self._body().get("instanceIds", [])]
        missing = not instances or not all(map(self._manager.store.find, instances))
        refuse_if(missing, "InvalidParameter", "A provided instanceId is not an active instance of the scale set.")
        live = [i for i in instances if self._manager.store.get(i)["properties"]["provisioningState"] != "Deleting"]
        if verb == "start":
            return self._accept([partial(self._manager.set_power, instance, True) for instance in live])
        return self._accept([self._manager.begin_delete(instance) for instance in live])

    def _body(self) -> Document:
        refuse_if(
            self._request.headers.get_content_type() != "application/json", "UnsupportedMediaType", "Use JSON.", 415
        )
        try:
            return dict(json.loads(self._request.body))
        except (TypeError, ValueError):
            raise AzureError(400, "InvalidRequestContent", "The request content is not a JSON object.") from None

    def _authorize(self, scope: str, verb: str) -> None:
        self._require(f"{type_of(scope)}/{verb}", scope, "AuthorizationFailed")

    def _require(self, action: str, scope: str, code: str) -> None:
        allowed = self._principal == cloud.OPERATOR or is_allowed(self._manager.store, self._principal, action, scope)
        refuse_if(not allowed, code, f"The client '{self._principal}' may not perform '{action}' over '{scope}'.", 403)

    def _accept(self, parts: Sequence[Finish]) -> Response:
        return Response(202, headers=self._manager.operations.begin(parts))


def _tagged(answer: Document) -> Document:
    """A network resource's parts have its own tag."""
    if not answer["type"].startswith("Microsoft.Network/"):
        return answer
    tag = {"etag": entity_tag(answer)}
    for pool in answer["properties"].get("backendAddressPools", ()):
        pool |= tag
    return answer | tag


def _untagged(value: Any) -> Any:
    if isinstance(value, list):
        return [_untagged(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: item if key == "tags" else _untagged(item) for key, item in value.items() if key != "etag"}
