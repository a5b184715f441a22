"""The Data page's questions about majors: which to merge, and whether to single some out."""

from functools import partial

import streamlit as st

from edufair_core.cohort.outcomes.classes import LEAST_PER_CLASS
from edufair_core.prepare.transcripts.prepared import MAJOR
from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, setting


def majors(records: CourseRecords, work: Workspace) -> None:
    found = work.table[MAJOR].categories
    common = int((found.counts >= LEAST_PER_CLASS).sum())
    # It must not close under the hands of someone who has just merged enough.
    with st.expander("Merge rare majors", expanded=common < 2 or bool(records.spec.merged_majors)):
        text.caption(
            f"{common} of the {len(found.values)} majors have the {LEAST_PER_CLASS} students that "
            "a class needs, and an audit of each needs two such. Name a field, then choose the "
            "majors in it."
        )
        _merges(records)
    st.multiselect(
        "Majors to set against all the others",
        list(dict.fromkeys([*found.values, *work.study.positive])),
        placeholder="None: audit each as a class of its own",
        **setting(work, "positive"),
    )


def _merges(records: CourseRecords) -> None:
    def store(field: str, chosen: list[str] | None) -> None:
        merged = {**records.spec.merged_majors, field: chosen}
        records.change(merged_majors={name: own for name, own in merged.items() if own is not None})

    def add(typed: str) -> None:
        if field := typed.strip():
            store(field, list(records.spec.merged_majors.get(field, ())))

    students = records.preparation.students_by_major
    taken = {major for own in records.spec.merged_majors.values() for major in own}
    for field, own in records.spec.merged_majors.items():
        st.multiselect(
            text.literal(f'Majors in "{field}"'),
            list(dict.fromkeys([*(m for m in students if m in own or m not in taken), *own])),
            format_func=lambda major: f"{major} ({students.get(major, 0):,})",
            **bound(f"majors in {field}", list(own), partial(store, field)),
        )
        st.button("Unmerge", key=f"unmerge {field}", on_click=store, args=(field, None))
    st.text_input(
        "Name a new field", placeholder="Such as Engineering", **bound("new field", "", add)
    )
