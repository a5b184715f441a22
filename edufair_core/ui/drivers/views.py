"""The results of the Drivers page."""

import streamlit as st

from edufair_core.analyses.appendix import STUDY_FILE
from edufair_core.analyses.drivers import charts, stages, tables
from edufair_core.analyses.drivers.answer import DriversAnswer
from edufair_core.analyses.drivers.estimating.estimation import Estimation
from edufair_core.analyses.drivers.notices import screening_setting
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.result import DriversResult
from edufair_core.document.origin import Origin
from edufair_core.errors import InputError
from edufair_core.ui.drivers import choices
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import guarded
from edufair_core.ui.widgets.passing_on import passing_on_sentence


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {text.literal(sentence)}" for sentence in sentences)


def answer(work: Workspace, data: Observations) -> Estimation | None:
    """A refusal is shown in the answer's place, so that the choices stay there to be mended."""
    if choices.choices(work).factor is None:
        return None
    try:
        found = work.run(stages.estimating(work.analysis))
    except InputError as error:
        text.error(str(error))
        return None
    result = stages.finished_stages(work.analysis) or DriversAnswer(
        work.study, data, estimation=found
    )
    first, *rest = result.answer
    display.headline(first, caveats=["Exploratory"] if result.exploratory else [])
    picture, words = st.columns(2, gap="medium")
    with picture:
        display.charts("ladder", charts.ladder_chart(found))
    words.markdown(_bullets(rest))
    if cautions := result.cautions:
        st.warning(_bullets(cautions))
    with st.expander("Which rows and controls were used"):
        st.markdown(_bullets(result.setting))
    return found


def screening(work: Workspace, data: Observations) -> None:
    task = stages.screening(work.analysis)
    if not work.has_started(task):
        st.button("Screen the columns", on_click=guarded(lambda: choices.start_screening(work)))
        st.caption(
            "Five rankings show which columns go with the outcome. This takes a few seconds for a "
            "school, and about twenty for a university. Skip it if you have your question."
        )
        return
    try:
        found = work.run(task)
    except InputError as error:
        text.error(str(error))
        return
    result = DriversAnswer(work.study, data, found)
    importance = result.choices.importance
    first, *rest = result.screened
    display.headline(first, detail=" ".join(rest), key="headline of the screening")
    spread = charts.distribution_chart(data.outcome.name, found.distribution)
    display.charts("leads", charts.leads_chart(found), spread)
    st.markdown("**The top ten of each ranking**")
    display.table(tables.rankings_table(found, importance))
    text.caption(tables.rankings_key(found))
    st.markdown("**All columns that are in any of them**")
    display.table(tables.union_table(found, importance))
    display.charts("correlations", charts.correlation_chart(found))
    text.caption(" ".join([*screening_setting(found), *result.setting]))


def controls(found: Estimation) -> None:
    if (selection := found.selection) is None:
        return
    st.markdown("**Which step chose each control**")
    st.caption(
        "One LASSO looks for what predicts the outcome, and another for what predicts the factor. "
        "Whatever either finds is held equal."
    )
    if selection.chosen or selection.forced:
        display.table(tables.selection_table(selection))
    else:
        st.text("Neither penalty chose any control.")
    with st.expander(f"The {len(selection.pool):,} columns that were on offer"):
        st.text(", ".join(selection.pool))


def estimates(found: Estimation) -> None:
    display.charts("levels", charts.levels_chart(found))
    if found.instrument:
        display.table(tables.instrument_table(found, found.instrument))
    display.table(tables.ladder_table(found))
    text.caption(tables.ladder_key(found))
    st.subheader("How fragile is it?")
    if (sensitivity := found.key_sensitivity) is None:
        st.text("Bounds for something unmeasured apply only to a regression without an instrument.")
        return
    display.charts("contours", charts.contour_chart(found))
    display.table(tables.robustness_table(sensitivity))
    if sensitivity.benchmarks:
        display.table(tables.bounds_table(found, sensitivity))
    text.caption(tables.SENSITIVITY_KEY)


def downloads(result: DriversResult, source: Origin) -> None:
    with st.container(horizontal=True):
        display.download("Download the PDF", lambda: result.to_pdf(source), "edufair-drivers.pdf")
        display.download(
            "Download the JSON", lambda: result.to_json().encode(), "edufair-drivers.json"
        )
        if result.estimation:
            display.download("Download the regression table", result.to_csv, "edufair-drivers.csv")
        display.download("Download the study", result.study.to_toml(), STUDY_FILE)
    st.caption(passing_on_sentence(result.study, "the downloads"))
