"""One cut-off, two groups."""

from functools import cache

import numpy as np

from edufair_core.analysis import Analysis
from edufair_core.auditing.result import Audit
from edufair_core.data.examples.catalogue import PLANTED
from edufair_core.data.examples.school import simulated_school
from edufair_core.document.charts import Axis, Line, LineChart
from edufair_core.lessons import school
from edufair_core.lessons.lesson import Answer, Control, Lesson
from edufair_core.stats.rates import confusion_by_cutoff, rate_of

_CUTOFFS = np.arange(101) / 100


@cache
def _analysed() -> Analysis:
    analysis = school.analysed(simulated_school(PLANTED), school.BY_LANGUAGE)
    _ = analysis.audit  # Its branches then start from the trained model.
    return analysis


def _sweep(audit: Audit, rate: str, title: str, among: str) -> LineChart:
    lines = tuple(
        Line(g.label, _CUTOFFS, rate_of(rate, confusion_by_cutoff(g.sample, _CUTOFFS)), g.position)
        for g in school.pair(audit)
    )
    x, y = Axis("Cut-off", (0, 1), percent=True), Axis(among, (0, 1.02), percent=True)
    return LineChart(title, x, y, lines, "The upright line is your cut-off", cutoff=audit.cutoff)


def _answer(cutoff: float) -> Answer:
    audit = _analysed().branch(school.BY_LANGUAGE.updated(cutoff=cutoff)).audit
    return Answer(
        f"{school.missed(audit)} {school.wrongly_flagged(audit)}",
        (f"This cut-off flags {audit.flagged.sum():,} of the {audit.overall.n:,} students.",),
        (
            _sweep(audit, "fnr", "Missed", "Share of those who failed"),
            _sweep(audit, "fpr", "Wrongly flagged", "Share of those who passed"),
        ),
    )


LESSON = Lesson(
    "cutoff",
    "Cut-off",
    "Does one cut-off treat two groups alike?",
    "A model gives each student of a simulated school a risk of failing, and those at or above "
    "the cut-off are flagged for support. The school's tests understate what multilingual "
    "students can do, so the model gives them higher risks.",
    (
        Control(
            "Cut-off: flag a student from this risk",
            "slider",
            {f"{percent}%": percent / 100 for percent in range(20, 81, 5)},
            "50%",
        ),
    ),
    _answer,
    "The same rule for everyone need not bring the same mistakes for everyone. A higher cut-off "
    "trades wrong flags for missed students, but no cut-off on this slider closes either gap. "
    "Decide which mistake matters more for your use, and count it for each group.",
)
