"""Importance by department beside its mean grade, as a table, as JSON and in the report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial

import pandas as pd

from edufair_core.analyses.classes.section import explanation_task as class_explanation_task
from edufair_core.analyses.departments.importance import Department, department_importance
from edufair_core.analyses.explain.charts import COLUMN
from edufair_core.analyses.explain.explanation import Explanation
from edufair_core.analyses.explain.importance import Loss
from edufair_core.analyses.explain.section import DEBIASED_EXPLANATION, EXPLANATION
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.charts import Axis, Point, ScatterChart
from edufair_core.document.json import Json
from edufair_core.runtime.tasks import Task

HARD_MARKING = (
    "A department tends to rank high if it marks hard or many students take it, because its grades "
    "then tell students apart. That does not make its courses a cause."
)


def departments_table(found: Sequence[Department], measure: str) -> pd.DataFrame:
    def shown(loss: Loss) -> str:
        return f"{loss.mean:z.4f} ± {loss.spread:.4f}".replace("-", "−")

    lines = [
        (d.name, shown(d.credits), shown(d.grade), f"{d.mean_grade:.2f}", f"{d.students:,}")
        for d in found
    ]
    lost = [f"{measure} lost without {what}" for what in ("credits", "grade")]
    return pd.DataFrame(lines, columns=["Department", *lost, "Mean grade", "Students graded"])


def departments_chart(found: Sequence[Department], measure: str) -> ScatterChart:
    points = [
        Point(d.mean_grade, d.grade.mean, d.name, d.name, "Department", COLUMN) for d in found
    ]
    return ScatterChart(
        "Do hard-marking departments matter more?",
        Axis("Mean grade"),
        Axis(f"{measure} lost without the grade"),
        tuple(reversed(points)),
        "Further left is harder marking",
    )


@dataclass(frozen=True, eq=False)
class Losses:
    """How much of the `measure` a model loses when each column is shuffled."""

    by_column: Mapping[str, Loss]
    measure: str


def _of_model(explanation: Explanation) -> Losses:
    return Losses({} if explanation.withheld else explanation.permutation, explanation.measure)


def _before(analysis: Analysis) -> Losses:
    return _of_model(analysis.run(EXPLANATION.task_for(analysis)))


def _after(analysis: Analysis) -> Losses | None:
    if analysis.debiased is None:
        return None
    return _of_model(analysis.run(DEBIASED_EXPLANATION.task_for(analysis)).after)


def _of_classes(analysis: Analysis) -> Losses:
    return Losses(analysis.run(class_explanation_task(analysis)).permutation, "Accuracy")


def _task(
    name: str, losses_of: Callable[[Analysis], Losses | None], analysis: Analysis
) -> Task[Losses] | None:
    """There is a task only if the table has columns by department."""
    cohort = analysis.cohort
    if not cohort.facts.families_among(cohort.table.columns):
        return None
    if (losses := losses_of(analysis)) is None:
        return None
    return Task(name, tuple(losses.by_column.items()), lambda _: losses, quick=True)


def _shareable(losses: Losses, protected: Protected) -> list[Department]:
    audit = protected.audit
    return department_importance(audit.cohort, losses.by_column, audit.study.min_group_size)


def _json(found: Sequence[Department]) -> Json:
    return {"explanation": {"departments": [asdict(department) for department in found]}}


def _blocks(found: Sequence[Department], measure: str) -> Iterator[Block]:
    yield blocks.Heading("By department", 2)
    yield blocks.Paragraph(HARD_MARKING)
    yield blocks.Figures.of(departments_chart(found, measure), across=1)
    yield blocks.Table.of(departments_table(found, measure))


def _section(losses: Losses, protected: Protected) -> Section | None:
    if not (found := _shareable(losses, protected)):
        return None
    return Section("explanations", partial(_json, found), partial(_blocks, found, losses.measure))


def _debiased_section(losses: Losses, protected: Protected) -> Section | None:
    if not (found := _shareable(losses, protected)):
        return None
    return Section("explanations", lambda: {"debias": _json(found)}, None)


DEPARTMENTS = Topic(_section, partial(_task, "departments", _before), "explanations")
DEBIASED_DEPARTMENTS = Topic(
    _debiased_section, partial(_task, "debiased departments", _after), "explanations"
)
CLASS_DEPARTMENTS = Topic(_section, partial(_task, "departments", _of_classes), "explanations")
