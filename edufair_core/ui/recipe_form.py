"""The choice of a debiaser, with its card."""

import streamlit as st

from edufair_core.cohort.build import Cohort
from edufair_core.debias.base import STAGES
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe
from edufair_core.ui import text
from edufair_core.ui.session import Workspace, view_choice


def recipe_form(work: Workspace, cohort: Cohort) -> None:
    study, ids = work.study, list(CATALOGUE)
    names = [grouping.name for grouping in cohort.groupings]
    usable = [method for method in ids if not Recipe.of([method]).obstacle(cohort)]
    left, right = st.columns([2, 1])
    method = left.selectbox(
        "Method",
        ids,
        format_func=lambda m: f"{STAGES[CATALOGUE[m].card.stage]}: {CATALOGUE[m].card.name}",
        **view_choice(work, "method", ids, (*study.debias, *usable, *ids)[0]),
    )
    target = right.selectbox(
        "For the groups of",
        names,
        **view_choice(work, "target", names, study.debias_for or names[0]),
    )
    recipe = Recipe.of([method])
    for card in recipe.cards:
        st.text(card.summary)
        text.caption(" ".join([*recipe.cautions, f"By {card.credit}."]))
    if obstacle := recipe.obstacle(cohort):
        text.info(obstacle)
    with st.container(horizontal=True):
        st.button(
            "Apply",
            type="primary",
            disabled=bool(obstacle),
            on_click=work.change,
            kwargs={"debias": [method], "debias_for": target},
        )
        if study.debias:
            st.button("Remove", on_click=work.change, kwargs={"debias": (), "debias_for": None})
