"""Widgets that show and change the workspace, and keep no state of their own."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from edufair_core.errors import InputError
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text

T = TypeVar("T")


def guarded(action: Callable[[], object]) -> Callable[[], None]:
    """Wrap an action as a callback whose InputError is shown at the top of the page."""

    def callback() -> None:
        try:
            action()
        except InputError as error:
            st.session_state["refusal"] = str(error)

    return callback


def show_refusal() -> None:
    if message := st.session_state.pop("refusal", None):
        text.error(message)


def bound(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Return widget arguments that show `value` and pass each change to `store`.

    The workspace stays the only record, so nothing is lost when a page's widgets go away.
    """
    # Even an equal value is set, since only that sends it to the browser. Streamlit remembers a
    # widget that a stopped page left out, while the browser would draw it anew at its default.
    st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: store(st.session_state[key]))}


def setting(workspace: Workspace, name: str) -> dict[str, Any]:
    """Return widget arguments that show and change one field of the study."""
    value = getattr(workspace.study, name)
    shown = list(value) if isinstance(value, tuple) else value
    return bound(name, shown, lambda new: workspace.change(**{name: new}))


def view_choice(workspace: Workspace, name: str, options: list[T], default: T) -> dict[str, Any]:
    chosen = workspace.view.get(name, default)
    value = chosen if chosen in options else default
    return bound(name, value, lambda new: workspace.view.update({name: new}))
