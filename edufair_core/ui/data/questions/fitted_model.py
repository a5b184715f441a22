"""A fitted model's file, and what its name alone does not settle."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from edufair_core.errors import InputError
from edufair_core.modelling.fitted.contract import Input, Signature
from edufair_core.modelling.fitted.opening import EXPORT_LINES, MOST_MEGABYTES, PickleRefusedError
from edufair_core.modelling.fitted.source import IF_SEEN
from edufair_core.modelling.fitted.wiring import classes_for, columns_for, output_for
from edufair_core.study.fitted import Fitted
from edufair_core.ui.data import uploads
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound
from edufair_core.vocabulary import MODEL_FILE

_SEEN = {"I do not know": None, "No, on other students": False, "Yes, on some or all": True}
_MOST_QUESTIONS = 40
_REFUSED = "refused pickle"


def fitted_model(work: Workspace) -> None:
    # Any type is let through, so that a pickle's refusal can say what to do.
    uploads.uploader("Model file", (), partial(_receive, work))
    if reason := work.view.get(_REFUSED):
        text.error(reason)
        st.code(EXPORT_LINES, "python", wrap_lines=True)
    if work.awaits_model:
        st.caption(f"An ONNX file or a model that EduFair saved, of up to {MOST_MEGABYTES} MB.")
        return
    text.caption(work.files[MODEL_FILE].name)
    try:
        signature = work.analysis.model_signature
    except InputError:
        # The reason is shown beside the button that runs the audit.
        return
    _forget_what_the_model_lacks(work, signature)
    if signature.description:
        text.caption(signature.description)
    _inputs(work, signature)
    _output(work, signature)
    if signature.scale is None:
        reverse = bound("reverse model", work.study.reverse_score, partial(_reverse, work))
        st.checkbox("A low score flags a student", **reverse)
    answer = next(words for words, seen in _SEEN.items() if seen is work.study.trained_on_these)
    st.selectbox(
        "Was it trained on these students?",
        list(_SEEN),
        help=IF_SEEN,
        **bound("trained on these", answer, lambda new: work.change(trained_on_these=_SEEN[new])),
    )


def _receive(work: Workspace, content: bytes, name: str) -> None:
    work.view.pop(_REFUSED, None)
    try:
        choosing.model_upload(work, content, name)
    except PickleRefusedError as error:
        work.view[_REFUSED] = error.reason


def _reverse(work: Workspace, on: bool) -> None:
    work.change(reverse_score=on)


def _choices(work: Workspace) -> Fitted:
    return work.study.fitted or Fitted()


def _change(work: Workspace, **changes: Any) -> None:
    work.change(fitted=dict(_choices(work)) | changes)


def _forget_what_the_model_lacks(work: Workspace, signature: Signature) -> None:
    """Drop the choices made for an earlier model or table, for which no widget is drawn."""
    chosen, names = _choices(work), {given.name for given in signature.inputs}
    inputs = {
        name: columns
        for name, columns in chosen.inputs.items()
        if name in names and all(map(work.table.find, columns))
    }
    known = chosen.output in [output.name for output in signature.outputs]
    _change(work, inputs=inputs, output=chosen.output if known else None)
    try:
        if output := output_for(signature, work.study):
            classes_for(output, work.study)
    except InputError:
        _change(work, classes=())
    if signature.scale is not None:
        _reverse(work, False)


def _inputs(work: Workspace, signature: Signature) -> None:
    found = {own: columns_for(own, signature, work.table, work.study) for own in signature.inputs}
    chosen = _choices(work).inputs
    # Open questions come first, and stay in place once they are answered.
    asked = [own for own, columns in found.items() if not columns or own.name in chosen]
    shown = sorted(found, key=lambda own: own not in asked)[: len(chosen) + _MOST_QUESTIONS]
    with st.expander("The model's inputs", expanded=bool(asked)):
        for given in shown:
            _input(work, given, [work.table[name].name for name in found[given]])


def _input(work: Workspace, given: Input, columns: Sequence[str]) -> None:
    def store(new: str | list[str] | None) -> None:
        others = {name: own for name, own in _choices(work).inputs.items() if name != given.name}
        _change(work, inputs=others | ({given.name: new} if new else {}))

    key, options = f"model input {given.name}", list(work.table.columns)
    if given.width == 1:
        choice = bound(key, next(iter(columns), None), store)
        label = text.literal(f'Column for "{given.name}"')
        st.selectbox(label, options, index=None, placeholder="Choose a column", **choice)
    else:
        label = f'The {given.width or ""} columns of "{given.name}", in the order of training'
        st.multiselect(text.literal(label), options, **bound(key, list(columns), store))


def _output(work: Workspace, signature: Signature) -> None:
    output = output_for(signature, work.study)
    if len(signature.outputs) > 1:
        st.selectbox(
            "Which output is the score?",
            [own.name for own in signature.outputs],
            index=None,
            **bound("model output", output and output.name, lambda new: _change(work, output=new)),
        )
    if output and output.classes:
        classes = list(classes_for(output, work.study))
        st.multiselect(
            "Which class flags a student?",
            output.classes,
            **bound("model classes", classes, lambda new: _change(work, classes=new)),
        )
