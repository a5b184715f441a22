"""Audits of the simulated school, by the steps of any other audit, and their figures in words."""

from collections.abc import Mapping

import pandas as pd

from edufair_core.analysis import Analysis
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.auditing.sentences.pairs import HEADLINES
from edufair_core.data.table import Table
from edufair_core.document.charts import Axis, Bar, BarChart
from edufair_core.study import Study

# A chart style that no group of the school has, and easier to see than grey.
NO_GROUP = 6
RECORDS = (
    "Entry test",
    "First-term mark",
    "Attendance (%)",
    "Homework hours a week",
    "Minutes to school",
    "Programme",
)
_FAILING = Study(outcome="Result", positive=["fail"], outcome_name="failed", use="support")
BY_LANGUAGE = _FAILING.updated(
    groups=["Home language"], references={"Home language": "native speakers"}, features=RECORDS
)
BY_GENDER = _FAILING.updated(groups=["Gender"], references={"Gender": "girls"})


def analysed(school: pd.DataFrame, study: Study) -> Analysis:
    return Analysis(Table(school), study)


def pair(audit: Audit) -> tuple[GroupAudit, GroupAudit]:
    """Return the compared group and the reference group."""
    reference, group = audit.attributes[0].groups
    return group, reference


def both(audit: Audit, figure: str) -> str:
    return " and ".join(f"{in_100(g.figures[figure].value)} {g.label}" for g in pair(audit))


def missed(audit: Audit) -> str:
    return f"Of those who failed, the model missed {both(audit, 'fnr')}."


def wrongly_flagged(audit: Audit) -> str:
    return f"Of those who passed, it wrongly flagged {both(audit, 'fpr')}."


def verdict(audit: Audit, metric: str) -> str:
    return HEADLINES[pair(audit)[0].gaps[metric].verdict]


def share_bars(title: str, subtitle: str, rows: Mapping[str, tuple[Audit, str]]) -> BarChart:
    """Chart a bar for each group in each of `rows`, which name an audit and a figure."""
    bars = tuple(
        Bar(
            f"{name}: {g.label.split()[0]}" if name else g.label,
            g.figures[figure].value,
            g.position,
        )
        for name, (audit, figure) in rows.items()
        for g in pair(audit)
    )
    # The axis holds still while a control moves, unless a bar would run off it.
    top = max(0.7, *(bar.value for bar in bars))
    return BarChart(title, Axis("Share of the group", (0, top), percent=True), bars, subtitle)
