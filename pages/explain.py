"""What the trained model relies on."""

import streamlit as st

from edufair_core.charts.explain_charts import beeswarm_chart, importance_chart
from edufair_core.explain.attribution import NEEDS_MODEL
from edufair_core.ui import display, navigation, steps

st.title("Explain")
work = steps.workspace()
if work.study.score is not None:
    st.info(NEEDS_MODEL)
else:
    explanation = steps.explanation(work)
    st.text(explanation.sentence)
    st.caption(
        "A SHAP value is how far one column pushed one student's score up or down from the average."
        + " This is the model before debiasing." * bool(work.study.debias)
    )
    display.charts("importance", importance_chart(explanation))
    display.charts("beeswarm", beeswarm_chart(explanation))
navigation.link("report", "Next: download the report")
