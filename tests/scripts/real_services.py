"""Runs the node scripts' libraries against a real server, on the loopback of namespaces of their own."""

import json
import os
import shlex
import subprocess

from tests.support.models import ROOT

# The libraries, under a scratch root.
PRELUDE = f"""
set -euo pipefail
ip link set lo up
export ROOT=$PWD/root RUN=$PWD/run BUNDLE=$PWD
mkdir -p "$ROOT/var/lib/kubewright" "$RUN"
for library in {ROOT}/scripts/linux/lib/*/*.sh; do source "$library"; done
exec 3>&1
"""


def make_certificate(folder, addresses):
    """One that is its own CA, and serves these addresses as a server and as a client."""
    names = ",".join(f"IP:{address}" for address in addresses)
    command = shlex.split(
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout tls.key -out tls.crt -addext"
    )
    subprocess.run([*command, f"subjectAltName={names}"], cwd=folder, check=True, capture_output=True)


def run_sealed(folder, document, script, **variables):
    """Whatever the script starts ends with it."""
    (folder / "node.json").write_text(json.dumps(document))
    command = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-c", PRELUDE + script]
    environment = {"PATH": os.environ["PATH"], **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, (result.stdout + result.stderr)[-4000:]
    return result.stdout
