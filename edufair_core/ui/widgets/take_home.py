"""Downloads of what the study's model gives: each student's score, and the model itself."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from edufair_core.analyses.audit.final_model import REMEMBERS, fit_final_model, remembers_students
from edufair_core.analyses.audit.predictions import predictions_table
from edufair_core.analyses.marks.section import MarkAudit
from edufair_core.auditing.result import Audit
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.modelling.saved.file import model_bytes
from edufair_core.report.result import AuditResult
from edufair_core.runtime.tasks import Task
from edufair_core.ui.shell import navigation
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display


def take_home(work: Workspace, audit: Audit) -> None:
    model = Task("model", audit.study, lambda p: model_bytes(fit_final_model(audit, p)))
    _downloads(work, remembers_students(audit), partial(predictions_table, audit), model)


def take_marks_home(work: Workspace, main: MarkAudit) -> None:
    model = Task("model", main.final, main.model_file)
    _downloads(work, remembers_students(main.final), main.predictions, model)


def _downloads(
    work: Workspace, personal: bool, scores: Callable[[], pd.DataFrame], training: Task[bytes]
) -> None:
    st.subheader("Take it home")
    st.write(
        "The scores are personal data: keep them as you keep the table you uploaded. The model "
        "can score next term's students. "
        + (REMEMBERS if personal else "It holds no student's row.")
    )
    with st.container(horizontal=True):
        display.download(
            "Download each student's score (personal)",
            lambda: csv_bytes(scores()),
            "edufair-scores-personal.csv",
        )
        asked = work.has(training.name, training.key)
        if asked or st.button("Train the model on all students"):
            model = work.run(training)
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
