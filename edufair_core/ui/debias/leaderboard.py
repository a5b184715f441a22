"""A comparison on the page: while it runs, and when it is done."""

import streamlit as st

from edufair_core.analyses.compare import charts, sentences
from edufair_core.analyses.compare.leaderboard import Comparison
from edufair_core.analyses.compare.section import (
    OTHER_LEARNERS,
    leaderboard,
    learners_table,
    remarks,
)
from edufair_core.ui.debias.recipe_form import try_recipe
from edufair_core.ui.state.jobs import Job
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import view_choice


def rows_so_far(job: Job[Comparison]) -> None:
    if isinstance(so_far := job.progress.partial, Comparison):
        st.caption(f"Results so far: {len(so_far.rows)}. Intervals widen as more methods join.")
        display.table(leaderboard(so_far))


def results(work: Workspace, comparison: Comparison) -> None:
    with st.container(border=True):
        st.markdown(f"**{text.literal(sentences.answer(comparison))}**")
        for sentence in sentences.details(comparison):
            text.caption(sentence)
        for best in comparison.recommended[:1]:
            if st.button("Try it on the Debias page", type="primary"):
                try_recipe(work, [card.id for card in best.recipe.cards], comparison.attribute)

    st.subheader("Leaderboard")
    st.caption("Tick a row to open it on the Debias page.")
    table = leaderboard(comparison)
    picked = st.dataframe(
        table,
        hide_index=True,
        height="content",
        on_select="rerun",
        selection_mode="single-row",
        key="leaderboard",
        column_config={
            "No.": {"pinned": True},
            "Method": {"width": 235, "pinned": True},
            # Sized by hand: the table keeps the widths that it found while rows were still coming.
            "Result": {"width": 24 + 6 * int(table["Result"].str.len().max() + 4)},
        },
    )
    for number, row in comparison.numbered:
        if str(number) in table["No."].iloc[picked["selection"]["rows"]].tolist():
            try_recipe(work, [card.id for card in row.recipe.cards], comparison.attribute)
    if said := remarks(comparison):
        with st.expander(
            "Methods that did not run, and remarks", not all(r.ran for r in comparison.rows)
        ):
            for sentence in said:
                st.text(sentence)

    if comparison.other_learners:
        st.caption(OTHER_LEARNERS)
        display.table(learners_table(comparison))
    display.charts("frontier", charts.frontier_chart(comparison))
    if others := comparison.other_attributes:
        other = st.selectbox(
            "Effect on", others, **view_choice(work, "spill-over", others, others[0])
        )
        display.charts("spill-over", charts.spill_over_chart(comparison, other))
    else:
        st.caption("Choose a second sensitive column on the Data page to see spill-over.")
    display.charts("changes", charts.changes_chart(comparison))
