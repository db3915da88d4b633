"""Projects as `kubewright init` makes them."""

import base64
import subprocess

from .lab import KUBEWRIGHT
from .models import pool

# In the order in which they stand in the model.
SECRETS = (
    base64.b64encode(b"0123456789abcdef" * 2).decode(),
    "apiVersion: v1\nkind: Secret\nmetadata: {name: mine, namespace: default}\nstringData: {word: hunter2}\n",
    "password=swordfish",
    "the principal's own word",
    "Correct-horse-9",
    "--key opensesame",
)
WITH_SECRETS = {
    "K.etcdEncryptionKey": SECRETS[0],
    "K.useManagedIdentity": False,
    "K.addons": [{"name": "metrics-server", "enabled": False}, {"name": "mine", "data": SECRETS[1]}],
    "P.agentPoolProfiles": [
        pool("win", osType="Windows"),
        pool("files", customFiles=[{"dest": "/etc/a", "content": "a"}, {"dest": "/etc/b", "content": SECRETS[2]}]),
    ],
    "M.extensions": [{"name": "hello"}],
    "P.servicePrincipalProfile": {"clientId": "11111111-2222-4333-8444-555555555555", "secret": SECRETS[3]},
    "P.windowsProfile": {"adminUsername": "azureuser", "adminPassword": SECRETS[4]},
    "P.extensionProfiles": [{"name": "hello", "content": "#!/bin/sh\necho hello\n", "extensionParameters": SECRETS[5]}],
}


def kubewright(*words, **options):
    return subprocess.run([KUBEWRIGHT, *map(str, words)], capture_output=True, text=True, **options)
