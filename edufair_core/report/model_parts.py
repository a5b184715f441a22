"""The comparison of learners as tables and as a section of the PDF."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from edufair_core.auditing.measures import FIGURES, GAPS
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.auditing.sentences import by_concern
from edufair_core.charts.stepped_charts import SteppedCharts, model_curves
from edufair_core.comparing.models import ModelComparison
from edufair_core.metrics.estimate import Estimate
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.tables import KEY_GAPS

_PERFORMANCE = ("auc", "pr_auc", "accuracy", "precision", "f1", "tpr")
_MOST_GROUPS = 2


def performance_table(found: ModelComparison) -> pd.DataFrame:
    def line(name: str, figures: Mapping[str, Estimate]) -> dict[str, str]:
        cells = {FIGURES[f].name: FIGURES[f].text(figures[f]) for f in _PERFORMANCE}
        if (fpr := figures["fpr"]).defined:
            others = Estimate(1 - fpr.value, 1 - fpr.high, 1 - fpr.low)
            cells["Rightly not flagged"] = FIGURES["fpr"].text(others)
        return {"Model": name} | cells

    lines = [line(row.name, row.audit.overall.figures) for row in found.rows]
    if any(row.audit.eligible for row in found.rows):
        for cells, row in zip(lines, found.rows, strict=True):
            cells["AUC among eligible"] = FIGURES["auc"].text(row.audit.eligible["auc"])
    lines.append(line("Always the commoner outcome", found.majority.figures))
    return pd.DataFrame([*lines, line("Guessing in proportion", found.weighted_random)]).fillna("")


def verdicts_table(found: ModelComparison) -> pd.DataFrame:
    names = [attribute.name for attribute in found.best.audit.attributes]

    def verdicts(audit: Audit) -> Iterator[str]:
        for attribute in audit.attributes:
            partly = attribute.rest_within
            yield VERDICTS[attribute.verdict] + " for small groups; else within tolerance" * partly

    lines = [[row.name, *verdicts(row.audit)] for row in found.rows]
    return pd.DataFrame(lines, columns=["Model", *(f"Verdict: {name}" for name in names)])


def gaps_table(
    found: ModelComparison, attribute: str, key: str, metrics: Iterable[str] = GAPS
) -> pd.DataFrame:
    gaps = {row.name: row.audit.attribute(attribute).group(key).gaps for row in found.rows}
    lines = [
        [GAPS[m].name, *(GAPS[m].text(own[m].estimate) for own in gaps.values())] for m in metrics
    ]
    return pd.DataFrame(lines, columns=["Measure", *gaps])


def models_section(found: ModelComparison, drawn: Sequence[SteppedCharts]) -> Iterator[Block]:
    yield blocks.bullets(found.sentences)
    yield blocks.table(performance_table(found))
    yield blocks.figures(*model_curves(found, drawn))
    yield blocks.table(verdicts_table(found))
    best = found.best.audit
    for attribute in (a for a in best.attributes if not a.crossed and a.reference.n):
        for group in [g for g in by_concern(attribute) if g.n][:_MOST_GROUPS]:
            yield blocks.heading(f"{group.label} against {attribute.reference.label}, by model", 2)
            yield blocks.table(gaps_table(found, attribute.name, group.key, KEY_GAPS))
