"""This address opens the tab of Explain that holds the sources of bias."""

from edufair_core.ui.explain import tabs
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import session

if work := session.current():
    tabs.turn_to_sources(work)
navigation.go_to("explain")
