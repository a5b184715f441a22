"""Every verdict, and the gaps within modules and the like, on the Audit page."""

import streamlit as st

from edufair_core.auditing.charts.within import forest_chart
from edufair_core.auditing.exports.within import within_table
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.findings import findings
from edufair_core.auditing.sentences.headline import by_urgency
from edufair_core.ui.widgets import display, text


def every_verdict(audit: Audit) -> None:
    st.subheader("Every verdict")
    with st.container():
        told = {finding.attribute: finding for finding in findings(audit)}
        for own in by_urgency(audit):
            display.finding(told[own.name])
        within_strata(audit)


def within_strata(audit: Audit) -> None:
    for attribute in audit.attributes:
        for within in attribute.within:
            st.subheader(text.literal(f'{attribute.name}, within each "{within.column}"'))
            charts = (forest_chart(audit, within.column, own) for own in within.patterns)
            display.charts(f"within {(attribute.name, within.column)}", *charts)
            display.table(within_table(attribute, within))
