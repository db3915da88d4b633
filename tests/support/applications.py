"""A user's first applications: a web server behind a Service, and its visitors."""

import json
import re
import socket
import subprocess
import urllib.request
from contextlib import contextmanager

from .clients import running_client
from .cluster import pod_spec
from .lab import eventually


def parts_of(lab):
    return {part["name"]: part for part in json.loads(lab.run("parts").stdout)}


def deployment(name, spec, replicas=1):
    template = {"metadata": {"labels": {"app": name}}, "spec": spec}
    body = {"selector": {"matchLabels": {"app": name}}, "template": template, "replicas": replicas}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": body}


def disruption_budget(name, least):
    spec = {"selector": {"matchLabels": {"app": name}}, "minAvailable": least}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec}


def start_web_servers(lab, name="web"):
    """Two that answer with their pod's name. As the docs advise, each goes on serving until the probes have noticed."""
    spec = pod_spec("hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp", terminationGracePeriodSeconds=21)
    spec["containers"][0] |= {
        "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 2},
        "lifecycle": {"preStop": {"sleep": {"seconds": 20}}},
    }
    lab.apply(deployment(name, spec, 2), disruption_budget(name, 1))
    lab.run("kubectl", "rollout", "status", f"deployment/{name}", "--timeout=180s")


def expose(lab, name, *, internal=False, **settings):
    """Returns the address of a new LoadBalancer Service for the web servers."""
    annotations = {"service.beta.kubernetes.io/azure-load-balancer-internal": "true"} if internal else {}
    spec = {"type": "LoadBalancer", "selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": 8080}], **settings}
    lab.apply(
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name, "annotations": annotations}, "spec": spec}
    )

    def address():
        ingress = lab.get("service", name)["status"]["loadBalancer"].get("ingress")
        assert ingress, lab.kubectl("events", "--for", f"service/{name}")
        return ingress[0]["ip"]

    return eventually(address)


def visited(lab, address):
    """Yields a list that afterwards has the outcome of each request that a client on the internet made meanwhile."""
    return running_client(lab, "visitor.py", address, address)


@contextmanager
def forwarding(lab, *words):
    """Yields the port that a command says it listens on. Afterwards the command is ended, and the port is closed."""
    options = {"env": lab.environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(lab.command(*words), **options) as process:
        try:
            said = process.stdout.readline()
            found = re.search(r"127\.0\.0\.1:(\d+)", said)
            assert found, said
            yield int(found[1])
        finally:
            process.terminate()

    def is_closed():
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", int(found[1])))

    eventually(is_closed, 10)


def fetch(port):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}").read()
    except OSError as error:
        raise AssertionError(error) from None
