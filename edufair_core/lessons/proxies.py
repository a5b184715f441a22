"""Removing the gender column does not remove gender."""

import numpy as np
import pandas as pd

from edufair_core.analyses.sources.proxies import proxies
from edufair_core.auditing.measures.counts import in_100
from edufair_core.data.examples.school import simulated_school
from edufair_core.document.charts import Axis, Bar, BarChart
from edufair_core.lessons import school
from edufair_core.lessons.lesson import Answer, Control, Lesson
from edufair_core.runtime.progress import Progress

_MARKED_DOWN = 0.35


def gendered_school(usual: float) -> pd.DataFrame:
    """Return a simulated school in which some boys who passed are recorded as failing.

    `usual` is the share of students who are in their gender's usual club.
    """
    students = simulated_school()
    boy = students["Gender"] == "boys"
    marked_down, unusual = np.random.default_rng(1).random((2, len(students)))
    return students.assign(
        Result=students["Result"].mask(boy & (marked_down < _MARKED_DOWN), "fail"),
        Club=np.where(boy == (unusual < usual), "Club A", "Club B"),
    )


def _answer(shown: tuple[str, ...], usual: float) -> Answer:
    study = school.BY_GENDER.updated(features=(*school.RECORDS, *shown))
    audit = school.analysed(gendered_school(usual), study).audit
    cohort = audit.cohort
    found = proxies(cohort, cohort.features, cohort.groupings[0], study.seed, Progress())
    right = in_100(found.measures["auc"]).replace(" in", " times in")
    guesses = BarChart(
        "What gives gender away",
        Axis("Right guesses", (0, 1), percent=True),
        tuple(Bar(bar.label, bar.value, school.NO_GROUP) for bar in found.bars[:4]),
        "The line marks a coin toss",
        found.even,
    )
    return Answer(
        f"The model's columns tell a girl from a boy {right}. "
        f"The model flags {school.both(audit, 'selection_rate')}.",
        (
            f"A coin toss is right 50 times in 100, so these columns reveal "
            f"{'gender' if found.found else 'little about gender'}.",
            f"The audit, on who is flagged: {school.verdict(audit, 'selection_ratio')}.",
        ),
        (
            guesses,
            school.share_bars("Flagged", "As at risk of failing", {"": (audit, "selection_rate")}),
        ),
    )


LESSON = Lesson(
    "proxies",
    "Removing gender",
    "Does removing the gender column remove gender?",
    "In this simulated school girls and boys do equally well, but some boys who passed are "
    "recorded as failing, and a model learns from those records. Each student is also in one of "
    "two clubs, which has no effect on results.",
    (
        Control(
            "Columns that the model may use",
            "choice",
            {"All": ("Gender", "Club"), "All but Gender": ("Club",), "All but Gender and Club": ()},
            "All but Gender",
        ),
        Control(
            "Students in their gender's usual club",
            "slider",
            {f"{percent} in 100": percent / 100 for percent in (50, 70, 80, 90, 95)},
            "90 in 100",
        ),
    ),
    _answer,
    "Removing the column hides gender only if no other column goes with it. One that does, a "
    "proxy, can let the model go on treating girls and boys differently. Keep gender in your "
    "table: the audit needs it to check.",
)
