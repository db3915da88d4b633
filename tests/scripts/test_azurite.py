"""The node scripts' blob calls, judged by Azurite, Microsoft's own emulator of blob storage."""

import base64
import json
import shutil
import time

import pytest

from kubewright.lab.commands import run
from kubewright.lab.seal import why_machines_cannot_boot
from kubewright.lab.supply.cache import built
from tests.scripts.real_services import make_certificate, run_sealed

pytestmark = pytest.mark.long

# The last that runs on Node.js 20.
VERSION = "3.35.0"
SCENARIO = r"""
"$AZURITE" --silent --oauth basic --cert tls.crt --key tls.key \
  --inMemoryPersistence --disableTelemetry >azurite.log 2>&1 &
export CURL_CA_BUNDLE=$PWD/tls.crt
echo "Authorization: Bearer $TOKEN" >"$RUN/storage.header"
set_deadline 60
wait_for Azurite "" marker_request
echo "without a container: $(marker_state)"
blob_request '?restype=container' /dev/null --request PUT --header 'Content-Length: 0' && blob_is 201
echo "at first: $(marker_state)"
try_write_marker && try_write_marker
echo "once written: $(marker_state)"

mkdir -p "$SNAPSHOTS"
for day in 1 2 3 4 5; do
  echo "day $day" >body
  { cat body && openssl dgst -sha256 -binary body; } | gzip >"$SNAPSHOTS/snapshot.db.gz"
  try_upload_snapshot "2026010${day}T000000Z-scheduled.db.gz"
done
try_delete_snapshot 20260101T000000Z-scheduled.db.gz && try_delete_snapshot 20260101T000000Z-scheduled.db.gz
SNAPSHOTS_A_PAGE=1
fetch_snapshot
echo "listed: $(wc -l <"$RUN/snapshots"), latest: $(head -n 1 "$SNAPSHOTS/snapshot.db")"

echo "Authorization: Bearer $FOREIGN_TOKEN" >"$RUN/storage.header"
echo "for another audience: $(marker_state)"
"""


def token(audience):
    """Azurite checks a token's audience, issuer and dates, and no signature."""
    now = int(time.time())
    claims = {"aud": audience, "iss": "https://sts.windows.net/a/", "iat": now - 60, "nbf": now - 60, "exp": now + 3600}
    parts = (json.dumps(part).encode() for part in ({"alg": "RS256", "typ": "JWT"}, claims, "unsigned"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def test_the_marker_and_the_snapshots_are_written_paged_read_and_deleted(tmp_path, cannot_run):
    if obstacle := why_machines_cannot_boot() or (not shutil.which("npm") and "Azurite needs Node.js and npm."):
        cannot_run(obstacle)
    home = built(
        f"azurite-{VERSION}",
        "Installing Azurite",
        lambda folder: run("npm", "install", "--ignore-scripts", "--prefix", folder, f"azurite@{VERSION}"),
    )
    make_certificate(tmp_path, ["127.0.0.1"])
    output = run_sealed(
        tmp_path,
        {"epoch": 0, "restore": "latest", "azure": {"container": "https://127.0.0.1:10000/devstoreaccount1/etcd"}},
        SCENARIO,
        AZURITE=home / "node_modules/.bin/azurite-blob",
        TOKEN=token("https://storage.azure.com/"),
        FOREIGN_TOKEN=token("https://management.azure.com/"),
    )
    expected = ["without a container: unknown", "at first: absent", "once written: present"]
    expected += ["listed: 4, latest: day 5", "for another audience: unknown"]
    assert [line for line in output.splitlines() if line in expected] == expected
