"""The settings of the Data page that have a good default."""

from typing import get_args

import streamlit as st

from edufair_core.ui.data.questions.marks import mark_options
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets.binding import bound, setting, view_choice
from edufair_core.vocabulary import ColumnType

_VALIDATIONS = {
    "auto": "Five folds; 80/20 above 100,000 rows",
    "folds": "Five folds",
    "holdout": "80/20 hold-out",
}


def column_types(work: Workspace) -> None:
    names = list(work.table.columns)
    left, right = st.columns(2)
    name = left.selectbox(
        "Correct the type of", names, **view_choice(work, "typed", names, names[0])
    )
    right.selectbox(
        "Type",
        get_args(ColumnType),
        help="Choose category for numbers that are codes. Identifiers, text and dates are not "
        "used as features.",
        **bound(
            "type",
            work.table.type_of(name, work.study.types),
            lambda kind: choosing.regroup(work, types={**work.study.types, name: kind}),
        ),
    )


def more_options(work: Workspace) -> None:
    study, names = work.study, list(work.table.columns)
    left, right = st.columns(2)
    left.text_input(
        'The outcome in words: "students who …"',
        placeholder="dropped out",
        **bound(
            "outcome_name",
            study.outcome_name or "",
            lambda new: work.change(outcome_name=new or None),
        ),
    )
    right.selectbox(
        "Student identifier",
        [None, "", *names],
        format_func=lambda name: "Look for one" if name is None else name or "There is none",
        placeholder="Look for one",
        help="Rows of one student are kept together in training and in every interval.",
        **setting(work, "id"),
    )
    left.selectbox(
        "Sampling weights", names, index=None, placeholder="None", **setting(work, "weight")
    )
    if study.trains:
        right.selectbox(
            "Validation",
            list(_VALIDATIONS),
            format_func=_VALIDATIONS.__getitem__,
            **setting(work, "validation"),
        )
        left.multiselect(
            "Columns to leave out", names, placeholder="None", **setting(work, "exclude")
        )
        right.multiselect(
            "Learn only from these columns",
            names,
            placeholder="All that are suitable",
            help="A sensitive column is a feature only if you name it here.",
            **setting(work, "features"),
        )

    def cross(intersect: bool) -> None:
        choosing.attributes(work, intersect=intersect)

    st.checkbox(
        "Also audit the intersection of the sensitive columns",
        **bound("intersect", study.intersect, cross),
    )
    st.caption(
        "Tolerances say how large a gap you accept. Set them before you look at the results."
    )
    for column, (name, label, low, high) in zip(
        st.columns(3),
        [
            ("abroca_tolerance", "ABROCA and AUC", 0.01, 0.5),
            ("difference_tolerance", "Differences in rates", 0.01, 0.5),
            ("ratio_tolerance", "Lowest ratio", 0.5, 0.99),
        ],
        strict=True,
    ):
        value = getattr(study, name)
        column.number_input(
            label, min(low, value), max(high, value), step=0.01, **setting(work, name)
        )
    if work.predicts_marks:
        mark_options(work)
    left, right = st.columns(2)
    left.number_input("Resamples", 50, 10_000, step=100, **setting(work, "resamples"))
    right.number_input("Random seed", 0, 2**31 - 1, **setting(work, "seed"))
