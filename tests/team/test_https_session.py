"""The session through which Resource Manager is read, against a server on loopback."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from requests.exceptions import SSLError

from kubewright.https_session import https_session
from tests.support.certificates import AUTHORITY, Pair
from tests.support.issuer import Issuer


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    return Issuer(tmp_path)


def test_the_bundle_is_read_once_for_all_connections(server):
    session = https_session(str(server.authority))
    server.authority.unlink()
    with ThreadPoolExecutor(4) as pool:
        # An unread answer holds its connection, so each request has to open another.
        answers = list(pool.map(lambda _: session.get(server.url, stream=True), range(8)))
    assert [answer.status_code for answer in answers] == [200] * 8
    assert len({answer.raw.connection for answer in answers}) == 8
    assert all(answer.json()["jwks_uri"] == f"{server.url}/keys" for answer in answers)


def test_an_unknown_authority_is_refused_unless_the_environment_names_it(server, monkeypatch):
    with pytest.raises(SSLError, match="CERTIFICATE_VERIFY_FAILED"):
        https_session(None).get(server.url)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(server.authority))
    assert https_session(None).get(server.url).ok


def test_a_certificate_for_another_name_is_refused(server):
    with pytest.raises(SSLError, match="mismatch"):
        https_session(str(server.authority)).get(server.url.replace("127.0.0.1", "localhost"))


def test_the_default_bundle_is_not_trusted_beside_a_named_one(server, tmp_path, monkeypatch):
    monkeypatch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", str(server.authority))
    named = tmp_path / "named.pem"
    named.write_text(Pair("CN=another CA", AUTHORITY).certificate)
    with pytest.raises(SSLError, match="CERTIFICATE_VERIFY_FAILED"):
        https_session(str(named)).get(server.url)
