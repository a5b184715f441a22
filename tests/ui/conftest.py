import pytest

from tests.support.browser import Visitor
from tests.support.tabs import LAPTOP, forget_everything


@pytest.fixture(scope="package")
def browser(chromium):
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def tab(browser, address):
    return Visitor(browser, address, **LAPTOP)


@pytest.fixture(scope="module")
def own_tab(browser, address):
    """For a module that has its own server, or that looks at which scripts are loaded."""
    visitor = Visitor(browser, address, **LAPTOP)
    yield visitor
    visitor.page.close()


@pytest.fixture
def visitor(tab):
    """A fresh start in a tab that is open already, since loading its scripts takes seconds."""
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
