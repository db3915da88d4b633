"""Usage: writer.py KUBECONFIG NAME STOP-FILE. Prints a line for each acknowledged write. It runs inside the lab."""

import base64
import http.client
import json
import ssl
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import cache
from itertools import count
from pathlib import Path

import yaml


@cache
def endpoint(kubeconfig):
    config = yaml.safe_load(kubeconfig)
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    context = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    with tempfile.NamedTemporaryFile() as pair:
        pair.write(b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
        pair.flush()
        context.load_cert_chain(pair.name)
    return cluster["server"].removeprefix("https://"), context


def call(kubeconfig, method, path, body=None):
    """A new connection each time, so that each call passes the load balancer."""
    host, context = endpoint(kubeconfig.read_text())
    with closing(http.client.HTTPSConnection(host, timeout=2, context=context)) as connection:
        connection.request(
            method,
            f"/api/v1/namespaces/default/{path}",
            body and json.dumps(body),
            {"Content-Type": "application/json"},
        )
        response = connection.getresponse()
        if response.status >= 300:
            raise OSError(response.status)
        return json.load(response)


def main(kubeconfig, name, stop):
    for number in count():
        line, is_last = {}, stop.exists()
        with suppress(OSError, http.client.HTTPException):
            call(kubeconfig, "POST", "configmaps", {"metadata": {"name": f"{name}-{number}", "labels": {"load": name}}})
            line = {"name": f"{name}-{number}", "time": time.monotonic()}
            pods = call(kubeconfig, "GET", "pods?labelSelector=app%3Dguarded")["items"]
            line["ready"] = sum(
                pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"] for pod in pods
            )
        if line:
            print(json.dumps(line), flush=True)
        if is_last:
            return
        time.sleep(0.5)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
