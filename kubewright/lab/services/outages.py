"""The answer of a service that has been told to fail."""

from http import HTTPStatus

from ..faults import Faults, Service
from .web import Response, json_response


def refusal(faults: Faults, service: Service) -> Response | None:
    if fault := faults.find("failing-service", service):
        status = HTTPStatus(int(fault.value))
        code = "AuthorizationFailed" if status == HTTPStatus.FORBIDDEN else status.phrase.replace(" ", "")
        return json_response(status, {"error": {"code": code, "message": "A fault of the lab."}})
    return None
