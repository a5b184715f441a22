"""Each gap term after term, on the Audit page."""

import streamlit as st

from edufair_core.analyses.trend import pictures, sentences
from edufair_core.analyses.trend.section import trend_task
from edufair_core.auditing.result import Audit
from edufair_core.errors import InputError
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import view_choice


def term_after_term(work: Workspace, audit: Audit) -> None:
    if work.study.over is None:
        return
    try:
        trend = work.run(trend_task(audit))
    except InputError as error:
        text.error(str(error))
        return
    detail = " ".join(sentences.details(trend))
    display.headline(sentences.headline(trend), detail=detail, key="headline trend")
    charts = {chart.title: chart for chart in pictures.gap_charts(trend)}
    title = next(iter(charts), "")
    if len(charts) > 1:
        choice = view_choice(work, "trend", list(charts), title)
        title = st.selectbox("Gap to follow", list(charts), **choice)
    display.charts("trend", charts.get(title), pictures.accuracy_chart(trend))
    display.table(pictures.slopes_table(trend))
