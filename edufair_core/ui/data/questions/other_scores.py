"""Asking which columns are other models' scores, where only their values suggest it."""

from functools import partial

import streamlit as st

from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.other_scores import ANOTHER_SCORE, LIKE_A_SCORE
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound

_MOST_BUTTONS = 3


def other_scores(work: Workspace, cohort: Cohort) -> None:
    study, kept_out = work.study, cohort.unfit.items()
    taken = [n for n, why in kept_out if why in (ANOTHER_SCORE, LIKE_A_SCORE)]
    answered = [*study.not_scores, *work.view.get("said to be scores", ())]
    doubtful = [*taken, *cohort.possible_scores, *answered]
    names = [n for n in work.table.columns if n in doubtful and n not in study.rivals]
    if not (names and cohort.score_source.is_trained):
        return
    scores = [name for name in names if name in taken or name in study.exclude]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.multiselect(
        "Which of these columns did another model make? This one will not learn from them.",
        names,
        placeholder="None of them",
        **bound("other scores", scores, partial(_answer, work, scores)),
    )
    for name in scores[:_MOST_BUTTONS]:
        label = text.literal(f'Audit "{name}" instead')
        row.button(label, on_click=choosing.audit_column_instead, args=(work, name))


def _answer(work: Workspace, before: list[str], now: list[str]) -> None:
    added, removed = [n for n in now if n not in before], [n for n in before if n not in now]
    work.view["said to be scores"] = [*work.view.get("said to be scores", ()), *added]
    work.change(
        exclude=[name for name in (*work.study.exclude, *added) if name not in removed],
        not_scores=[name for name in (*work.study.not_scores, *removed) if name not in added],
    )
