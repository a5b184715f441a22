"""What is asked of an outcome that is audited as a mark."""

import streamlit as st

from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets.binding import bound, setting


def marks(work: Workspace) -> None:
    study = work.study
    left, right = st.columns(2)
    left.number_input(
        "Pass mark, if any",
        value=None,
        format="%g",
        step=1.0,
        **bound(
            "boundary",
            study.pass_mark,
            lambda new: work.change(outcome_type="number", below=new, at_least=None),
        ),
    )
    right.selectbox(
        "Second rater",
        [name for name in work.table.columns if name != study.outcome],
        index=None,
        placeholder="None",
        **setting(work, "second_rater"),
    )
    st.caption("The model predicts the mark itself, as an essay scorer does.")


def mark_options(work: Workspace) -> None:
    """Offer the tolerance in marks, the scale, and rescaling."""
    tolerance, *columns = st.columns(3)
    tolerance.number_input(
        "Gap in mean error, in marks",
        min_value=1e-6,
        value=None,
        format="%g",
        placeholder="0.1 standard deviations",
        **setting(work, "mark_tolerance"),
    )
    ends = list(work.study.mark_scale or work.view.get("scale so far", (None, None)))
    for side, (column, label) in enumerate(zip(columns, ("Lowest", "Highest"), strict=True)):

        def store(new: float | None, side: int = side) -> None:
            ends[side] = new
            is_whole = None not in ends and ends[0] != ends[1]
            work.view["scale so far"] = (None, None) if is_whole else tuple(ends)
            work.change(mark_scale=ends if is_whole else ())

        column.number_input(
            f"{label} possible mark", value=None, format="%g", **bound(label, ends[side], store)
        )
    if not work.study.trains:
        st.checkbox(
            "Rescale the predictions to the mean and the spread of the marks",
            **bound(
                "rescale", bool(work.study.rescale), lambda on: work.change(rescale=on or None)
            ),
        )
