"""A real API server on loopback, with the command that kubeadm makes of a master's bundle."""

import base64
import http.client
import json
import socket
import ssl
import subprocess
from contextlib import ExitStack, closing

import yaml
from cryptography.hazmat.primitives.asymmetric import rsa

from kubewright.lab.supply.debian import ensure_debian
from kubewright.lab.supply.programs import ensure_kubernetes
from kubewright.render.actions.converge import converge_bundle
from kubewright.render.identity.encryption import ENCRYPTION_CONFIG, encryption_config

from .certificates import AUTHORITY, CLIENT, SERVER, Pair, names
from .lab import eventually

# These concern the network around a master. Everything else is as a master would have it.
_LEFT_OUT = ("--etcd-", "--secure-port", "--kubelet-client", "--proxy-client", "--requestheader")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class ApiServer(ExitStack):
    def __init__(self, root, plan, variables):
        super().__init__()
        self.root, self._plan, self._variables = root, plan, variables
        self._port, self._etcd_port = _free_port(), _free_port()
        self._programs = ensure_kubernetes(plan.software.kubernetes)
        self.bundle = converge_bundle(plan, plan.masters.slots[0]).files

    def start(self):
        self._write_files()
        etcd, peer = f"http://127.0.0.1:{self._etcd_port}", f"http://127.0.0.1:{_free_port()}"
        urls = [f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}"]
        self._run("etcd", [ensure_debian().parts / "usr/bin/etcd", f"--data-dir={self.root}/etcd", *urls])
        local = [f"--etcd-servers={etcd}", f"--secure-port={self._port}", "--bind-address=127.0.0.1"]
        process = self._run("api", [self._programs / "kube-apiserver", *self._flags(), *local])

        def is_ready():
            if process.poll() is not None:
                raise RuntimeError((self.root / "api.log").read_text()[-2000:])
            try:
                assert self.call("GET", "/readyz")[0] == 200
            except OSError as error:
                raise AssertionError(error) from None

        eventually(is_ready, 90)

    def call(self, method, path, body=None, token=None):
        """As system:masters, unless a token is given."""
        tls = ssl.create_default_context(cafile=self.root / "etc/kubernetes/pki/ca.crt")
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        if not token:
            tls.load_cert_chain(self.root / "admin.pem")
        with closing(http.client.HTTPSConnection("127.0.0.1", self._port, context=tls, timeout=20)) as connection:
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        return response.status, json.loads(text) if text.startswith("{") else text

    def stored(self, key):
        with closing(http.client.HTTPConnection("127.0.0.1", self._etcd_port, timeout=20)) as connection:
            connection.request("POST", "/v3/kv/range", json.dumps({"key": base64.b64encode(key.encode()).decode()}))
            return base64.b64decode(json.load(connection.getresponse())["kvs"][0]["value"])

    def _moved(self, text):
        return text.replace("/etc/kubernetes", f"{self.root}/etc/kubernetes").replace("/var/log", f"{self.root}/log")

    def _write_files(self):
        authority = Pair("CN=ca", AUTHORITY)
        server = Pair("CN=api", SERVER, names("127.0.0.1"), signer=authority)
        admin = Pair("CN=admin,O=system:masters", CLIENT, signer=authority)
        accounts = Pair("CN=sa", key=rsa.generate_private_key(65537, 2048))
        pki = {"ca.crt": authority.certificate, "apiserver.crt": server.certificate, "apiserver.key": server.key}
        pki |= {"sa.key": accounts.key, "sa.pub": accounts.certificate}
        files = {name.removeprefix("files"): text for name, text in self.bundle.items() if name.startswith("files/")}
        files |= {f"/etc/kubernetes/pki/{name}": text for name, text in pki.items()}
        files |= {
            "/admin.pem": admin.key + admin.certificate,
            ENCRYPTION_CONFIG: encryption_config(self._plan.identity.encryption, base64.b64encode(bytes(32)).decode()),
            "/kubeadm.yaml": self._moved(f"{self.bundle['kubeadm/init.json']}---\n")
            + self.bundle["kubeadm/cluster.json"],
        }
        for name, text in files.items():
            (self.root / name[1:]).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name[1:]).write_text(text)

    def _flags(self):
        phase = ["init", "phase", "control-plane", "apiserver", "--dry-run", "--config", self.root / "kubeadm.yaml"]
        variables = {"KUBEADM_INIT_DRYRUN_DIR": str(self.root)}
        result = subprocess.run([self._programs / "kubeadm", *phase], env=variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        (self.container,) = yaml.safe_load((self.root / "kube-apiserver.yaml").read_text())["spec"]["containers"]
        return [self._moved(flag) for flag in self.container["command"][1:] if not flag.startswith(_LEFT_OUT)]

    def _run(self, name, command):
        log = self.enter_context((self.root / f"{name}.log").open("w"))
        process = self.enter_context(subprocess.Popen(command, env=self._variables, stdout=log, stderr=log))
        self.callback(process.kill)
        return process
