"""Where in the data a gap may come from."""

import streamlit as st

from edufair_core.analyses.first_phase.charts import map_chart
from edufair_core.analyses.sources.charts import source_chart
from edufair_core.analyses.sources.section import STATUS, diagnosis_task, headline
from edufair_core.debias.cards import SOURCES
from edufair_core.ui.classes import views as classes
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import binding, display, text
from edufair_core.ui.widgets.planting import planting

st.title("Bias sources")
work = steps.workspace()
classes.offer_one_class(work, "Looking for sources of bias")
planting(work)
diagnosis = work.run(diagnosis_task(steps.analysis(work), shareable=False))
names = list(diagnosis)
attribute = st.selectbox(
    "Attribute", names, **binding.view_choice(work, "diagnosed", names, names[0])
)
st.markdown(f"**{text.literal(headline(attribute, diagnosis[attribute]))}**")
st.caption("Sources overlap, and one that is present need not be the cause of a gap.")

for finding in sorted(diagnosis[attribute], key=lambda finding: not finding.found):
    words, picture = st.container(border=True).columns([2, 3])
    badge = f":{'orange' if finding.found else 'gray'}-badge[{STATUS[finding.found]}]"
    words.markdown(f"{badge} **{SOURCES[finding.source]}**")
    words.text(finding.sentence)
    words.caption(f"Methods that address it: {'; '.join(card.name for card in finding.remedies)}.")
    with picture:
        display.charts(finding.source, source_chart(finding))
        display.charts(f"{finding.source} map", map_chart(finding, dots=True))
navigation.link("debias", "Next: try to narrow a gap")
