"""Several vendors' scores side by side on the Models page."""

import streamlit as st

from edufair_core.analyses.models.vendors import pictures, sentences
from edufair_core.analyses.models.vendors.lists import why_not_comparable
from edufair_core.analyses.models.vendors.section import VENDORS
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.cohort.inputs.rivals import other_scores, rival_columns
from edufair_core.errors import InputError, listed
from edufair_core.ui.state import steps
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import guarded, setting, view_choice


def choose(work: Workspace) -> None:
    study = work.study
    taken = {study.score, study.outcome, *study.groups} - set(study.rivals)
    st.multiselect(
        "Other vendors' scores",
        [name for name in work.table.columns if name not in taken],
        placeholder="Columns to compare",
        help="Students who lack one of these scores are left out on every page.",
        width=440,
        **setting(work, "rivals"),
    )


def show(work: Workspace) -> bool:
    """Show the comparison, and say whether there is one. If not, offer the likely columns."""
    if not rival_columns(work.table, work.study):
        _offer(work)
        return False
    analysis = steps.analysis(work)
    if obstacle := why_not_comparable(analysis.audit):
        raise InputError(obstacle)
    contest = work.run(VENDORS.task_for(analysis))
    display.headline(sentences.headline(contest), detail=" ".join(sentences.cautions(contest)))
    charts, subject = st.container(), None
    subjects = {capitalised(sentences.gap_name(own)): own for own in contest.widest}
    if len(names := list(subjects)) > 1:
        choice = view_choice(work, "vendors' gap", names, names[0])
        subject = subjects[st.selectbox("Gap to chart", names, width=440, **choice)]
    with charts:
        drawn = pictures.trade_off_chart(contest, subject), pictures.lead_chart(contest)
        display.charts("vendors", *drawn)
    display.table(pictures.summary_table(contest))
    text.caption(" ".join(sentences.setting(contest)))
    st.subheader("Every difference")
    display.table(pictures.differences_table(contest))
    return True


def _offer(work: Workspace) -> None:
    own = (work.study.score, work.study.outcome, *work.study.groups)
    if likely := [name for name in other_scores(work.table, work.study) if name not in own]:
        label = text.literal(f"Compare with {listed(likely)}")
        st.button(label, type="primary", on_click=guarded(lambda: work.change(rivals=likely)))
