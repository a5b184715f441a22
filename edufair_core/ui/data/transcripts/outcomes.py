"""The Data page's questions about completion: the further tables, and the credit thresholds."""

import streamlit as st

from edufair_core.cohort.groups import MOST_GROUPS
from edufair_core.data.columns import fold
from edufair_core.prepare.transcripts.joining import likely_id
from edufair_core.ui.data.transcripts.charts import first_year_chart, total_chart
from edufair_core.ui.data.transcripts.files import upload
from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound


def further_tables(records: CourseRecords) -> None:
    def do_without(on: bool) -> None:
        records.without_degrees = on
        records.change()

    left, right = st.columns(2)
    with left:
        upload(records, "degrees", "Table of degrees: all in it completed")
        if "degrees" in records.files:
            _loaded(records, "degrees", "table of degrees")
        else:
            st.checkbox(
                "I have no table of degrees",
                help="Passed credits then decide who completed, which is less exact.",
                **bound("without degrees", records.without_degrees, do_without),
            )
    with right:
        upload(records, "students", "Student table, with gender or other groups")
        if "students" in records.files:
            _loaded(records, "students", "student table")
    if records.files.keys() - {"records"}:
        with st.expander("Outcomes or majors that these tables already hold"):
            _known_outcomes(records)


def _loaded(records: CourseRecords, role: str, title: str) -> None:
    file, field = records.files[role], f"{role}_id"
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(f"{file.name}: {len(file.table):,} rows")
        st.button("Remove", key=f"remove {role}", on_click=records.load, args=[role, None])
    chosen = getattr(records.spec, field) or likely_id(file.table, records.spec.student or "")
    names = list(file.table.columns)
    st.selectbox(f"Student, in the {title}", names, index=None, **records.setting(field, chosen))


def _known_outcomes(records: CourseRecords) -> None:
    def column(field: str, usual: str, *roles: str) -> str:
        files = [records.files[role] for role in roles if role in records.files]
        names = list(dict.fromkeys(name for file in files for name in file.table.columns))
        chosen = getattr(records.spec, field)
        if chosen is None:
            chosen = next((name for name in names if fold(name) == usual), "")
        resets = {"completed_values": ()} if field == "outcome" else {}
        st.selectbox(
            f"Known {field}",
            ["", *names],
            format_func=lambda name: name or "None: work it out",
            **records.setting(field, chosen, **resets),
        )
        return str(chosen)

    left, right = st.columns(2)
    with left:
        if outcome := column("outcome", "completed", "students"):
            values = records.files["students"].table[outcome].categories.values[:MOST_GROUPS]
            st.multiselect(
                "Values that mean completed",
                list(dict.fromkeys([*values, *records.spec.completed_values])),
                placeholder="1, yes or graduated",
                **records.setting("completed_values", list(records.spec.completed_values)),
            )
    with right:
        column("major", "major", "degrees", "students")


def thresholds(records: CourseRecords) -> None:
    work = records.preparation
    loads, (left, right) = work.loads, st.columns(2)
    with left:
        _credits(records, "first_credits", "First-year load, in credits", work.first_credits)
        text.caption(
            f"The file suggests {loads.first_credits:g}. The model sees a student's courses up to "
            "the term that reaches this load, and nothing later."
        )
    if work.counts_credits:
        with right:
            _credits(records, "degree_credits", "Passed credits for a degree", work.degree_credits)
            text.caption(
                f"The file suggests {loads.degree_credits:g}. Transfer credits are often missing, "
                "so the official figure can be far too high."
            )
    display.charts("credits", first_year_chart(work), total_chart(work))
    if work.supplied_outcome:
        return
    with st.expander("Change who is left out as under way or too recent"):
        left, right = st.columns(2)
        left.number_input(
            "Terms without a course that mean dropping out",
            1,
            **records.setting("idle_terms", records.spec.idle_terms),
        )
        right.number_input(
            "Terms of data that an entry cohort needs",
            0,
            value=None,
            placeholder="As many as 90% of completers took",
            **records.setting("follow_up_terms", records.spec.follow_up_terms),
        )


def _credits(records: CourseRecords, field: str, label: str, shown: float) -> None:
    st.number_input(label, value=None, format="%g", step=1.0, **records.setting(field, shown))
