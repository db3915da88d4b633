"""The three ways in which a bundle reaches a machine: custom data, a Run Command and an extension."""

import base64
import json
import shlex
from collections.abc import Mapping

import deflate

from kubewright.plan.names import digest
from kubewright.plan.types import Machine, Plan, Pool

from .actions.join import node_secrets, prepare_bundle
from .assets import script, template
from .bundles import Bundle
from .identity.kubeconfigs import bootstrap_kubeconfig
from .machines.ignition import ignition_config

MOST_CUSTOM_DATA_BYTES = 65_535
# Custom Script's documented limit. Run Command's is not documented, so it is held to the same.
MOST_SCRIPT_BYTES = 256 * 1024
# A Run Command's secrets arrive in one environment variable, and Linux limits that, with its name, to 128 KiB.
MOST_SECRETS_BYTES = 128 * 1024 - 32
_COMPRESSION_LEVEL = 6
SECRETS_PARAMETER = "KUBEWRIGHT_SECRETS"


def custom_data(plan: Plan, machine: Machine) -> str:
    # A script that must come before anything else travels as a secret, so such a machine waits for its keys.
    waits = any(hook.stage == "before" for hook in machine.hooks)
    folder, files = "/opt/kubewright/first-boot", {} if waits else prepare_bundle(plan, machine).files
    if machine.distro.first_boot == "ignition":
        return ignition_config(folder, files)
    return template("cloud-config.yaml", folder=folder, files=files)


def launch_script(bundle: Bundle, secrets: Mapping[str, object] | None = None) -> str:
    """The script that unpacks a bundle and runs it.

    It is compressed with libdeflate, because Python's zlib differs between builds, which a preview would show as a
    change.
    """
    files = {**bundle.files, **({"secrets.json": json.dumps(secrets) + "\n"} if secrets else {})}
    parts = []
    for path, text in files.items():
        # Quoted, so nothing is expanded; and made from the text, so the text cannot hold it.
        end = f"END_{digest(text)[:32]}"
        parts.append(f"unpack {shlex.quote(path)} <<'{end}'\n{text}{end}\n")
    packed = base64.encodebytes(deflate.gzip_compress("".join(parts).encode(), _COMPRESSION_LEVEL)).decode()
    return f"{script('launcher.sh')}\nunpack_all <<'END_OF_BUNDLE'\n{packed}END_OF_BUNDLE\nrun {bundle.action}\n"


def join_secrets(plan: Plan, pool: Pool, ca: str, token_secret: str) -> dict[str, object]:
    kubeconfig = bootstrap_kubeconfig(pool, ca, token_secret)
    files = {"/etc/kubernetes/pki/ca.crt": ca, "/etc/kubernetes/bootstrap-kubelet.conf": kubeconfig}
    return {"files": files, **node_secrets(plan, pool.machine)}


def extension_script(bundle: Bundle, secrets: Mapping[str, object]) -> str:
    """The script of a scale set's extension. It holds the pool's token, so it belongs in protected settings."""
    return encoded(launch_script(bundle, secrets))


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
