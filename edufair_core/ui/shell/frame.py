"""What surrounds every page: navigation, the sidebar and the handling of errors."""

from importlib.resources import files
from pathlib import Path

import streamlit as st

from edufair_core.document.renderers.light import drawing
from edufair_core.errors import InputError
from edufair_core.runtime.progress import CancelledError
from edufair_core.ui.shell import (
    arrival,
    escape_key,
    navigation,
    saved_work,
    sign_in,
    summary,
    tab,
    undo,
    visits,
)
from edufair_core.ui.state import session
from edufair_core.ui.widgets import binding, display, text

_HERE = files("edufair_core.ui.shell")
_SHEETS = _HERE.joinpath("frame.css"), display.STYLE, drawing.STYLE
_STYLE = f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"
# Streamlit sends SVG text inside the page, so the mark costs no request.
_MARK = _HERE.joinpath("mark.svg").read_text(encoding="utf-8")


def show(pages: Path) -> None:
    st.set_page_config("EduFair", _MARK, layout="wide", initial_sidebar_state=230)
    st.html(_STYLE)
    st.logo(_MARK, size="large")
    visits.arrive()
    page = navigation.choose_page(pages)
    sign_in.guard()
    tab.resume()
    arrival.watch()
    escape_key.watch()
    if work := session.current():
        work.visited[page.url_path] = work.study
    with st.sidebar:
        navigation.menu(page.url_path, summary.steps_done(work))
        summary.show(work)
        with st.container(key="own work", gap=None, horizontal_alignment="center"):
            saved_work.save_button()
            _leaving()
    # One container whatever it holds, or the page's forms would fold up when it changes.
    with st.container():
        undo.show()
        binding.show_refusal()
    try:
        page.run()
    except CancelledError:
        # A newer run of the page has replaced the job that this one was waiting for.
        st.stop()
    except InputError as error:
        text.error(str(error))
        if page.url_path not in ("data", "predict"):
            navigation.link("data", "Go to the Data page")


def show_failure(error: Exception) -> bool:
    st.error(
        "EduFair met a fault of its own and shows no result rather than a wrong one. Your file "
        "and choices are kept. The server's log says where it happened."
    )
    return True


def _leaving() -> None:
    with st.popover("Forget my data", type="tertiary"):
        st.caption("This clears your files, choices and results from the server's memory.")
        st.button("Forget it all", type="primary", on_click=session.forget)
    sign_in.way_out()
