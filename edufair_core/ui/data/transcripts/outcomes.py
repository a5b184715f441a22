"""The Data page's questions about completion: the further tables, and the credit thresholds."""

import streamlit as st

from edufair_core.cohort.groups import MOST_GROUPS
from edufair_core.data.columns import fold
from edufair_core.prepare.transcripts.joining import likely_id
from edufair_core.ui.data.transcripts.charts import first_year_chart, total_chart
from edufair_core.ui.data.transcripts.files import upload
from edufair_core.ui.data.transcripts.records import TranscriptDesk
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound


def further_tables(desk: TranscriptDesk) -> None:
    def do_without(on: bool) -> None:
        desk.without_degrees = on
        desk.change()

    left, right = st.columns(2)
    with left:
        upload(desk, "degrees", "Table of degrees: all in it completed")
        if "degrees" in desk.files:
            _loaded(desk, "degrees", "table of degrees")
        else:
            st.checkbox(
                "I have no table of degrees",
                help="Passed credits then decide who completed, which is less exact.",
                **bound("without degrees", desk.without_degrees, do_without),
            )
    with right:
        upload(desk, "students", "Student table, with gender or other groups")
        if "students" in desk.files:
            _loaded(desk, "students", "student table")
    if desk.files.keys() - {"records"}:
        with st.expander("Outcomes or majors that these tables already hold"):
            _known_outcomes(desk)


def _loaded(desk: TranscriptDesk, role: str, title: str) -> None:
    file, field = desk.files[role], f"{role}_id"
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(f"{file.name}: {len(file.table):,} rows")
        st.button("Remove", key=f"remove {role}", on_click=desk.load, args=[role, None])
    chosen = getattr(desk.spec, field) or likely_id(file.table, desk.spec.student or "")
    names = list(file.table.columns)
    st.selectbox(f"Student, in the {title}", names, index=None, **desk.setting(field, chosen))


def _known_outcomes(desk: TranscriptDesk) -> None:
    def column(field: str, usual: str, *roles: str) -> str:
        files = [desk.files[role] for role in roles if role in desk.files]
        names = list(dict.fromkeys(name for file in files for name in file.table.columns))
        chosen = getattr(desk.spec, field)
        if chosen is None:
            chosen = next((name for name in names if fold(name) == usual), "")
        resets = {"completed_values": ()} if field == "outcome" else {}
        st.selectbox(
            f"Known {field}",
            ["", *names],
            format_func=lambda name: name or "None: work it out",
            **desk.setting(field, chosen, **resets),
        )
        return str(chosen)

    left, right = st.columns(2)
    with left:
        if outcome := column("outcome", "completed", "students"):
            values = desk.files["students"].table[outcome].categories.values[:MOST_GROUPS]
            st.multiselect(
                "Values that mean completed",
                list(dict.fromkeys([*values, *desk.spec.completed_values])),
                placeholder="1, yes or graduated",
                **desk.setting("completed_values", list(desk.spec.completed_values)),
            )
    with right:
        column("major", "major", "degrees", "students")


def thresholds(desk: TranscriptDesk) -> None:
    work = desk.preparation
    loads, (left, right) = work.loads, st.columns(2)
    with left:
        _credits(desk, "first_credits", "First-year load, in credits", work.first_credits)
        text.caption(
            f"The file suggests {loads.first_credits:g}. The model sees a student's courses up to "
            "the term that reaches this load, and nothing later."
        )
    if work.counts_credits:
        with right:
            _credits(desk, "degree_credits", "Passed credits for a degree", work.degree_credits)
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
            **desk.setting("idle_terms", desk.spec.idle_terms),
        )
        right.number_input(
            "Terms of data that an entry cohort needs",
            0,
            value=None,
            placeholder="As many as 90% of completers took",
            **desk.setting("follow_up_terms", desk.spec.follow_up_terms),
        )


def _credits(desk: TranscriptDesk, field: str, label: str, shown: float) -> None:
    st.number_input(label, value=None, format="%g", step=1.0, **desk.setting(field, shown))
