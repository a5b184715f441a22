import pytest

from tests.support.browser import Visitor
from tests.support.tabs import LAPTOP, forget_everything


@pytest.fixture(scope="module")
def tab(browser, address):
    return Visitor(browser, address, **LAPTOP)


@pytest.fixture
def visitor(tab):
    """A fresh start in the module's one tab, since loading the page's scripts takes seconds."""
    if tab.page.url == "about:blank":
        tab.open()
    else:
        forget_everything(tab)
    tab.requests.clear()
    yield tab
    tab.page.unroute_all()
    assert tab.errors == []
    own = (tab.address, "blob:", "data:")
    assert [url for url in tab.requests if not url.startswith(own)] == []
