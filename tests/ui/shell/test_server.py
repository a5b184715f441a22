"""What the server answers to, and what it keeps and shows of an upload."""

import pytest

from tests.support.browser import ROOT, Visitor, answers, server
from tests.support.simulated import scored

pytestmark = pytest.mark.slow

PAGES = [page.stem for page in (ROOT / "pages").glob("*.py") if page.stem != "learn"]


def test_a_page_opened_first_by_deep_link_says_what_to_do(browser, tmp_path):
    # The first link meets a server that has just started, and each one starts a new session.
    with server(tmp_path) as address:
        visitor = Visitor(browser, address)
        for page in sorted(PAGES):
            visitor.open(page)
            assert "Upload a table" in visitor.text, page
            assert visitor.errors == [], page
        assert [url for url in visitor.requests if not url.startswith((address, "blob:"))] == []
        visitor.page.close()


def test_the_server_listens_on_loopback_only(address):
    # A server on every interface would answer at the other loopback addresses too.
    assert not answers("127.0.0.2", int(address.rsplit(":", 1)[1]))


def test_names_stay_text_and_a_large_upload_leaves_nothing_on_disk(
    visitor, server_folder, tmp_path
):
    names = ["**a** [x](y) :smile: -> www.a.example", "<b>x</b> ![i](http://localhost:9/i.png) $x$"]
    table = scored(dict.fromkeys(names, 9000))
    table.set_axis(["gender *x* :red[y]", "dropout", "risk"], axis=1).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert (tmp_path / "a.csv").stat().st_size > 2**20
    visitor.upload(tmp_path / "a.csv")
    visitor.click("Run the audit")
    visitor.sees("Look closer")
    visitor.settle()
    assert "gender *x* :red[y]: within the tolerance" in visitor.text
    assert f"with gender *x* :red[y] {names[0]}" in visitor.text
    assert "<b>x</b>" in visitor.main.locator(".legend").first.text_content()
    assert visitor.main.locator("a[href*=example], img:not([src^='data:'])").count() == 0
    assert [path.name for path in server_folder.rglob("*") if path.is_file()] == ["server.log"]
    assert "example" not in (server_folder / "server.log").read_text()
