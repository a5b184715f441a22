"""The hosting recipe as the manual gives it, with nginx on loopback."""

import random
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest

from edufair_core import audit
from tests.conftest import need
from tests.support.browser import ROOT, Visitor, answers, free_port, server
from tests.support.open_id import ALLOW_SCHOOL, auth_section, provider, write_secrets
from tests.support.simulated import TRAINED, stereotyped
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
# Chromium takes any name under .localhost to loopback.
NAME = "edufair.localhost"
MANUAL = (ROOT / "docs/hosting.md").read_text().replace("edufair.school.example", NAME)


@contextmanager
def nginx(folder, port, dashboard_port):
    """Only the ports and the certificate's folder differ from the manual."""
    block = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}")
    block = block.replace(":8501", f":{dashboard_port}").replace("/etc/ssl/edufair", str(folder))
    certificate = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME}"
    files = "-keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *f"{certificate} {files}".split()], cwd=folder, check=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/nginx.log warn;"
        f"events {{}} http {{ {temporary} {block} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            assert eventually(lambda: process.poll() is not None or answers("127.0.0.1", port))
            assert process.poll() is None
            yield
        finally:
            process.kill()


def test_a_visitor_signs_in_uploads_and_downloads_and_nginx_stores_nothing(browser, tmp_path):
    need(NGINX and shutil.which("openssl"), "nginx with openssl")
    (tmp_path / "model.json").write_bytes(audit(stereotyped(200), TRAINED).to_model())
    stereotyped(40_000).to_csv(tmp_path / "new.csv", index=False)
    assert (tmp_path / "new.csv").stat().st_size > 2e6
    port, dashboard_port = free_port(), free_port()
    address, env = f"https://{NAME}:{port}", dict(re.findall(r"export (STREAMLIT\w+)=(.*)", MANUAL))
    trusting = SimpleNamespace(new_page=partial(browser.new_page, ignore_https_errors=True))
    with provider() as mock, nginx(tmp_path, port, dashboard_port):
        write_secrets(tmp_path, auth_section(address, mock.url) + ALLOW_SCHOOL)
        # A school's provider lists the teacher's groups, which makes the cookies long.
        groups = random.Random(0).randbytes(1000).hex()
        mock.claims = {"email": "a@school.example", "email_verified": True, "groups": groups}
        with server(tmp_path, env=env, port=dashboard_port):
            visitor = Visitor(trusting, address)
            visitor.open()
            visitor.main.get_by_role("button", name="Sign in").click()
            visitor.sees("Upload a table")
            visitor.go("Predict")
            uploads = {
                "model.json": "it flags those predicted",
                "new.csv": "of 40,000 rows are flagged",
            }
            for place, (name, answer) in enumerate(uploads.items()):
                visitor.main.locator("input[type=file]").nth(place).set_input_files(tmp_path / name)
                visitor.sees(answer)
                visitor.settle()
            scores = pd.read_csv(visitor.download("Download each", tmp_path / "scores.csv"))
            assert len(scores) == 40_000
            visitor.page.close()
    assert "temporary file" not in (tmp_path / "nginx.log").read_text()
