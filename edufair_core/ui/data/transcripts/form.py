"""Course records on the Data page: from their upload to a table that the other pages audit."""

import streamlit as st

from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.errors import InputError
from edufair_core.prepare.transcripts import kept_out
from edufair_core.prepare.transcripts.mapping import looks_like_records
from edufair_core.prepare.transcripts.prepared import MAJOR, QUESTIONS, is_reserved
from edufair_core.ui.data import uploads
from edufair_core.ui.data.transcripts import files, outcomes, reading
from edufair_core.ui.data.transcripts.majors import majors
from edufair_core.ui.data.transcripts.records import EXAMPLE, CourseRecords, course_records
from edufair_core.ui.shell import arrival, navigation
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound

_QUESTIONS = {
    "dropout": "Who will drop out",
    "completion": "Who will complete a degree",
    "major": "The major of those who complete",
}


def choice() -> None:
    records = course_records()

    def show(on: bool) -> None:
        records.shown = on
        arrival.scroll_to_top()

    st.radio(
        "Your table has",
        [False, True],
        format_func={
            False: "One row per student",
            True: "Course records: one row per student per course",
        }.get,
        horizontal=True,
        **bound("course records", records.shown, show),
    )


def example() -> None:
    about = "Course records of 3,000 simulated students. Who will drop out?"
    if uploads.example_card(EXAMPLE, about):
        course_records().load_example()
        navigation.go_to("audit")


def offer(work: Workspace) -> None:
    """An ordinary upload that seems to be course records can be taken as such."""

    def take() -> None:
        records = course_records()
        files.take_as_records(records, work)
        records.shown = True

    if looks_like_records(work.table):
        st.info("This table seems to have a row for each course that a student took.")
        st.button("Treat it as course records", on_click=take)


def prepared() -> Workspace:
    """Return the prepared table's workspace, or end the page with what is still missing."""
    records = course_records()
    label = "Upload course records, with a student, term, department, credits and grade in each row"
    files.upload(records, "records", label)
    if "records" not in records.files:
        with st.columns(3)[0]:
            example()
        st.stop()
    try:
        _questions(records)
        with st.spinner("Preparing one row per student…"):
            frame = records.preparation.frame
    except InputError as error:
        text.warning(str(error))
        st.stop()
    if (work := session.current()) is None or work is not records.workspace:
        _open(records, work)
    assert work is not None

    st.subheader("One row per student")
    st.text(frame.attrs["notes"][0])
    st.dataframe(work.table.preview, hide_index=True, height=215)
    display.download(
        "Download this table (personal data)",
        lambda: csv_bytes(frame.convert_dtypes()),
        "edufair-students.csv",
    )
    return work


def _questions(records: CourseRecords) -> None:
    file = records.files["records"]
    st.subheader(text.literal(file.name))
    text.caption(f"{len(file.table):,} course records. {file.credit}")
    st.dataframe(file.table.preview, hide_index=True, height=180)
    reading.columns(records)
    work = records.preparation
    with st.spinner("Reading the grades and terms…"):
        unsettled = [work.scale.problem, work.terms.doubt]
    reading.grade_scale(records)
    reading.term_order(records)
    st.subheader("Degrees and students")
    outcomes.further_tables(records)
    if any(unsettled):
        raise InputError(f"Settle the {'grade scale' if unsettled[0] else 'term order'} above.")
    if work.counts_credits and not records.without_degrees:
        st.info("Upload a table of degrees, or say that you have none.")
        st.stop()
    st.subheader("How many credits?")
    outcomes.thresholds(records)


def _open(records: CourseRecords, other: Workspace | None) -> None:
    """Another table's audit gives way only on request."""
    if other is not None and other.table is not records.files["records"].table:
        text.info(f'The other pages are showing "{other.source}".')
        if not st.button("Audit these course records instead", type="primary"):
            st.stop()
    records.open()
    # The sidebar was drawn before there was this table.
    st.rerun()


def outcome(work: Workspace) -> None:
    study, records = work.study, course_records()
    asked = next(
        (
            name
            for name, question in QUESTIONS.items()
            if (question["outcome"], question["positive"]) == (study.outcome, study.positive)
        ),
        "major" if study.outcome == MAJOR else None,
    )
    st.radio(
        "From the first year, predict",
        list(_QUESTIONS),
        index=None,
        format_func=_QUESTIONS.__getitem__,
        **bound(
            "question",
            asked,
            lambda name: work.change(at_least=None, below=None, resilience=None, **QUESTIONS[name]),
        ),
    )
    if asked == "major":
        majors(records, work)
    others = [n for n in kept_out(work.table.columns) if not is_reserved(n) and n != study.id]
    if not others:
        st.caption("To compare groups, add a student table above.")
    elif offered := [name for name in others if name not in study.groups]:
        st.multiselect(
            "Also learn from these columns of the student table",
            offered,
            placeholder="None: only first-year courses",
            help="Choose only what was known by the end of the first year, such as entry scores.",
            **records.setting(
                "known_at_entry", [n for n in records.spec.known_at_entry if n in offered]
            ),
        )
