"""An OpenID issuer on loopback, with the two kinds of token that Entra ID has."""

import base64
import json
import ssl
import time

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from kubewright.lab.services.web import json_response, start_web_server

from .certificates import AUTHORITY, SERVER, Pair, names


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def claims_of(token):
    return json.loads(_decoded(token.split(".")[1]))


def verify(token, key_set):
    """Raises unless the key that the token names is in the set, and signed it."""
    text, _, signature = token.rpartition(".")
    (key,) = (key for key in key_set["keys"] if key["kid"] == json.loads(_decoded(text.split(".")[0]))["kid"])
    public = rsa.RSAPublicNumbers(*(int.from_bytes(_decoded(key[part])) for part in "en")).public_key()
    public.verify(_decoded(signature), text.encode(), padding.PKCS1v15(), hashes.SHA256())


class Issuer:
    def __init__(self, folder):
        authority = Pair("CN=issuer's CA", AUTHORITY)
        server = Pair("CN=issuer", SERVER, names("127.0.0.1"), signer=authority)
        self.authority = folder / "issuer-ca.pem"
        self.authority.write_text(authority.certificate)
        (folder / "issuer.pem").write_text(server.key + server.certificate)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "issuer.pem")
        self.key = rsa.generate_private_key(65537, 2048)
        self.server = start_web_server("127.0.0.1", 0, self._answer, tls)
        self.url = f"https://127.0.0.1:{self.server.socket.getsockname()[1]}"

    def token(self, claims, key=None):
        parts = [{"alg": "RS256", "kid": "1"}, {"exp": int(time.time()) + 600} | claims]
        text = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        return f"{text}.{_encoded((key or self.key).sign(text.encode(), padding.PKCS1v15(), hashes.SHA256()))}"

    def _answer(self, request):
        if request.path == "/keys":
            modulus = _encoded(self.key.public_key().public_numbers().n.to_bytes(256))
            return json_response(200, {"keys": [{"kty": "RSA", "use": "sig", "kid": "1", "e": "AQAB", "n": modulus}]})
        path = request.path.removesuffix("/.well-known/openid-configuration")
        issuer = self.url + path + ("" if path.endswith("/v2.0") else "/")
        return json_response(200, {"issuer": issuer, "jwks_uri": f"{self.url}/keys"})
