"""ABROCA by chance, in classes whose girls and boys are simulated alike."""

from functools import cache, lru_cache

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats
from edufair_core.auditing.charts.exact import abroca_chart
from edufair_core.auditing.result import Gap
from edufair_core.auditing.sentences.pairs import HEADLINES
from edufair_core.data.examples.school import simulated_school
from edufair_core.document.charts import Axis, Line, LineChart
from edufair_core.lessons import school
from edufair_core.lessons.lesson import Answer, Control, Lesson
from edufair_core.stats import roc
from edufair_core.stats.sample import Sample

SIZES = (40, 100, 300, 1000)
CLASSES = 20
STUDY = school.BY_GENDER.updated(score="Risk", use="undecided")


@cache
def _scored_school() -> pd.DataFrame:
    """Return a simulated school with scores, large enough for `CLASSES` separate classes."""
    students = simulated_school(students=CLASSES * max(SIZES))
    study = school.BY_GENDER.updated(features=school.RECORDS, validation="folds")
    scores = school.analysed(students, study).scores
    return students[["Gender", "Result"]].assign(Risk=scores.score)


def drawn_class(size: int, number: int) -> pd.DataFrame:
    return _scored_school().iloc[(number - 1) * size : number * size]


def _curve(students: pd.DataFrame) -> roc.RocCurve:
    risk, failed, n = students["Risk"], students["Result"] == "fail", len(students)
    return roc.roc_curve(Sample(risk.to_numpy(), failed.to_numpy(), np.ones(n), np.arange(n)))


@lru_cache(len(SIZES))
def _areas(size: int) -> Floats:
    classes = (drawn_class(size, number).groupby("Gender") for number in range(1, CLASSES + 1))
    return np.array([roc.abroca(*(_curve(group) for _, group in groups)) for groups in classes])


def _judgement(gap: Gap) -> str:
    found = "too few students to tell" if gap.too_few else HEADLINES[gap.verdict]
    sentence = f"The audit's verdict on this class: {found}."
    if gap.verdict == "gap":
        sentence += " That is a false alarm: an audit allows up to 1 in 20."
    return sentence


def _answer(size: int, number: int) -> Answer:
    boys, girls = school.pair(school.analysed(drawn_class(size, number), STUDY).audit)
    gap, areas, limit = boys.gaps["abroca"], _areas(size), STUDY.abroca_tolerance
    every_class = LineChart(
        f"All {CLASSES} classes of {size:,}",
        Axis("Class", (0, CLASSES + 1)),
        Axis("ABROCA", (0, 1.1 * max(_areas(min(SIZES)).max(), areas.max()))),
        (Line("One class", np.arange(1.0, CLASSES + 1), areas, school.NO_GROUP, dots=True),),
        "Line: your class. Band: the tolerance",
        band=(0, limit),
        cutoff=number,
    )
    return Answer(
        f"In {np.sum(areas > limit)} of {CLASSES} classes of {size:,} students, chance alone puts "
        f"ABROCA above the tolerance of {limit:g}. Class {number}, with {girls.n} girls and "
        f"{boys.n} boys, has {gap.estimate.value:.3f}.",
        (_judgement(gap),),
        (abroca_chart(boys, girls, f"Class {number}: the area between the curves"), every_class),
    )


LESSON = Lesson(
    "chance",
    "Chance",
    "How large a gap can chance alone make?",
    "A group's curve shows how well the model tells who will fail from who will pass. ABROCA is "
    "the area between two groups' curves. Here girls and boys are simulated exactly alike, so "
    "the true area is 0. The tolerance is the largest gap that an audit accepts.",
    (
        Control("Students in a class", "slider", {f"{size:,}": size for size in SIZES}, "100"),
        Control("Draw another class", "button", {str(n): n for n in range(1, CLASSES + 1)}, "1"),
    ),
    _answer,
    "ABROCA comes out above 0 even when there is nothing to find, and smaller classes tend to "
    "give larger values. Never read it alone: set it beside what chance gives for that many "
    "students.",
)
