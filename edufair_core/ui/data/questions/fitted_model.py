"""The file of the fitted model that is audited."""

from contextlib import suppress
from typing import Any

import streamlit as st

from edufair_core.errors import InputError
from edufair_core.modelling.fitted.contract import Signature
from edufair_core.ui.data.questions.model_form import ModelForm, model_uploader
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import setting
from edufair_core.vocabulary import MODEL_FILE


def fitted_model(work: Workspace) -> None:
    signature = None
    if not work.awaits_model:
        # If it cannot be opened, the reason is shown beside the button that runs the audit.
        with suppress(InputError):
            signature = work.analysis.supplied_models.signature
    if signature is None:
        model_uploader(work, "Model file", choosing.model_upload)
        st.caption("An ONNX file, or a model that EduFair saved.")
    else:
        _questions(work, signature)


def _questions(work: Workspace, signature: Signature) -> None:
    def store(changes: dict[str, Any]) -> None:
        work.change(fitted=dict(work.study.fitted or {}) | changes)

    form = ModelForm("model", work.table, signature, lambda: work.study, store)
    form.forget_what_the_model_lacks()
    has_direction = signature.has_direction(work.study) or work.predicts_marks
    if has_direction:
        work.change(reverse_score=False)
    name = text.literal(work.files[MODEL_FILE].name)
    with st.expander(f"{name}: inputs, or another file", expanded=form.has_questions):
        if signature.description:
            text.caption(signature.description)
        model_uploader(work, "Model file", choosing.model_upload)
        form.inputs_and_output()
    form.classes()
    # A classifier's direction is given by its class.
    is_classifier = any(output.classes for output in signature.outputs)
    if work.study.reverse_score or not (has_direction or is_classifier):
        st.checkbox("A low score flags a student", **setting(work, "reverse_score"))
    form.whom_it_has_seen(lambda seen: work.change(trained_on_these=seen))
