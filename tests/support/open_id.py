"""A mock OpenID Connect provider on loopback, which signs anyone in with its `claims`."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

ENDPOINTS = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mock, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            query = dict(parse_qsl(address.query))
            mock.nonce, back = query["nonce"], {"code": "c", "state": query["state"]}
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{urlencode(back)}")
            self.end_headers()
        elif address.path == "/keys":
            self.reply({"keys": [mock.key.as_dict(private=False)]})
        else:
            endpoints = {name: f"{mock.url}/{end}" for name, end in ENDPOINTS.items()}
            self.reply({"issuer": mock.url} | endpoints)

    def do_POST(self):
        mock, now = self.server, int(time.time())
        self.rfile.read(int(self.headers["Content-Length"]))
        claims = {"iss": mock.url, "sub": "1", "aud": "edufair", "iat": now, "exp": now + 600}
        claims |= {"nonce": mock.nonce} | mock.claims
        token = jwt.encode({"alg": "RS256", "kid": "test"}, claims, mock.key)
        self.reply({"access_token": "a", "token_type": "Bearer", "id_token": token})

    def reply(self, content):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())


@contextmanager
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.key = RSAKey.generate_key(2048, {"kid": "test"})
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        try:
            yield mock
        finally:
            mock.shutdown()


def auth_section(dashboard="http://localhost", provider_url="http://127.0.0.1"):
    return f"""
[auth]
redirect_uri = "{dashboard}/oauth2callback"
cookie_secret = "{"s" * 40}"
client_id = "edufair"
client_secret = "hush"
server_metadata_url = "{provider_url}/metadata"
"""


ALLOW_SCHOOL = '[edufair]\nallow = ["@school.example", "guest@partner.example"]\n'


def write_secrets(folder, text):
    (folder / ".streamlit").mkdir(exist_ok=True)
    (folder / ".streamlit/secrets.toml").write_text(text)
