"""The wire server and the host's plugin for the guest agent, from which a machine gets its extensions.

Written from what their clients read: WALinuxAgent 2.12's common/protocol/{goal_state,wire,hostplugin}.py and
extensions_goal_state_from_extensions_config.py, and cloud-init 25.1's sources/helpers/azure.py.
"""

import base64
import json
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from .. import cloud
from ..azure.documents import Document
from ..azure.network.topology import Port, port_at
from ..azure.store import Store
from ..supply.handlers import handler_package
from .goal_states import GoalState, TenantCertificate
from .web import Request, Response, json_response

HANDLER_VERSION = "1.0.0"
_PROTOCOL = "2012-11-30"
_ADDRESS = f"http://{cloud.HOST_ADDRESS}"
_CONFIGS = {
    "HostingEnvironmentConfig": "hostingEnvironmentConfig",
    "SharedConfig": "sharedConfig",
    "ExtensionsConfig": "extensionsConfig",
    "Certificates": "certificates",
}


class WireServer:
    """The host endpoint that guest agents talk to.

    Like Azure's, it gives whoever calls from a VM's address that VM's protected settings, and their key.
    `run_command_program` gives the real handler of Run Command, if the lab has it by then.
    """

    def __init__(
        self, store: Store, folder: Path, run_command_program: Callable[[], Path | None] = lambda: None
    ) -> None:
        folder.mkdir(exist_ok=True)
        self._store = store
        self._folder = folder
        self._run_command_program = run_command_program
        self._certificate = TenantCertificate(folder / "tenant.pfx")
        self._lock = threading.Lock()
        self._goal_states: dict[str, GoalState] = {}

    def goal_state(self, machine: Document) -> GoalState:
        vm_id = machine["properties"]["vmId"]
        with self._lock:
            if vm_id not in self._goal_states:
                self._goal_states[vm_id] = GoalState(self._folder / f"{vm_id}.json", self._certificate)
            return self._goal_states[vm_id]

    def answer(self, vnet_id: str, request: Request) -> Response:
        port = port_at(self._store, vnet_id, request.client)
        if port is None:
            return Response(403)
        machine, goal = port.machine, self.goal_state(port.machine)
        match request.method, request.path.strip("/").split("/"), request.query.get("comp"):
            case "GET", [""], "versions":
                version = f"<Version>{_PROTOCOL}</Version>"
                return _xml(f"<Versions><Preferred>{version}</Preferred><Supported>{version}</Supported></Versions>")
            case "GET", ["machine"], "goalstate":
                return _xml(_goal_state(machine, goal))
            case "GET", ["machine", "plugins"], "nmagent" if request.query.get("type") == "getinterfaceinfov1":
                return _xml(_interfaces(port))
            case "GET", ["machine", _], "config":
                return self._config(machine, goal, request)
            case "POST", ["machine"], "health" if b"<State>Ready</State>" in request.body:
                goal.mark_provisioned()
                return Response(200)
            case ("POST", ["machine"] | ["HealthService"], _) | ("GET", ["health"], None):
                return Response(200)
            case "GET", ["versions"], None:
                return json_response(200, {"versions": ["2015-09-01"]})
            case "PUT", ["status"], None:
                goal.report(json.loads(base64.b64decode(json.loads(request.body)["content"])))
                return Response(200)
            case "GET", ["extensions", handler, "manifest.xml"], None:
                return _xml(_manifest(handler))
            case "GET", ["extensions", handler, "handler.zip"], None:
                return Response(200, handler_package(handler, self._run_command_program()))
        return Response(404)

    def _config(self, machine: Document, goal: GoalState, request: Request) -> Response:
        name = quoteattr(machine["name"])
        match request.query.get("type"):
            case "hostingEnvironmentConfig":
                parts = f"<Deployment name={name}/><Incarnation instance={name}/><Role name={name}/>"
                return _xml(f"<HostingEnvironmentConfig>{parts}</HostingEnvironmentConfig>")
            case "sharedConfig":
                return _xml("<SharedConfig/>")
            case "extensionsConfig":
                return _xml(_extensions_config(goal.handlers))
            case "certificates" if transport := request.headers.get("x-ms-guest-agent-public-x509-cert"):
                data = self._certificate.wrapped_for(transport)
                parts = f"<Format>Pkcs7BlobWithPfxContents</Format><Data>{data}</Data>"
                return _xml(f"<CertificateFile>{parts}</CertificateFile>")
        return Response(400)


def _interfaces(port: Port) -> str:
    """A NIC's addresses, as azure-container-networking's ipam/azure.go reads them."""
    addresses = "".join(
        f'<IPAddress Address="{address}" IsPrimary="{str(address == port.address).lower()}"/>'
        for address in port.of_version(4)
    )
    subnet = f'<IPSubnet Prefix="{port.networks[4]}">{addresses}</IPSubnet>'
    mac_address = port.mac_address.replace(":", "").upper()
    return f'<Interfaces><Interface MacAddress="{mac_address}" IsPrimary="true">{subnet}</Interface></Interfaces>'


def _goal_state(machine: Document, goal: GoalState) -> str:
    vm_id = machine["properties"]["vmId"]
    links = "".join(
        f"<{tag}>{_ADDRESS}/machine/{vm_id}?comp=config&amp;type={kind}</{tag}>" for tag, kind in _CONFIGS.items()
    )
    instance = (
        f"<InstanceId>{vm_id}.{escape(machine['name'])}</InstanceId><State>Started</State>"
        f"<Configuration>{links}<ConfigName>{vm_id}.xml</ConfigName></Configuration>"
    )
    return (
        f"<GoalState><Version>{_PROTOCOL}</Version><Incarnation>{goal.incarnation}</Incarnation>"
        f"<Container><ContainerId>{vm_id}</ContainerId>"
        f"<RoleInstanceList><RoleInstance>{instance}</RoleInstance></RoleInstanceList></Container></GoalState>"
    )


def _extensions_config(handlers: Mapping[str, Mapping[str, Document]]) -> str:
    plugins, settings = "", ""
    for handler, extensions in handlers.items():
        plugin = f'Plugin name="{handler}" version="{HANDLER_VERSION}"'
        plugins += f'<{plugin} state="enabled" location="{_ADDRESS}/extensions/{handler}/manifest.xml"/>'
        settings += f"<{plugin}>{''.join(_runtime_settings(*item) for item in extensions.items())}</Plugin>"
    return (
        f"<Extensions><Plugins>{plugins}</Plugins><PluginSettings>{settings}</PluginSettings>"
        f'<StatusUploadBlob statusBlobType="BlockBlob">{_ADDRESS}/status-blob</StatusUploadBlob></Extensions>'
    )


def _runtime_settings(name: str, extension: Document) -> str:
    text = escape(json.dumps({"runtimeSettings": [{"handlerSettings": extension["settings"]}]}))
    tag, named = ("ExtensionRuntimeSettings", f" name={quoteattr(name)}") if name else ("RuntimeSettings", "")
    return f'<{tag} seqNo="{extension["sequence"]}"{named}>{text}</{tag}>'


def _manifest(handler: str) -> str:
    package = f"<Version>{HANDLER_VERSION}</Version><Uris><Uri>{_ADDRESS}/extensions/{handler}/handler.zip</Uri></Uris>"
    return f"<PluginVersionManifest><Plugins><Plugin>{package}</Plugin></Plugins></PluginVersionManifest>"


def _xml(text: str) -> Response:
    return Response(200, f'<?xml version="1.0" encoding="utf-8"?>{text}'.encode(), {"Content-Type": "text/xml"})
