"""Who is served worst, on the Audit page."""

import streamlit as st

from edufair_core.analyses.subgroups import sentences
from edufair_core.analyses.subgroups.audited import AuditedSubgroups, columns_on_offer, search_task
from edufair_core.analyses.subgroups.charts import findings_table, ranked_charts
from edufair_core.auditing.result import Audit
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.errors import InputError
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import setting


def served_worst(work: Workspace, audit: Audit) -> None:
    if why_no_verdict(audit):
        return
    st.subheader(sentences.TITLE)
    with st.container():
        try:
            if (task := search_task(audit)) is None:
                text.caption("Add a column, to search combinations of its values and the groups.")
            elif result := work.meanwhile(task):
                _show(result)
        except InputError as error:
            text.error(str(error))
    offered = [*columns_on_offer(audit.cohort, work.study), *work.study.search_columns]
    st.multiselect(
        "Also search these columns",
        list(dict.fromkeys(offered)),
        placeholder="Such as the module or the campus",
        **setting(work, "search_columns"),
    )


def _show(result: AuditedSubgroups) -> None:
    st.markdown(text.literal(sentences.answer(result)))
    display.charts("subgroups", *ranked_charts(result))
    if found := result.search.found:
        with st.expander(f"Every subgroup that is beyond chance ({len(found)})", type="compact"):
            display.table(findings_table(result))
    text.caption(sentences.method_sentence(result))
