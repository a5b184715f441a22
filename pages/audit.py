"""The answer and its picture, then the evidence, then the tables."""

import streamlit as st

from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import notices
from edufair_core.auditing.sentences.headline import headline
from edufair_core.auditing.sentences.key_figures import key_figures
from edufair_core.ui.audit import details, first_phase, first_screen
from edufair_core.ui.audit.cutoff_control import cutoff_control
from edufair_core.ui.audit.flip import flip_test
from edufair_core.ui.audit.subgroups import served_worst
from edufair_core.ui.audit.trend import term_after_term
from edufair_core.ui.audit.within import every_verdict
from edufair_core.ui.classes import views as classes
from edufair_core.ui.marks import audit as marks
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import display, text

top = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
top.title("Audit", width="content")
work = steps.workspace()
steps.await_example(work)
if steps.predicts_marks(work):
    marks.audit_page(work, top)
    navigation.link("explain", "Next: see where a gap comes from")
    st.stop()
if classes.in_use(work):
    classes.audit(work, top)
    navigation.link("explain", "Next: see what the model relies on")
    st.stop()
audit = steps.analysis(work).audit


def who_is_flagged() -> Audit:
    cutoff_control(work, audit)
    return audit


with top:
    first_screen.names_on_offer(work, [audit])
    further, unfinished = first_screen.further_gap(work, audit)
first_screen.answer(work, [audit], headline(audit), further, unfinished)
display.big_figures(*key_figures(audit, further.key_figure if further else None))
first_screen.pictures(who_is_flagged, further)
with st.container():
    text.caption(notices.cutoff_sentence(audit))
    for sentence in (*notices.defining_features_sentences(audit), *notices.limits(audit)):
        text.info(sentence)

flip_place = st.container()
served_worst(work, audit)
term_after_term(work, audit)

st.subheader("One group against another")
with st.container():
    attribute, group = details.choose_pair(work, audit)
    details.curves_and_ratios(audit, attribute, group)

every_verdict(audit)

st.subheader("Look closer")
details.tabs(work, audit, attribute, group)
text.caption(" ".join(notices.setting_sentences(audit)))
first_phase.what_it_did(work, audit)
navigation.link("explain", "Next: see where a gap comes from")
# It comes last, since the page ends here while the model runs.
with flip_place:
    flip_test(steps.analysis(work), audit)
