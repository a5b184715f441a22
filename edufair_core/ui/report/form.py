"""The Report page's choices: its looks, its sections, and the questions on governance."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from edufair_core.document.origin import LOGO_TYPES, logo_png
from edufair_core.report.earlier import parse_result
from edufair_core.report.governance import PURPOSES, QUESTIONS, unanswered
from edufair_core.study.report import Governance
from edufair_core.ui.data import uploads
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, setting
from edufair_core.vocabulary import CHAPTERS, Chapter

_PAPERS = {"a4": "A4", "letter": "Letter"}
_ELSEWHERE: dict[Chapter, str] = {
    "debiasing": "Debias",
    "models": "Models",
    "drivers": "Drivers",
}


def _change(work: Workspace, name: str, value: object) -> None:
    work.change(report=dict(work.study.report) | {name: value})


def _part(work: Workspace, name: str) -> dict[str, Any]:
    return bound(f"report {name}", getattr(work.study.report, name), partial(_change, work, name))


def looks(work: Workspace) -> None:
    def load_logo(content: bytes, name: str) -> None:
        work.extras.logo = logo_png(content, name)

    with st.expander("Title, logo and paper"):
        st.text_input("Title", max_chars=200, placeholder="Fairness audit", **_part(work, "title"))
        left, right = st.columns(2)
        left.text_input("Author", max_chars=200, **_part(work, "author"))
        right.text_input("Institution", max_chars=200, **_part(work, "institution"))
        st.radio(
            "Paper", list(_PAPERS), format_func=_PAPERS.get, horizontal=True, **_part(work, "paper")
        )
        uploads.uploader("Logo", LOGO_TYPES, load_logo)
        if work.extras.logo:
            st.button("Remove the logo", on_click=setattr, args=(work.extras, "logo", None))


def sections(work: Workspace, offered: Sequence[Chapter]) -> None:
    def tick(section: Chapter, on: bool) -> None:
        others = [name for name in work.study.report.omit if name != section]
        _change(work, "omit", others if on else [*others, section])

    with st.expander("Sections", key="sections"):
        for section in offered:
            ticked = section not in work.study.report.omit
            st.checkbox(
                CHAPTERS[section], **bound(f"tick {section}", ticked, partial(tick, section))
            )
        if pages := [page for section, page in _ELSEWHERE.items() if section not in offered]:
            st.caption(f"What you run on these pages joins the report: {', '.join(pages)}.")
        least = setting(work, "min_group_size")
        st.number_input("Withhold groups with fewer students than", 1, **least)


def governance(work: Workspace) -> None:
    answers = work.study.report.governance

    def store(name: str, value: object) -> None:
        _change(work, "governance", dict(work.study.report.governance) | {name: value})

    with st.expander("Questions on use, oversight and appeal", key="governance"):
        for name, question in QUESTIONS.items():
            widget = bound(f"governance {name}", getattr(answers, name), partial(store, name))
            if name == "purpose":
                st.selectbox(question, PURPOSES, None, PURPOSES.__getitem__, **widget)
            elif Governance.model_fields[name].annotation is str:
                st.text_input(question, **widget)
            else:
                words = {True: "Yes", False: "No"}
                st.selectbox(question, words, None, words.__getitem__, **widget)
        st.caption(
            f"{unanswered(answers)} of {len(QUESTIONS)} are open. Your answers are saved with the "
            "study and printed in the report, so name no student."
        )


def earlier(work: Workspace) -> None:
    def load(content: bytes, name: str) -> None:
        work.extras.earlier = name, parse_result(content, name)

    def load_older(content: bytes, name: str) -> None:
        work.extras.older = ((name, parse_result(content, name)), *work.extras.older)

    with st.expander("Compare with an earlier audit"):
        uploads.uploader("The JSON of an earlier audit", ["json"], load)
        if work.extras.earlier:
            label = text.literal(f'Remove "{work.extras.earlier[0]}"')
            st.button(label, on_click=setattr, args=(work.extras, "earlier", None))
            oldest, _ = (*work.extras.older, work.extras.earlier)[0]
            uploads.uploader("For a trend, add the audit before those", ["json"], load_older)
            if older := work.extras.older:
                text.caption(f"Oldest first: {', '.join(name for name, _ in older)}.")
                label, rest = text.literal(f'Remove "{oldest}"'), (work.extras, "older", older[1:])
                st.button(label, key="remove oldest", on_click=setattr, args=rest)
