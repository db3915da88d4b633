"""Entra ID's token endpoint, for an application with a client secret."""

from urllib.parse import parse_qsl

from kubewright.lab import cloud
from kubewright.lab.azure.identity.directory import find_principal, has_secret
from kubewright.lab.azure.store import Store
from kubewright.lab.services.web import Request, Response, json_response

from .tokens import issue_token


def answer_sign_in(store: Store, request: Request) -> Response:
    tenant, _, path = request.path[1:].partition("/")
    form = dict(parse_qsl(request.body.decode()))
    if (request.method, path) != ("POST", "oauth2/v2.0/token"):
        return Response(404)
    if tenant != cloud.TENANT:
        return _error(400, "invalid_request", f"AADSTS90002: Tenant '{tenant}' not found.")
    if form.get("grant_type") != "client_credentials":
        return _error(400, "unsupported_grant_type", "AADSTS70003: The app requested an unsupported grant type.")
    principal = find_principal(store, form.get("client_id", ""))
    if principal is None:
        return _error(400, "unauthorized_client", "AADSTS700016: The application was not found in the directory.")
    if not has_secret(principal, form.get("client_secret", "")):
        return _error(401, "invalid_client", "AADSTS7000215: Invalid client secret provided.")
    if form.get("scope") != f"{cloud.RESOURCE_MANAGER_AUDIENCE}.default":
        return _error(400, "invalid_scope", "AADSTS70011: The provided value for 'scope' is not valid.")
    token = issue_token(principal["properties"]["principalId"], cloud.RESOURCE_MANAGER_AUDIENCE)
    return json_response(200, {"access_token": token, "expires_in": 3599, "token_type": "Bearer"})


def _error(status: int, code: str, description: str) -> Response:
    return json_response(status, {"error": code, "error_description": description})
