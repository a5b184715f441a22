"""The Data page's offer to learn from writing or an activity log."""

import streamlit as st

from edufair_core.ui.data.activity_form import activity, log_for_a_saved_model
from edufair_core.ui.data.writing_form import writing
from edufair_core.ui.state import steps
from edufair_core.ui.state.session import Workspace


def writing_or_log(work: Workspace) -> None:
    study = work.study
    if (
        not study.trains
        and any(own.reads_log for own in steps.signatures(work))
        and not (study.text or study.embedding)
    ):
        with st.expander("The activity log that the model reads", expanded=True):
            log_for_a_saved_model(work)
        return
    if work.score_source != "trained" and not (study.text or study.embedding or study.activity):
        return
    kinds = (work.table.type_of(name, study.types) for name in work.table.columns)
    in_use = bool(study.text or study.embedding or study.activity or "text" in kinds)
    # Fixed at first sight: a change of `expanded` would fold the form up in the user's hands.
    is_open = work.view.setdefault("writing form is open", in_use)
    with st.expander("Learn from writing or an activity log", is_open):
        writing(work)
        activity(work)
