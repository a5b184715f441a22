"""What an applied recipe comes to: the rule to use, what it changed, and the downloads."""

import streamlit as st

from edufair_core.analyses.debiasing import sentences
from edufair_core.analyses.debiasing.rule import rule_task
from edufair_core.analyses.first_phase.section import probe_features
from edufair_core.auditing.change import AttributeChange, BeforeAfter
from edufair_core.auditing.charts.exact import abroca_chart, change_chart
from edufair_core.auditing.exports import tables
from edufair_core.auditing.judging.paired import Direction
from edufair_core.auditing.sentences import change
from edufair_core.ui.debias import cards
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import view_choice
from edufair_core.ui.widgets.take_home import take_home

_HUES: dict[Direction, str] = {"better": "blue", "worse": "red", "unclear": "gray"}


def before_after(work: Workspace, result: BeforeAfter) -> None:
    target, probe = sentences.target_of(result), probe_features(work.analysis)
    st.subheader("What it changes")
    words = st.container(border=True)
    if target.judgement.sides:
        picture, words = words.columns([1, 3], gap="medium")
        with picture:
            cards.picture_with_legend(target.judgement)
    with words:
        st.markdown(f"**{text.literal(sentences.applied(result))}**")
        _gap(result, target)
        st.text(" ".join([*sentences.cost(result), *sentences.side_effects(result)]))
        if probe:
            st.text(probe.sentence)
        for attribute in (own for own in result.attributes if own is not target):
            _gap(result, attribute)
    for sentence in (*sentences.harms(result), *result.after.scores.notes):
        text.warning(sentence)
    details = st.expander("Each group, before and after", key="each group", on_change="rerun")
    with details:
        if details.open:
            _details(work, result, target)
    _rule(work)
    take_home(work, result.after)


def _gap(result: BeforeAfter, attribute: AttributeChange) -> None:
    gap = attribute.judgement.gap
    badge = ":red-badge[Reversed]"
    if not gap.overshoots or gap.change.covers(0):
        badge = f":{_HUES[gap.verdict]}-badge[{tables.GAP_DIRECTIONS[gap.verdict]}]"
    said = change.gap_sentence(attribute.judgement), sentences.verdict_then(result, attribute)
    st.markdown(f"{badge} {text.literal(' '.join(said))}")


def _rule(work: Workspace) -> None:
    if (task := rule_task(work.analysis)) is None:
        return
    st.subheader("The rule to use")
    rule = work.run(task)
    statement, *others = rule.sentences
    st.markdown(f"**{text.literal(statement)}**")
    if (table := rule.table()) is not None:
        display.table(table)
    text.caption(" ".join(others))


def _details(work: Workspace, result: BeforeAfter, target: AttributeChange) -> None:
    names = [attribute.name for attribute in result.attributes]
    name = st.selectbox("Attribute", names, **view_choice(work, "changed", names, target.name))
    changed = result.attribute(name)
    before, after = result.before.attribute(name), result.after.attribute(name)
    display.table(tables.counts_table(changed))
    pair = before.worst
    key = pair.better.key if pair.worse.key == before.reference.key else pair.worse.key
    if key != before.reference.key:
        display.charts(
            "roc",
            abroca_chart(before.group(key), before.reference, "Before"),
            abroca_chart(after.group(key), after.reference, "After"),
        )
    display.charts("change", change_chart(result, changed))
    st.markdown(f"**Gaps against {text.literal(before.reference.label)}**")
    display.table(tables.gap_changes_table(changed))
    st.markdown("**Each group**")
    display.table(tables.figure_changes_table([result.overall, *changed.groups]))
