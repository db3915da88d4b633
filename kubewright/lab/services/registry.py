"""A private container registry, which holds Docker Hub's busybox under any name. A pull needs a token and AcrPull."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl

from .. import cloud
from ..azure import documents as kinds
from ..azure.identity.roles import is_allowed
from ..azure.store import Store
from ..folder import LabFolder
from .identity.tokens import caller, holder, issue_token
from .mirror import answer_mirror
from .web import Request, Response, json_response

REGISTRY_SUFFIX = f"azurecr.{cloud.DOMAIN}"


def answer_registry(folder: LabFolder, store: Store, request: Request) -> Response:
    name, form = request.host.partition(".")[0], dict(parse_qsl(request.body.decode()))
    registry = next((found for found in store.all(kinds.REGISTRY) if found["name"].lower() == name), None)
    refreshing, pulling = f"refresh:{request.host}", f"pull:{request.host}"
    principal: str | None
    if registry is None:
        return Response(404)
    if request.path == "/oauth2/exchange":
        principal = holder(form.get("access_token", ""), cloud.RESOURCE_MANAGER_AUDIENCE)
        if principal and (form.get("grant_type"), form.get("service")) == ("access_token", request.host):
            return json_response(200, {"refresh_token": issue_token(principal, refreshing)})
    elif request.path == "/oauth2/token":
        principal = holder(form.get("password", ""), refreshing)
        if principal and is_allowed(store, principal, f"{kinds.REGISTRY}/pull/read", registry["id"]):
            return json_response(200, {"access_token": issue_token(principal, pulling)})
    elif caller(request, pulling):
        path = re.sub(r"^/v2/.+/(?=manifests/|blobs/)", "/v2/library/busybox/", request.path)
        return answer_mirror(folder, replace(request, path=path, query={"ns": "docker.io"}))
    challenge = f'Bearer realm="https://{request.host}/oauth2/token",service="{request.host}"'
    return Response(401, headers={"WWW-Authenticate": challenge})
