"""The tab that compares all methods: its choices, its rows as they come, and its results."""

from typing import Any

import streamlit as st

from edufair_core.analyses.compare import charts, sentences, tables
from edufair_core.analyses.compare.leaderboard import Comparison, Row
from edufair_core.errors import InputError
from edufair_core.ui.debias import tabs
from edufair_core.ui.debias.applying import apply_recipe
from edufair_core.ui.debias.recipe_form import choose_target
from edufair_core.ui.state import requested, steps
from edufair_core.ui.state.jobs import Job
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import binding, display, text
from edufair_core.ui.widgets import encoding as first_phase
from edufair_core.vocabulary import LEARNERS, TFIDF


def comparison_tab(work: Workspace) -> None:
    left, right = st.columns([1, 2], vertical_alignment="bottom")
    with left:
        target = choose_target(work, steps.analysis(work).cohort)
    with right.expander("More options"):
        _choices(work)
    try:
        task = requested.comparison(work.analysis, target)
    except InputError as error:
        text.info(str(error))
        return
    if work.study.text and work.study.encoder != TFIDF:
        st.checkbox("Also run DebiasedBERT, which is slow", **binding.setting(work, "slow_methods"))
        if work.study.slow_methods and not work.has_started(task):
            first_phase.tuning(
                work, work.study.updated(debias=["debiased-bert"], debias_for=target)
            )
    if work.has_started(task):
        _results(work, requested.with_auc_limit(work, work.run(task, _rows_so_far)))
        return
    start = binding.guarded(lambda: requested.start_comparison(work, target))
    st.button("Compare all methods", type="primary", on_click=start)
    st.caption(
        "For a few thousand students this takes about a minute or less. Trees take the longest."
    )


def _choices(work: Workspace) -> None:
    st.checkbox(
        "Also search for combinations",
        help="Chains the best single methods. A third of the students is kept back to confirm the "
        "winner.",
        **binding.setting(work, "combine"),
    )
    left, right = st.columns(2)
    left.number_input(
        "Most AUC that may be lost", 0.0, 0.5, step=0.01, **binding.setting(work, "max_auc_loss")
    )
    right.number_input(
        "Repeats",
        1,
        20,
        help="Averages over other splits of the students. Each repeat takes as long again.",
        **binding.setting(work, "repeats"),
    )
    if work.study.trains:
        st.multiselect(
            "Also with these models",
            list(LEARNERS),
            format_func=LEARNERS.__getitem__,
            placeholder="None",
            **binding.setting(work, "learners"),
        )


def _rows_so_far(job: Job[Comparison]) -> None:
    if isinstance(so_far := job.progress.partial, Comparison):
        st.caption(f"Results so far: {len(so_far.rows)}. Their order can still change.")
        _table(so_far)


def _table(comparison: Comparison, **selection: Any) -> Any:
    columns: dict[str, Any] = {
        name: st.column_config.NumberColumn(
            format=f"%{spec.lstrip('+')}", help=tables.MEANINGS.get(name)
        )
        for name, spec in tables.formats(comparison).items()
    }
    # Sized by hand: the table keeps the widths that it found while rows were still coming.
    columns |= {"Method": {"width": 235}, "Result": {"width": 180}}
    table = tables.leaderboard(comparison)
    return st.dataframe(
        table, hide_index=True, height="content", column_config=columns, **selection
    )


def _apply(work: Workspace, comparison: Comparison, row: Row) -> None:
    ids = [card.id for card in row.recipe.cards]
    settings = comparison.study.debias_settings
    apply_recipe(work, debias=ids, debias_for=comparison.attribute, debias_settings=settings)
    tabs.open_tab(work, tabs.OWN_RECIPE)


def _results(work: Workspace, comparison: Comparison) -> None:
    *details, how = sentences.details(comparison)
    with st.container(horizontal=True, vertical_alignment="center"):
        display.headline(sentences.answer(comparison))
        for best in comparison.recommended[:1]:
            st.button("Apply it", type="primary", on_click=_apply, args=(work, comparison, best))
    _pictures(work, comparison)
    st.text(" ".join(details))

    def apply_ticked() -> None:
        # The first line is the model as it stands.
        for line in filter(None, st.session_state["leaderboard"]["selection"]["rows"]):
            _apply(work, comparison, comparison.ranked[line - 1])

    st.subheader("Leaderboard")
    text.caption(f"{how} The points above are numbered by rank. Tick a row to apply it.")
    _table(comparison, key="leaderboard", on_select=apply_ticked, selection_mode="single-row")
    if said := sentences.remarks(comparison):
        with st.expander("Methods that did not run, and remarks"):
            for sentence in said:
                st.text(sentence)
    if comparison.other_learners:
        st.caption(tables.OTHER_LEARNERS)
        display.table(tables.learners_table(comparison))


def _pictures(work: Workspace, comparison: Comparison) -> None:
    drawn, spill_over = st.container(), None
    if others := list(comparison.unchanged.spill_over):
        choice = binding.view_choice(work, "spill-over", others, others[0])
        attribute = st.selectbox("Spill-over on", others, width=440, **choice)
        spill_over = charts.spill_over_chart(comparison, attribute)
    with drawn:
        display.charts("frontier", charts.frontier_chart(comparison), spill_over)
