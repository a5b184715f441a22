"""Importance by department beside its mean grade, as a table, as JSON and for the PDF."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import pandas as pd

from edufair_core.analyses.departments.importance import Department
from edufair_core.analyses.explain.charts import departments_chart
from edufair_core.analyses.explain.importance import Loss
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json

HARD_MARKING = (
    "Departments that mark hard, or that many students take, tend to rank high: their grades tell "
    "students apart. That does not make their courses a cause."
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


def departments_json(found: Sequence[Department]) -> Json:
    return {"departments": [asdict(department) for department in found]} if found else {}


def departments_section(found: Sequence[Department], measure: str) -> Iterator[Block]:
    if found:
        yield blocks.Heading("By department", 2)
        yield blocks.Paragraph(HARD_MARKING)
        yield blocks.Figures.of(departments_chart(found, measure), across=1)
        yield blocks.Table.of(departments_table(found, measure))
