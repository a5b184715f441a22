"""What a recipe changed: sentences, then charts, then tables."""

import streamlit as st

from edufair_core.analyses.first_phase.section import probe_features
from edufair_core.auditing.change import AttributeChange, BeforeAfter, Direction
from edufair_core.auditing.charts.exact import abroca_chart, change_chart
from edufair_core.auditing.exports import tables
from edufair_core.auditing.result import VERDICTS
from edufair_core.auditing.sentences import change as words
from edufair_core.debias.recipe import Recipe
from edufair_core.ui.audit.details import choose_attribute, choose_group
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text

_BADGES: dict[Direction, str] = {
    "better": ":blue-badge[Narrower]",
    "worse": ":red-badge[Wider]",
    "unclear": ":gray-badge[Unclear]",
}


def before_after(work: Workspace, result: BeforeAfter) -> None:
    target, probe = words.target_of(result), probe_features(work.analysis)
    st.subheader(text.literal(f"{Recipe.of(result.after.study).name}, for {target.name}"))
    with st.container(border=True):
        _attribute(result, target)
        st.text(words.cost_sentence(result))
        if probe:
            st.text(probe.sentence)
    for alarm, sentence in (words.levelling_sentence(result), words.spill_over_sentence(result)):
        (text.warning if alarm else st.text)(sentence)
    for sentence in words.opened_gap_sentences(result):
        text.warning(sentence)
    for attribute in (other for other in result.attributes if other is not target):
        with st.container(border=True):
            _attribute(result, attribute)
    for note in result.after.scores.notes:
        text.warning(note)
    _details(work, result)


def _attribute(result: BeforeAfter, attribute: AttributeChange) -> None:
    before, after = (
        VERDICTS[side.attribute(attribute.name).verdict] for side in (result.before, result.after)
    )
    st.markdown(
        f"**{text.literal(attribute.name)}** (before: {before.lower()}; after: {after.lower()})"
    )
    for direction, sentence in words.gap_sentences(result, attribute):
        st.markdown(f"{_BADGES[direction]} {text.literal(sentence)}")


def _details(work: Workspace, result: BeforeAfter) -> None:
    st.subheader("Before and after")
    left, right = st.columns(2)
    with left:
        before = choose_attribute(work, result.before)
    with right:
        group = choose_group(work, before)
    after = result.after.attribute(before.name)
    change = next(attribute for attribute in result.attributes if attribute.name == before.name)
    display.charts(
        "roc",
        abroca_chart(group, before.reference, "Before"),
        abroca_chart(after.group(group.key), after.reference, "After"),
    )
    display.charts("change", change_chart(result, change))
    st.markdown(f"**Gaps against {text.literal(before.reference.label)}**")
    display.table(tables.gap_changes_table(change))
    st.markdown("**Each group**")
    display.table(tables.figure_changes_table([result.overall, change.reference, *change.others]))
