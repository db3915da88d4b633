"""Requests to the lab's services, as a machine would send them."""

import json
from email.message import Message

from kubewright.lab import cloud
from kubewright.lab.services.identity.tokens import issue_token
from kubewright.lab.services.resource_manager import answer_resource_manager
from kubewright.lab.services.run_action import RunActions
from kubewright.lab.services.web import Request


def request(method, path, headers, body=b"", host="", **query):
    message = Message()
    for name, value in headers.items():
        message[name] = value
    return Request(method, host, path, {"api-version": "1", **query}, message, body, "10.0.1.4")


def call(manager, principal, method, path, body=None, audience=cloud.RESOURCE_MANAGER_AUDIENCE):
    headers = {"Authorization": f"Bearer {issue_token(principal, audience)}", "Content-Type": "application/json"}
    response = answer_resource_manager(
        manager, RunActions(manager.context), request(method, path, headers, json.dumps(body).encode())
    )
    return json.loads(response.body)["error"]["code"] if response.status >= 400 else response.status
