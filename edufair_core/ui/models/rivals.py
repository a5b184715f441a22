"""Choosing the columns and fitted models that the audited one is compared with."""

from functools import partial
from typing import Any

import streamlit as st

from edufair_core.cohort.inputs.other_scores import likely_rivals
from edufair_core.errors import InputError, listed
from edufair_core.modelling.fitted.wiring import wiring_for
from edufair_core.study import Study
from edufair_core.ui.data.questions.model_form import REFUSED, ModelForm, model_uploader, refusal
from edufair_core.ui.state import choosing, steps
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import guarded, setting


def choose_columns(work: Workspace) -> None:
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


def offer_likely_columns(work: Workspace) -> bool:
    if likely := likely_rivals(steps.analysis(work).cohort, work.study):
        label = text.literal(f"Compare with {listed(likely)}")
        st.button(label, type="primary", on_click=guarded(lambda: work.change(rivals=likely)))
    return bool(likely)


def model_files(work: Workspace) -> None:
    """Draw the upload and each rival's questions. The page ends here while one is open."""
    count = len(work.study.rival_models)
    label = f"Other vendors' fitted models: {count}" if count else "Compare with a fitted model"
    refusal(work)
    settled = [_is_settled(work, place) for place in range(count)]
    with st.expander(label, expanded=REFUSED in work.view or not all(settled)):
        model_uploader(work, "Another model's file", choosing.add_rival_model)
        for place in range(count):
            with st.container(border=True):
                _rival(work, place)
    if not all(settled):
        st.warning("The comparison starts once each model's questions are answered.")
        st.stop()


def _as_audited(work: Workspace, place: int) -> Study:
    return work.study.with_rival(work.study.rival_models[place])


def _is_settled(work: Workspace, place: int) -> bool:
    """Say whether a rival can be run. One that cannot even be opened is removed."""
    if place >= len(work.rival_files):
        return False
    try:
        signature = work.analysis.supplied_models.rival_signature(place)
    except InputError as error:
        work.view[REFUSED] = str(error), ""
        choosing.remove_rival_model(work, place)
        st.rerun()
    try:
        wiring_for(signature, work.table, _as_audited(work, place))
    except InputError:
        return False
    return True


def _rival(work: Workspace, place: int) -> None:
    has_file = place < len(work.rival_files)
    name = work.rival_files[place].name if has_file else "The study has a model here. Upload it."
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.markdown(f"**{text.literal(name)}**", width="content")
        remove = partial(choosing.remove_rival_model, work, place)
        st.button("Remove", key=f"remove rival {place}", on_click=remove)
    if not has_file:
        return

    def store(changes: dict[str, Any]) -> None:
        rivals = [dict(own) for own in work.study.rival_models]
        rivals[place] |= changes
        work.change(rival_models=rivals)

    signature = work.analysis.supplied_models.rival_signature(place)
    study = partial(_as_audited, work, place)
    form = ModelForm(f"rival {place}", work.table, signature, study, store)
    form.forget_what_the_model_lacks()
    with st.expander("Its inputs and output", expanded=form.has_questions):
        form.inputs_and_output()
    with st.container(horizontal=True):
        form.classes()
        form.whom_it_has_seen(lambda seen: store({"trained_on_these": seen}))
