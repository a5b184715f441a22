"""The choice of debiasers, with their cards and settings."""

from functools import partial
from typing import Any

import streamlit as st

from edufair_core.cohort.cohort import Cohort
from edufair_core.debias.cards import SOURCES, STAGES, Card
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.study import Study
from edufair_core.ui.shell import navigation
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import encoding as first_phase
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, guarded, view_choice

_RECIPE = ("debias", "debias_for", "debias_settings", "recalibrate")


def _draft(work: Workspace) -> Study:
    """The study with the recipe as it is being edited. Only Apply makes it the study's."""
    return work.study.updated(**work.view.get("draft", {}))


def _edit(work: Workspace, **changes: Any) -> None:
    work.view["draft"] = work.view.get("draft", {}) | changes


def apply_recipe(work: Workspace, **changes: Any) -> None:
    work.view.pop("draft", None)
    work.change(**changes)
    # Otherwise it would go on acting in a comparison, with no box to untick.
    work.change(recalibrate=Recipe.of(work.study).recalibrate)


def try_recipe(work: Workspace, ids: list[str], attribute: str) -> None:
    """From another page: apply these methods and show the result."""
    work.view["target"] = attribute
    apply_recipe(work, debias=ids, debias_for=attribute)
    navigation.go_to("debias")


def choose_target(work: Workspace, cohort: Cohort) -> str:
    names = [grouping.name for grouping in cohort.groupings]
    default = cohort.grouping(work.study.debias_for).name
    choice = view_choice(work, "target", names, default)
    return str(st.selectbox("For the groups of", names, **choice))


def recipe_form(work: Workspace, cohort: Cohort) -> None:
    draft = _draft(work)
    left, right = st.columns([2, 1])
    left.multiselect(
        "Methods",
        [
            m
            for m in CATALOGUE
            if cohort.sources or CATALOGUE[m].card.stage != "first" or m in draft.debias
        ],
        format_func=lambda method: CATALOGUE[method].card.name,
        placeholder="Choose one, or several to chain them",
        select_all=False,
        **bound("methods", list(draft.debias), lambda ids: _edit(work, debias=ids)),
    )
    with right:
        target = choose_target(work, cohort)
    for method in draft.debias:
        _card(work, draft, Recipe.of(draft, [method]).cards[0])
    problem = _check(work, draft, cohort)
    if not problem:
        first_phase.tuning(work, draft.updated(debias_for=target))

    def chosen() -> dict[str, Any]:
        latest = _draft(work)
        settings = {m: own for m, own in latest.debias_settings.items() if m in latest.debias}
        recipe = {name: getattr(latest, name) for name in _RECIPE}
        return recipe | {"debias_for": target, "debias_settings": settings}

    with st.container(horizontal=True):
        ready = bool(draft.debias) and not problem
        st.button(
            "Apply",
            type="primary",
            disabled=not ready,
            on_click=guarded(lambda: apply_recipe(work, **chosen())),
        )
        if work.study.debias:
            st.button("Remove", on_click=partial(apply_recipe, work, debias=(), debias_for=None))
    if not draft.debias:
        navigation.link("compare", "Unsure? Compare all methods")
    elif work.study.debias and work.study.updated(**chosen()) != work.study:
        st.caption("Not applied yet. The results below are for the recipe in their heading.")


def _check(work: Workspace, draft: Study, cohort: Cohort) -> bool:
    """Show how the steps bear on each other. True if they cannot run."""
    try:
        recipe = Recipe.of(draft)
    except InputError as clash:
        text.warning(str(clash))
        return True
    if obstacle := recipe.steps and recipe.obstacle(cohort, draft):
        text.warning(obstacle)
    for sentence in recipe.advice:
        text.info(sentence)
    if any(card.needs_probabilities for card in recipe.cards):
        store = bound("recalibrate", draft.recalibrate, lambda on: _edit(work, recalibrate=on))
        st.checkbox("Recalibrate the scores first (Platt scaling)", **store)
    return bool(obstacle)


def _card(work: Workspace, draft: Study, card: Card) -> None:
    def store(name: str, value: float | str) -> None:
        settings = _draft(work).debias_settings
        own = {**settings.get(card.id, {}), name: value}
        _edit(work, debias_settings={**settings, card.id: own})

    traits = {
        "Needs a student's group to predict": card.needs_group,
        "Edits outcomes": card.edits_labels,
        "Draws lots": card.draws_lots,
    }
    with st.container(border=True):
        st.markdown(f"**{card.name}.** {card.summary}")
        st.caption(
            f"{STAGES[card.stage]}. Targets: {SOURCES[card.source].lower()}. "
            + " ".join(
                f"{trait}: {'**yes**' if holds else 'no'}." for trait, holds in traits.items()
            )
            + f" By {card.credit}."
        )
        if not card.settings:
            return
        columns = st.expander("Settings").columns(len(card.settings))
        for column, setting in zip(columns, card.settings, strict=True):
            kind = type(setting.default)
            value = kind(draft.debias_settings.get(card.id, {}).get(setting.name, setting.default))
            widget = bound(f"{card.id} {setting.name}", value, partial(store, setting.name))
            if setting.options:
                column.selectbox(setting.label, setting.options, **widget)
            elif setting.names_column:
                column.text_input(setting.label, **widget)
            elif kind is int:
                column.number_input(setting.label, *map(int, setting.limits), **widget)
            else:
                low, high = map(float, setting.limits)
                column.number_input(setting.label, low, high, format="%g", **widget)
