"""A server for others: sign-in, visitors who leave, and those who ask to be forgotten."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import psutil
import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.browser import ROOT, Visitor, free_port, server, wait_for
from tests.made_up import stereotyped

PAGES = sorted(page.stem for page in (ROOT / "pages").glob("*.py"))


@pytest.fixture
def provider():
    """A stand-in OpenID Connect provider, which signs anyone in as its `email`."""
    key, state = RSAKey.generate_key(2048, {"kid": "test"}), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, query = urlsplit(self.path).path, dict(parse_qsl(urlsplit(self.path).query))
            if path == "/authorize":
                state["nonce"], back = query["nonce"], {"code": "c", "state": query["state"]}
                self.send_response(302)
                self.send_header("Location", f"{query['redirect_uri']}?{urlencode(back)}")
                return self.end_headers()
            if path == "/keys":
                return self.reply({"keys": [key.as_dict(private=False)]})
            ends = {
                "authorization_endpoint": "authorize",
                "token_endpoint": "t",
                "jwks_uri": "keys",
            }
            return self.reply(
                {"issuer": url} | {name: f"{url}/{end}" for name, end in ends.items()}
            )

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            claims = {"iss": url, "sub": "1", "aud": "edufair", "iat": (now := int(time.time()))}
            claims |= {"exp": now + 600, "nonce": state["nonce"], "email": mock.email}
            token = jwt.encode({"alg": "RS256", "kid": "test"}, claims, key)
            self.reply({"access_token": "a", "token_type": "Bearer", "id_token": token})

        def reply(self, content):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        url = mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        yield mock
        mock.shutdown()


def test_sign_in_guards_every_page_and_admits_only_the_allowed(browser, provider, tmp_path):
    port = free_port()
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(f"""
[auth]
redirect_uri = "http://localhost:{port}/oauth2callback"
cookie_secret = "{"s" * 40}"
client_id = "edufair"
client_secret = "secret"
server_metadata_url = "{provider.url}/metadata"
[edufair]
allow = ["@school.example"]
""")
    with server(tmp_path, port=port) as address:
        visitor = Visitor(browser, address)
        for page in PAGES:
            visitor.open(page)
            assert (visitor.text.split(), visitor.errors) == (["EduFair", "Sign", "in"], [])
        provider.email = "someone@not-school.example"
        visitor.main.get_by_role("button", name="Sign in").click()
        visitor.sees("Your account has no access")
        visitor.main.get_by_role("button", name="Sign out").click()
        provider.email = "Teacher@school.example"
        visitor.main.get_by_role("button", name="Sign in").click()
        visitor.sees("Upload a table")
        visitor.page.close()


def workers(folder):
    found = (p.as_dict(["cmdline", "cwd"]) for p in psutil.Process().children(recursive=True))
    return [p for p in found if "LokyProcess" in str(p["cmdline"]) and p["cwd"] == str(folder)]


def test_a_visitor_who_leaves_or_asks_to_be_forgotten_leaves_no_work_running(browser, tmp_path):
    stereotyped(3000).rename(columns={"g": "sex", "y": "dropout"}).to_csv(tmp_path / "mine.csv")
    with server(tmp_path, env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "6"}) as address:
        stays = Visitor(browser, address)
        for visitor in (Visitor(browser, address), stays):
            visitor.open()
            assert "mine.csv" not in visitor.page.inner_text("body")
            visitor.upload(tmp_path / "mine.csv")
            visitor.choose("Model", "Random forest", exact=True)
            visitor.go("Compare")
            visitor.main.get_by_role("button", name="Compare all methods").click()
            wait_for(lambda: workers(tmp_path), stays)
            if visitor is stays:
                visitor.page.get_by_role("button", name="Forget my data").click()
                visitor.page.get_by_role("button", name="Forget it all").click()
            else:
                visitor.page.close()
            wait_for(lambda: not workers(tmp_path), stays)
        stays.sees("There is no data yet")
        assert "mine.csv" not in stays.page.inner_text("body")
        stays.page.close()
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def test_nobody_is_let_in_while_the_secrets_cannot_be_read(browser, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text("[auth]\nclient_id = unquoted\n")
    with server(tmp_path) as address:
        visitor = Visitor(browser, address)
        visitor.page.goto(address)
        visitor.sees("nobody is let in")
        assert "Upload" not in visitor.text
        visitor.page.close()
