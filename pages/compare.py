"""The address of the comparison, which is a tab of the Debias page."""

from edufair_core.ui.debias import tabs
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import session

if work := session.current():
    tabs.open_tab(work, tabs.COMPARISON)
navigation.go_to("debias")
