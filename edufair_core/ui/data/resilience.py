"""Academic resilience on the Data page: its definition, and who meets it."""

from functools import partial
from typing import Any

import streamlit as st

from edufair_core.analyses.resilience.charts import rate_charts
from edufair_core.data import pisa
from edufair_core.study import Resilience
from edufair_core.ui.shell import arrival
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display
from edufair_core.ui.widgets.binding import bound, setting


def choice(work: Workspace) -> None:
    def choose(on: bool) -> None:
        choosing.resilience(work, on)
        arrival.scroll_to_top()

    st.radio(
        "The outcome is",
        [False, True],
        format_func={False: "In a column", True: "Academic resilience, worked out here"}.get,
        horizontal=True,
        help="A resilient student has a low socio-economic status and a high score.",
        **bound("derived", work.study.resilience is not None, choose),
    )


def definition(work: Workspace, spec: Resilience) -> None:
    names = list(work.table.columns)

    def store(field: str, value: Any) -> None:
        work.change(resilience=dict(work.study.resilience or spec) | {field: value})

    def part(field: str, shown: Any) -> dict[str, Any]:
        return bound(f"resilience {field}", shown, partial(store, field))

    status = spec.status or pisa.find(names, pisa.STATUS)
    score = next(iter(spec.scores), None) or pisa.find(names, pisa.MATHS)
    country = pisa.find(names, pisa.COUNTRY) or "" if spec.country is None else spec.country
    st.caption("Academic resilience: a low status and a high score.")
    left, right = st.columns(2, vertical_alignment="bottom")
    left.selectbox("Socio-economic status", names, index=None, **part("status", status))
    right.number_input(
        "At or below percentile",
        0.1,
        99.9,
        step=5.0,
        format="%g",
        **part("status_percentile", spec.status_percentile),
    )
    left, right = st.columns(2, vertical_alignment="bottom")
    left.selectbox(
        "Test score",
        names,
        index=None,
        **bound("resilience score", score, lambda name: store("scores", [name] if name else [])),
    )
    right.number_input(
        "At or above percentile",
        0.1,
        99.9,
        step=5.0,
        format="%g",
        **part("score_percentile", spec.score_percentile),
    )
    st.selectbox(
        "Percentiles within each",
        ["", *names],
        format_func=lambda name: name or "The whole table",
        **part("country", country),
    )
    if weight := pisa.find(names, pisa.WEIGHT):
        st.checkbox(
            "Use the survey weights",
            help="In the percentiles, the training and every figure. Large countries then count "
            "for more.",
            **bound(
                "weighted",
                work.study.weight == weight,
                lambda on: work.change(weight=weight if on else None),
            ),
        )
    if score and (count := len(pisa.plausible_values(names, score))) > 1:
        st.checkbox(f"Pool all {count} plausible values", **setting(work, "plausible_values"))
    st.button("Choose an outcome column", on_click=choosing.resilience, args=(work, False))


def who_is_resilient(work: Workspace) -> None:
    # Late: the first page must not wait for the code of the report's sections.
    from edufair_core.analyses.resilience.section import descriptions_table, resilience_task

    if not (summary := work.run(resilience_task(work.analysis, shareable=False))):
        return
    st.subheader("Who is resilient")
    st.text(" ".join(summary.sentences))
    display.table(descriptions_table(summary))
    for name in summary.rates:
        charts = rate_charts(summary, name)
        for start in range(0, len(charts), 2):
            display.charts(f"resilience {name} {start}", *charts[start : start + 2])
