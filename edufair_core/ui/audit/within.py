"""Gaps within modules and the like, on the Audit page."""

import streamlit as st

from edufair_core.auditing.charts.within import forest_chart
from edufair_core.auditing.exports.within import within_table
from edufair_core.auditing.result import Audit
from edufair_core.ui.widgets import display, text


def within_strata(audit: Audit) -> None:
    for attribute in audit.attributes:
        for within in attribute.within:
            st.subheader(text.literal(f'{attribute.name}, within each "{within.column}"'))
            charts = (forest_chart(audit, within.column, own) for own in within.patterns)
            display.charts(f"within {(attribute.name, within.column)}", *charts)
            display.table(within_table(attribute, within))
