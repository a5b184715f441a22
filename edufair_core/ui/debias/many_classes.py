"""The Debias page for an outcome with many classes, which leads on to one of them."""

import streamlit as st

from edufair_core.analyses.classes.section import class_audit
from edufair_core.auditing.charts.overview import overview_chart
from edufair_core.auditing.sentences.headline import leading_attribute, urgency
from edufair_core.ui.classes.views import choose_class, use_one_class
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display


def many_classes(work: Workspace) -> None:
    found = class_audit(work.analysis)
    classes = found.classes
    audits = dict(zip(classes.names, found.audits, strict=True))
    first = min(audits, key=lambda name: urgency(audits[name], leading_attribute(audits[name])))
    where = "no class shows a gap for certain"
    if (attribute := leading_attribute(audits[first])).verdict == "gap":
        where = f'the largest gap is in "{first}", for {attribute.name}'
    display.headline(f"A remedy acts on one class against the rest, and {where}.")
    left, right = st.columns([1, 2], gap="large")
    with left:
        index = choose_class(work, classes.names, classes.names.index(first))
        use_one_class(work, classes, index)
    with right:
        display.charts("one class", overview_chart(found.audits[index]))
