"""What the first phase made of writing or of an activity log, on the Audit page."""

import streamlit as st

from edufair_core.analyses.first_phase.charts import tracing_charts
from edufair_core.analyses.first_phase.section import first_phase_task
from edufair_core.auditing.result import Audit
from edufair_core.document.charts import IntervalChart
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display
from edufair_core.ui.widgets.binding import view_choice


def what_it_did(work: Workspace, audit: Audit) -> None:
    if (task := first_phase_task(work.analysis, audit.scores)) is None:
        return
    found = work.run(task)
    st.subheader("The first phase")
    st.text(" ".join(found.sentences))
    if (tracing := found.tracing) is None:
        return
    names = list(tracing.groups)
    attribute = st.selectbox("By", names, **view_choice(work, "traced", names, names[0]))
    charts = tracing_charts(tracing, attribute)
    display.charts("tracing", *(c for c in charts if isinstance(c, IntervalChart)))
    display.charts("skills", *(c for c in charts if not isinstance(c, IntervalChart)))
