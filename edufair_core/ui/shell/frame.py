"""What surrounds every page: navigation, the sidebar and the handling of errors."""

from pathlib import Path

import streamlit as st

from edufair_core.data.values.numbers import spell_number
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.errors import InputError
from edufair_core.runtime.progress import CancelledError
from edufair_core.ui.shell import navigation, saved_work, sign_in, tab, undo, visits
from edufair_core.ui.state import session
from edufair_core.ui.widgets import binding, text
from edufair_core.vocabulary import LEARNERS, USES

# Streamlit's own margins waste a small screen, and let lines run the width of a large one.
_STYLE = """<style>
[data-testid=stMainBlockContainer] { max-width: 1280px; padding: 3.5rem 2.5rem 6rem }
.st-key-tab { display: none }
.st-key-undo-bar { padding: 0.25rem 1rem }
</style>"""


def show(pages: Path) -> None:
    st.set_page_config(
        page_title="EduFair", page_icon="🎓", layout="wide", initial_sidebar_state=230
    )
    st.html(_STYLE)
    visits.arrive()
    page = navigation.choose_page(pages)
    sign_in.guard()
    tab.resume()
    with st.sidebar:
        saved_work.save_button()
        _sidebar()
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


def _sidebar() -> None:
    if (workspace := session.current()) is None:
        st.caption("No data loaded yet.")
        return
    study = workspace.study
    flags = " or ".join(study.positive)
    if study.below is not None:
        flags = f"below {spell_number(study.below)}"
    if study.at_least is not None:
        flags = f"at least {spell_number(study.at_least)}"
    outcome = f"{study.outcome}: {flags or 'no value chosen'}" if study.outcome else "not chosen"
    log = "an activity log" if study.activity else None
    lines = {
        "Data": f"{workspace.source}, {len(workspace.table):,} rows",
        "Outcome": "Academic resilience" if study.resilience else outcome,
        "Groups": ", ".join(study.groups) or "not chosen",
        "Scores": "not chosen"
        if workspace.awaits_scores
        else study.score or LEARNERS[study.learner],
        "Learns from": ", ".join(filter(None, [study.text, study.embedding, log])),
        "Use": USES[study.use],
        "Debiasing": " + ".join(CATALOGUE[method].card.name for method in study.debias),
    }
    for name, value in lines.items():
        if value:
            st.markdown(f":gray[{name}]  \n{text.literal(value)}")
