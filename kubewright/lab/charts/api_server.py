"""etcd and a real API server with no cluster around them, on the loopback of a network namespace of their own."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..commands import run
from ..errors import LabError
from ..seal import why_machines_cannot_boot
from ..supply.debian import ensure_debian
from ..supply.programs import ensure_helm, ensure_kubernetes

_START_SECONDS = 120
_MORTAL = ("setpriv", "--pdeathsig", "KILL")


@dataclass(frozen=True)
class LoneApi:
    pid: int
    environment: Mapping[str, str]

    def run(self, *command: str | Path, text_in: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        """Runs a command with helm, kubectl and jq on the PATH, and no network but the API server's."""
        words = ["nsenter", f"--target={self.pid}", "--net", "--", *map(str, command)]
        return subprocess.run(
            words, input=text_in, env={**self.environment, **variables}, capture_output=True, text=True
        )


@contextmanager
def lone_api(version: str, folder: Path) -> Iterator[LoneApi]:
    if why_machines_cannot_boot():
        raise LabError("An API server runs here only as root, on x86-64 Linux.")
    kubernetes, etcd = ensure_kubernetes(version), ensure_debian().parts / "usr/bin/etcd"
    environment = {
        "PATH": f"{kubernetes}:{ensure_helm().parent}:{os.environ['PATH']}",
        "HOME": str(folder),
        "KUBECONFIG": str(_write_credentials(folder)),
    }
    with ExitStack() as stack:
        log = stack.enter_context((folder / "api.log").open("w"))

        def start(*command: str | Path) -> subprocess.Popen[bytes]:
            process = stack.enter_context(
                subprocess.Popen([*_MORTAL, *command], env=environment, stdout=log, stderr=log)
            )
            stack.callback(process.kill)
            return process

        store = start(
            "unshare",
            "--net",
            "sh",
            "-c",
            'ip link set lo up && exec "$@"',
            "sh",
            etcd,
            "--unsafe-no-fsync",
            "--data-dir",
            folder / "etcd",
        )
        deadline = time.monotonic() + _START_SECONDS
        # Nothing may enter it while it still has the host's network.
        while store.poll() is None and Path(f"/proc/{store.pid}/comm").read_text() != "etcd\n":
            time.sleep(0.02)
        api = LoneApi(store.pid, environment)
        server = start(
            "nsenter", f"--target={store.pid}", "--net", "--", kubernetes / "kube-apiserver", *_flags(folder)
        )
        while api.run("kubectl", "get", "--raw", "/readyz").returncode:
            if store.poll() is not None or server.poll() is not None or time.monotonic() > deadline:
                raise LabError(f"The API server did not start:\n{(folder / 'api.log').read_text()[-2000:]}")
            time.sleep(0.3)
        yield api


def _flags(folder: Path) -> list[str]:
    flags = {
        "etcd-servers": "http://127.0.0.1:2379",
        "bind-address": "127.0.0.1",
        "advertise-address": "192.0.2.1",
        "endpoint-reconciler-type": "none",
        "service-cluster-ip-range": "10.0.0.0/16",
        "allow-privileged": "true",
        "cert-dir": folder,
        "token-auth-file": folder / "tokens.csv",
        "service-account-issuer": "https://kubernetes.default.svc",
        "service-account-key-file": folder / "accounts.key",
        "service-account-signing-key-file": folder / "accounts.key",
    }
    return [f"--{name}={value}" for name, value in flags.items()]


def _write_credentials(folder: Path) -> Path:
    token, path = secrets.token_hex(16), folder / "kubeconfig"
    run("openssl", "ecparam", "-genkey", "-noout", "-name", "prime256v1", "-out", folder / "accounts.key")
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    cluster = {"server": "https://127.0.0.1:6443", "certificate-authority": str(folder / "apiserver.crt")}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": "lab", "user": {"token": token}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        "current-context": "lab",
    }
    path.touch(0o600)
    path.write_text(json.dumps(config))
    return path
