"""The sources of bias in the data: those that bear on a gap, and all of them."""

import streamlit as st

from edufair_core.analyses.first_phase.charts import map_chart
from edufair_core.analyses.sources import sentences
from edufair_core.analyses.sources.charts import source_chart
from edufair_core.analyses.sources.finding import STATUSES, Diagnosis, SourceFinding, by_weight
from edufair_core.analyses.sources.section import diagnosis_task
from edufair_core.ui.explain.subject import Subject
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.planting import planting

_BADGES = {"found": "orange", "hint": "violet"}


def _diagnosis(subject: Subject) -> Diagnosis:
    """An intersection has no sources of its own, so it gets those of its columns."""
    work, name = subject.work, subject.attribute.name
    found = work.run(diagnosis_task(steps.analysis(work), shareable=False))
    return {name: found[name]} if name in found else found


def bearing_on_the_gap(subject: Subject) -> None:
    if subject.audit.cohort.outcome.obstacle("Sources") or subject.class_name:
        return
    st.subheader("What in the data bears on it")
    diagnosis = _diagnosis(subject)
    bearing = [
        (attribute, finding)
        for attribute, findings in diagnosis.items()
        for finding in by_weight(findings)
        if finding.bears_on_a_gap
    ]
    if not bearing:
        st.text("No source of bias that concerns one group was found in the data.")
    for attribute, finding in bearing:
        _card(attribute, finding, say_attribute=len(diagnosis) > 1)


def show(subject: Subject) -> None:
    if subject.offer_one_class:
        subject.offer_one_class("Looking for sources of bias")
    answer = st.container()
    planting(subject.work)
    diagnosis = _diagnosis(subject)
    several = len(diagnosis) > 1
    with answer:
        for place, (attribute, findings) in enumerate(diagnosis.items()):
            display.headline(sentences.headline(attribute, findings), key=f"headline {place}")
        st.caption(sentences.NOT_THE_CAUSE)
    for attribute, findings in diagnosis.items():
        for finding in by_weight(findings):
            if finding.stands_out or not several:
                _card(attribute, finding, say_attribute=several)
    st.markdown("**The technical names and measures**")
    display.table(sentences.sources_table(diagnosis))


def _card(attribute: str, finding: SourceFinding, say_attribute: bool) -> None:
    """Only a source that stands out gets a chart and remedies."""
    words = picture = st.container(border=True, gap="xsmall")
    if finding.stands_out:
        words, picture = words.columns([2, 3], gap="medium")
    badge = f":{_BADGES.get(finding.status, 'gray')}-badge[{STATUSES[finding.status]}]"
    name = f"{finding.name}: {attribute}" if say_attribute else finding.name
    words.markdown(f"{badge} **{text.literal(name)}**", help=sentences.technical_text(finding))
    words.text(finding.sentence)
    if finding.stands_out:
        words.caption(sentences.remedies_text(finding))
        with picture:
            display.charts(f"{attribute} {finding.source}", source_chart(finding))
            display.charts(f"{attribute} {finding.source} map", map_chart(finding, dots=True))
