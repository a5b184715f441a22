"""Run every method on the same folds, and see which really help."""

import streamlit as st

from edufair_core.errors import InputError
from edufair_core.ui.classes import views as classes
from edufair_core.ui.debias import leaderboard
from edufair_core.ui.debias.recipe_form import choose_target
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import requested, steps
from edufair_core.ui.widgets import binding, text
from edufair_core.ui.widgets import encoding as first_phase
from edufair_core.vocabulary import LEARNERS, TFIDF

st.title("Compare")
work = steps.workspace()
classes.offer_one_class(work, "Every debiaser")
left, right = st.columns(2, vertical_alignment="bottom")
with left:
    target = choose_target(work, steps.analysis(work).cohort)
right.checkbox(
    "Also search for combinations",
    help="Chains the best single methods. A third of the students is kept back to confirm the "
    "winner.",
    **binding.setting(work, "combine"),
)
try:
    task = requested.comparison(work.analysis, target)
except InputError as error:
    text.info(str(error))
    st.stop()
if work.study.text and work.study.encoder != TFIDF:
    st.checkbox("Also run DebiasedBERT, which is slow", **binding.setting(work, "slow_methods"))
    if work.study.slow_methods and not work.has_started(task):
        first_phase.tuning(work, work.study.updated(debias=["debiased-bert"], debias_for=target))
left, right = st.expander("More options").columns(2)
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

if work.study.score is None:
    left.multiselect(
        "Also with these models",
        list(LEARNERS),
        format_func=LEARNERS.__getitem__,
        placeholder="None",
        **binding.setting(work, "learners"),
    )

if work.has_started(task):
    found = work.run(task, leaderboard.rows_so_far)
    leaderboard.results(work, requested.with_auc_limit(work, found))
else:
    start = binding.guarded(lambda: requested.start_comparison(work, target))
    st.button("Compare all methods", type="primary", on_click=start)
    st.caption(
        "This takes under a minute with logistic regression, and far longer with tree models."
    )
navigation.link("models", "Next: see whether another model does better")
