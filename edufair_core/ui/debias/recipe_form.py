"""The choice of debiasers, with their cards and settings."""

from functools import partial
from typing import Any

import streamlit as st

from edufair_core.analyses.options.standard import RECIPE_FIELDS
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.cohort.cohort import Cohort
from edufair_core.debias.after.balanced_list import BalancedList
from edufair_core.debias.cards import SOURCES, STAGES, Card
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe, runnable_methods
from edufair_core.errors import InputError
from edufair_core.study import Study
from edufair_core.ui.debias.applying import apply_recipe, remove_recipe
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import encoding as first_phase
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, guarded, view_choice


def _draft(work: Workspace) -> Study:
    """Return the study with the recipe as it is being edited. Only Apply makes it the study's."""
    return work.study.updated(**work.view.get("draft", {}))


def _edit(work: Workspace, **changes: Any) -> None:
    work.view["draft"] = work.view.get("draft", {}) | changes


def choose_target(work: Workspace, cohort: Cohort) -> str:
    names = [grouping.name for grouping in cohort.groupings]
    choice = view_choice(work, "target", names, _usual_target(work))
    return str(st.selectbox("For the groups of", names, **choice))


def _usual_target(work: Workspace) -> str:
    if work.study.debias_for or work.study.debias:
        return work.analysis.cohort.grouping(work.study.debias_for).name
    return leading_attribute(work.analysis.audit).name


def _choose_columns(work: Workspace, cohort: Cohort, draft: Study) -> str | None:
    """Ask which column the recipe acts for. None stands for all, which a balanced list can do."""
    if BalancedList.card.id not in draft.debias or len(cohort.groupings) == 1:
        return choose_target(work, cohort)
    names = [None, *(grouping.name for grouping in cohort.groupings)]
    applied = work.study.debias_for if BalancedList.card.id in work.study.debias else None
    # A selectbox reads None as no choice, so its options are positions.
    places = list(range(len(names)))
    place = st.selectbox(
        "For the groups of",
        places,
        format_func=lambda place: names[place] or "All sensitive columns",
        **view_choice(work, "balanced columns", places, names.index(applied)),
    )
    return names[int(place)]


def recipe_form(work: Workspace, cohort: Cohort) -> None:
    draft = _draft(work)
    left, right = st.columns([2, 1])
    runnable = runnable_methods(cohort, draft, work.study.group_use or "decision")
    left.multiselect(
        "Methods",
        [method for method in CATALOGUE if method in runnable or method in draft.debias],
        format_func=lambda method: CATALOGUE[method].card.name,
        placeholder="Choose one, or several to chain them",
        select_all=False,
        **bound("methods", list(draft.debias), lambda ids: _edit(work, debias=ids)),
    )
    with right:
        target = _choose_columns(work, cohort, draft)
    for method in draft.debias:
        _card(work, draft, Recipe.of(draft, [method]).cards[0])
    problem = _check(work, draft, cohort)
    if not problem:
        first_phase.tuning(work, draft.updated(debias_for=target))

    def chosen() -> dict[str, Any]:
        latest = _draft(work)
        settings = {m: own for m, own in latest.debias_settings.items() if m in latest.debias}
        recipe = {name: getattr(latest, name) for name in RECIPE_FIELDS}
        return recipe | {"debias_for": target, "debias_settings": settings}

    is_applied = work.study.updated(**chosen()) == work.study
    with st.container(horizontal=True):
        ready = bool(draft.debias) and not problem
        st.button(
            "Apply",
            type="secondary" if is_applied else "primary",
            disabled=not ready,
            on_click=guarded(lambda: apply_recipe(work, **chosen())),
        )
        if work.study.debias:
            st.button("Remove", on_click=partial(remove_recipe, work))
    if draft.debias and work.study.debias and not is_applied:
        st.caption("Not applied yet. The results below are for the recipe in their heading.")


def _check(work: Workspace, draft: Study, cohort: Cohort) -> bool:
    """Show how the steps bear on each other, and return whether they cannot run."""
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
