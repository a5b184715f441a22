"""Course records on the Data page: from their upload to a table that the other pages audit."""

import streamlit as st

from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.errors import InputError
from edufair_core.prepare.transcripts import kept_out
from edufair_core.prepare.transcripts.mapping import looks_like_records
from edufair_core.prepare.transcripts.prepared import MAJOR, QUESTIONS, is_reserved
from edufair_core.ui.data.transcripts import files, outcomes, reading
from edufair_core.ui.data.transcripts.majors import majors
from edufair_core.ui.data.transcripts.records import EXAMPLE, TranscriptDesk, transcript_desk
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound

_QUESTIONS = {
    "dropout": "Who will drop out",
    "completion": "Who will complete a degree",
    "major": "The major of those who complete",
}


def choice() -> bool:
    """Whether the visitor has course records."""
    desk = transcript_desk()
    st.radio(
        "Your table has",
        [False, True],
        format_func={
            False: "One row per student",
            True: "Course records: one row per student per course",
        }.get,
        horizontal=True,
        **bound("course records", desk.shown, lambda on: setattr(desk, "shown", on)),
    )
    return desk.shown


def example() -> None:
    with st.container(border=True, height="stretch"):
        if st.button(EXAMPLE, width="stretch"):
            transcript_desk().load_example()
            navigation.go_to("audit")
        st.caption("Course records of 3,000 simulated students. Who will drop out?")


def offer(work: Workspace) -> None:
    """An ordinary upload that seems to be course records can be taken as such."""

    def take() -> None:
        desk = transcript_desk()
        files.take_as_records(desk, work)
        desk.shown = True

    if looks_like_records(work.table):
        st.info("This table seems to have a row for each course that a student took.")
        st.button("Treat it as course records", on_click=take)


def prepared() -> Workspace:
    """The prepared table's workspace. Until there is one, the page ends with what is missing."""
    desk = transcript_desk()
    label = "Upload course records, with a student, term, department, credits and grade in each row"
    files.upload(desk, "records", label)
    if "records" not in desk.files:
        with st.columns(3)[0]:
            example()
        st.stop()
    try:
        _questions(desk)
        with st.spinner("Preparing one row per student…"):
            frame = desk.preparation.frame
    except InputError as error:
        text.warning(str(error))
        st.stop()
    if (work := session.current()) is None or work is not desk.workspace:
        _open(desk, work)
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


def _questions(desk: TranscriptDesk) -> None:
    file = desk.files["records"]
    st.subheader(text.literal(file.name))
    text.caption(f"{len(file.table):,} course records. {file.credit}")
    st.dataframe(file.table.preview, hide_index=True, height=180)
    reading.columns(desk)
    work = desk.preparation
    with st.spinner("Reading the grades and terms…"):
        unsettled = [work.scale.problem, work.terms.doubt]
    reading.grade_scale(desk)
    reading.term_order(desk)
    st.subheader("Degrees and students")
    outcomes.further_tables(desk)
    if any(unsettled):
        raise InputError(f"Settle the {'grade scale' if unsettled[0] else 'term order'} above.")
    if work.counts_credits and not desk.without_degrees:
        st.info("Upload a table of degrees, or say that you have none.")
        st.stop()
    st.subheader("How many credits?")
    outcomes.thresholds(desk)


def _open(desk: TranscriptDesk, other: Workspace | None) -> None:
    """Another table's audit gives way only on request."""
    if other is not None and other.table is not desk.files["records"].table:
        text.info(f'The other pages are showing "{other.source}".')
        if not st.button("Audit these course records instead", type="primary"):
            st.stop()
    desk.open()
    # The sidebar was drawn before there was this table.
    st.rerun()


def outcome(work: Workspace) -> None:
    study, desk = work.study, transcript_desk()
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
        horizontal=True,
        **bound(
            "question",
            asked,
            lambda name: work.change(at_least=None, below=None, resilience=None, **QUESTIONS[name]),
        ),
    )
    if asked == "major":
        majors(desk, work)
    others = [n for n in kept_out(work.table.columns) if not is_reserved(n) and n != study.id]
    if not others:
        st.caption("To compare groups, add a student table above.")
    elif offered := [name for name in others if name not in study.groups]:
        st.multiselect(
            "Also learn from these columns of the student table",
            offered,
            placeholder="None: only first-year courses",
            help="Choose only what was known by the end of the first year, such as entry scores.",
            **desk.setting("known_at_entry", [n for n in desk.spec.known_at_entry if n in offered]),
        )
