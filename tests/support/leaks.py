"""Looking for secrets, also where they are packed."""

import base64
import gzip
import re


def decodings(text, depth=3):
    """The text, and whatever is packed in it as base64 or gzip."""
    yield text
    # A script has its bundle in lines of 76 characters, and JSON escapes their ends.
    joined = re.sub(r"(?<=[A-Za-z0-9+/]{76})(\\n|\n)(?!END_OF)", "", text.replace("'END_OF_BUNDLE'\\n", " "))
    for run in set(re.findall(r"[A-Za-z0-9+/]{20,}={0,2}", joined)) if depth else ():
        if len(run) % 4 == 0:
            raw = base64.b64decode(run)
            unpacked = gzip.decompress(raw) if raw.startswith(b"\x1f\x8b\x08") else raw
            yield from decodings(unpacked.decode("latin-1"), depth - 1)


def assert_no_leak(lab, secrets, *more):
    """In what the lab printed, Azure's resources with their custom data, the machines' logs, or Pulumi's state."""
    files = (path for path in (lab.folder / "backend").rglob("*.json*") if not path.name.endswith(".attrs"))
    # Each update leaves copies of the state, most of whose lines are the same.
    state = "\n".join({line for path in files for line in path.read_text().splitlines()})
    read_logs = "cat /var/log/kubewright/* /var/log/cloud-init*.log; journalctl --no-pager"
    logs = [lab.shell(node, read_logs) for node in lab.masters() + lab.agents()]
    resources = lab.run("resources").stdout
    assert "ciphertext" in state
    assert "ensure_download" in "".join(decodings(resources)), "the search must see inside custom data"
    assert "ensure_etcd_data" in "".join(decodings(resources)), "and inside the steps' scripts"
    for text in [state, *logs, resources, *lab.printed, *more]:
        for view in decodings(text):
            assert not [secret for secret in [*secrets, "PRIVATE KEY-----"] if secret in view]
