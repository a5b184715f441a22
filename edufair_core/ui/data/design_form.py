"""The Data page's choices of which rows to audit, and of how they hang together."""

from functools import partial

import numpy as np
import streamlit as st

from edufair_core.cohort.groups import MOST_GROUPS, NOT_RECORDED
from edufair_core.data import pisa
from edufair_core.prepare.survey import with_column_choice
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, setting, view_choice


def schools_and_modules(work: Workspace) -> None:
    study, names = work.study, list(work.table.columns)
    in_use = study.where or study.within or study.over or study.cluster is not None
    with st.expander("Schools, modules, or only a part of the table", expanded=bool(in_use)):
        left, right = st.columns(2)
        left.selectbox(
            "School or class",
            [None, "", *names],
            format_func=lambda name: "Look for one" if name is None else name or "There is none",
            placeholder="Look for one",
            help="Students of one school or class are alike, so the audit is less certain than "
            "their number suggests. Each stays whole in training and in every interval.",
            **setting(work, "cluster"),
        )
        right.multiselect(
            "Also show the gaps within each",
            names,
            placeholder="Such as the module or the term",
            help="EduFair checks every column of a few categories by itself, and shows those that "
            "change the picture. Those that you choose here are always shown.",
            **setting(work, "within"),
        )
        _terms(work)
        _part(work)
        if pisa.is_wide(names):
            st.checkbox(
                "Use all columns of this PISA file, and not only the usual ones",
                **bound(
                    "all_columns",
                    bool(with_column_choice(study, names).all_columns),
                    lambda on: work.change(all_columns=on),
                ),
            )


def _terms(work: Workspace) -> None:
    left, right = st.columns(2)
    left.selectbox(
        "Follow the gaps over",
        [None, *work.table.columns],
        format_func=lambda name: name or "No column of terms",
        placeholder="Such as the term or the year",
        help="The Audit page then charts each gap term after term, and tests its trend.",
        **bound("over", work.study.over, lambda name: work.change(over=name, over_order=())),
    )
    if column := work.table.find(work.study.over or ""):
        right.multiselect(
            "The terms, earliest first",
            list(dict.fromkeys([*column.categories.values[:MOST_GROUPS], *work.study.over_order])),
            placeholder="As their names suggest",
            **setting(work, "over_order"),
        )


def _part(work: Workspace) -> None:
    where = work.study.where
    names = [n for n, c in work.table.columns.items() if c.distinct <= MOST_GROUPS or n in where]
    left, right = st.columns(2)
    picked = left.selectbox(
        "Audit only the rows with certain values of",
        [None, *names],
        format_func=lambda name: name or "No column: use all rows",
        placeholder="No column: use all rows",
        **view_choice(work, "filtered column", [None, *names], next(iter(where), None)),
    )
    # A filter that is in force stays in sight, whichever column is picked.
    for name in dict.fromkeys([*where, *([picked] if picked else [])]):
        if name not in work.table.columns:
            continue
        found, chosen = work.table[name].categories, list(where.get(name, ()))
        blank = [NOT_RECORDED] if np.any(found.codes < 0) else []
        right.multiselect(
            text.literal(f'Values of "{name}" to keep'),
            list(dict.fromkeys([*found.values[:MOST_GROUPS], *blank, *chosen])),
            placeholder="All",
            **bound(f"where {name}", chosen, partial(_keep, work, name)),
        )


def _keep(work: Workspace, name: str, values: list[str]) -> None:
    where = {**work.study.where, name: values}
    work.change(where={column: kept for column, kept in where.items() if kept})
