"""Downloads of what the study's model gives: each student's score, and the model itself."""

import streamlit as st

from edufair_core.analyses.audit.final_model import REMEMBERS, fit_final_model, remembers_students
from edufair_core.analyses.audit.predictions import predictions_table
from edufair_core.auditing.result import Audit
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.modelling.saved.file import model_bytes
from edufair_core.report.result import AuditResult
from edufair_core.runtime.tasks import Task
from edufair_core.ui.shell import navigation
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display


def take_home(work: Workspace, audit: Audit) -> None:
    st.subheader("Take it home")
    personal = remembers_students(audit)
    st.write(
        "The scores are personal data: keep them as you keep the table you uploaded. The model "
        "can score next term's students. "
        + (REMEMBERS if personal else "It holds no student's row.")
    )
    with st.container(horizontal=True):
        display.download(
            "Download each student's score (personal)",
            lambda: csv_bytes(predictions_table(audit)),
            "edufair-scores-personal.csv",
        )
        asked = work.has("model", audit.study)
        if asked or st.button("Train the model on all students"):
            model = work.run(
                Task("model", audit.study, lambda p: model_bytes(fit_final_model(audit, p)))
            )
            if not asked:
                st.rerun()
            if personal:
                display.download(
                    "Download the model (personal)", model, "edufair-model-personal.json"
                )
            else:
                display.download("Download the model", model, "edufair-model.json")
            navigation.link("predict", "Score new students")


def take_classes_home(result: AuditResult) -> None:
    st.subheader("Take it home")
    display.download(
        "Download each student's predicted class (personal)",
        lambda: csv_bytes(result.predictions()),
        "edufair-classes-personal.csv",
    )
