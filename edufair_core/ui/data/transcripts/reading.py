"""How the Data page reads course records: their columns, the grade scale and the term order."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import InputError
from edufair_core.prepare.transcripts.grades import GradeEntry, GradeScale
from edufair_core.prepare.transcripts.mapping import NEEDED
from edufair_core.study.transcripts import Counts
from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound

_COUNTS = {
    "passed": "Passed",
    "attempted": "Attempted, not passed",
    "ignored": "Not an attempt, like an audit",
}
_OPTIONAL = {
    "course": "With it, a course that is passed twice earns its credits once, and a row that is "
    "in the file twice counts once.",
    "institution": "Needed if the records of several institutions end in different years.",
}
# What was said about one column's values does not hold for another's.
_RESETS: dict[str, dict[str, Any]] = {"term": {"term_order": ()}, "grade": {"pass_mark": None}}
_MOST_GRADES_LISTED = 200


def columns(records: CourseRecords) -> None:
    names = list(records.files["records"].table.columns)
    places = [place for _ in range(3) for place in st.columns(3)]
    for place, role in zip(places, NEEDED, strict=False):
        store = records.setting(role, getattr(records.spec, role), **_RESETS.get(role, {}))
        place.selectbox(role.capitalize(), names, index=None, **store)
    for place, (role, purpose) in zip(places[len(NEEDED) :], _OPTIONAL.items(), strict=False):
        try:
            found = getattr(records.preparation.columns, role)
        except InputError:
            found = None
        place.selectbox(
            f"{role.capitalize()} (optional)",
            ["", *names],
            format_func=lambda name: name or "None",
            help=purpose,
            **records.setting(role, found.name if found else getattr(records.spec, role) or ""),
        )


def grade_scale(records: CourseRecords) -> None:
    scale = records.preparation.scale
    entries = scale.entries[:_MOST_GRADES_LISTED]
    summary = [entry.label or "blank" for entry in entries[:24]]
    if len(entries) > 24:
        summary.append("…")
    if scale.number_range:
        passing = "" if scale.pass_mark is None else f" with a pass mark of {scale.pass_mark:g}"
        summary.insert(0, f"numbers{passing}")
    st.text(f"Grades: {', '.join(summary)}")
    # It must not close under the hands of someone who has just settled the last problem.
    expanded = bool(scale.problem or records.spec.grades or records.spec.pass_mark is not None)
    with st.expander("See or change the grade scale", expanded=expanded):
        _problem(scale.problem)
        if scale.number_range:
            _numbers(records, scale)
        if entries:
            left, right = st.columns([3, 2])
            left.dataframe(_scale_table(entries), hide_index=True, height=280)
            with right:
                _one_grade(records, entries)


def _problem(message: str | None) -> None:
    """In a place of its own, so that the widgets below are not rebuilt when it goes."""
    with st.container():
        if message:
            text.warning(message)


def _numbers(records: CourseRecords, scale: GradeScale) -> None:
    left, right = st.columns(2, vertical_alignment="bottom")
    left.number_input(
        "Pass mark",
        value=None,
        format="%g",
        step=1.0,
        **records.setting("pass_mark", scale.pass_mark),
    )
    right.checkbox(
        "A low number is a good grade", **records.setting("low_is_good", records.spec.low_is_good)
    )


def _scale_table(entries: tuple[GradeEntry, ...]) -> pd.DataFrame:
    lines = []
    for entry in entries:
        counts, value = "Not known", ""
        if grade := entry.meaning:
            counts = _COUNTS[grade.counts]
            value = "" if grade.value is None else spell_number(grade.value)
        lines.append((entry.label or "(blank)", counts, value, entry.rows))
    return pd.DataFrame(lines, columns=["Grade", "Counts as", "Value", "Rows"])


def _one_grade(records: CourseRecords, entries: tuple[GradeEntry, ...]) -> None:
    known = {entry.label: entry.meaning for entry in entries}
    label = records.grade_in_view if records.grade_in_view in known else entries[0].label
    grade = known[label or ""]

    def store(**changes: Any) -> None:
        records.grade_in_view = label
        others = {name: own for name, own in records.spec.grades.items() if name != label}
        new = dict(grade or {}) | changes
        records.change(grades=others | ({label: new} if new["counts"] else {}))

    st.selectbox(
        "Change the grade",
        list(known),
        format_func=lambda name: name or "(blank)",
        **bound("grade in view", label, lambda new: setattr(records, "grade_in_view", new)),
    )
    st.selectbox(
        "It counts as",
        get_args(Counts),
        index=None,
        format_func=_COUNTS.__getitem__,
        **bound(f"counts as {label}", grade and grade.counts, lambda new: store(counts=new)),
    )
    st.number_input(
        "Its value in a mean grade",
        value=None,
        format="%g",
        step=0.1,
        placeholder="Not in the mean",
        disabled=grade is None,
        **bound(f"value of {label}", grade and grade.value, lambda new: store(value=new)),
    )


def term_order(records: CourseRecords) -> None:
    terms = records.preparation.terms
    order = list(terms.order)
    shown = order if len(order) <= 7 else [*order[:4], "…", *order[-2:]]
    st.text(f"Terms ({len(order):,}), earliest first: {', '.join(shown)}")

    def store(typed: str) -> None:
        records.change(term_order=[line.strip() for line in typed.splitlines() if line.strip()])

    expanded = bool(terms.doubt or records.spec.term_order)
    with st.expander("See or change the order of the terms", expanded=expanded):
        _problem(terms.doubt and f"{terms.doubt} Check it below.")
        st.text_area(
            "One term a line, earliest first",
            height=220,
            help='Join two names of one term with " = ". Empty the box to start again.',
            **bound("term order", "\n".join(records.spec.term_order or order), store),
        )
        if terms.doubt and not records.spec.term_order:
            st.button("This order is right", on_click=records.change, kwargs={"term_order": order})
