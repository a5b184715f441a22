"""The comparison of learners as tables and as a section of the PDF."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.models import charts
from edufair_core.analyses.models.comparison import ModelComparison, compare_models
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.charts.stepped import SteppedCharts, shareable
from edufair_core.auditing.disclosure.protection import protect
from edufair_core.auditing.exports.json import audit_json, group_json
from edufair_core.auditing.exports.tables import KEY_GAPS
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.auditing.sentences.findings import by_concern
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.charts import LineChart
from edufair_core.document.json import Json, estimate_json
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.study.steps import Step

_PERFORMANCE = ("auc", "pr_auc", "accuracy", "precision", "f1", "tpr")
_MOST_GROUPS = 2


def _task(analysis: Analysis) -> Task[ModelComparison]:
    """Adopting one of the models leaves their comparison as it is."""
    cohort, study = analysis.cohort, analysis.audited_study.without("model")

    def compare(progress: Progress) -> ModelComparison:
        return compare_models(cohort, study, progress, progress.show)

    return Task("models", study.read_by(Step.VERDICTS, Step.DEBIASING), compare)


def _section(exact: ModelComparison, protected: Protected) -> Section:
    rows = (replace(row, audit=protect(row.audit, protected.hidden)) for row in exact.rows)
    found = replace(exact, rows=tuple(rows))
    return Section(
        "models",
        lambda: {"models": _json(found)},
        partial(_blocks, found, protected.curves),
        found.sentences,
        run=Run("models"),
        printed=lambda: [found.sentences, performance_table(found), verdicts_table(found)],
    )


MODELS = Topic(_section, _task, "models")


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
            verdict, partly = VERDICTS[attribute.verdict], attribute.rest_within
            yield f"{verdict} for small groups; else within tolerance" if partly else verdict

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


def _blocks(found: ModelComparison, drawn: Sequence[SteppedCharts]) -> Iterator[Block]:
    yield blocks.Bullets(found.sentences)
    yield blocks.Table.of(performance_table(found))
    yield blocks.Figures.of(*_curves(found, drawn))
    yield blocks.Table.of(verdicts_table(found))
    best = found.best.audit
    for attribute in (a for a in best.attributes if not a.crossed and a.reference.n):
        for group in [g for g in by_concern(attribute) if g.n][:_MOST_GROUPS]:
            yield blocks.Heading(f"{group.label} against {attribute.reference.label}, by model", 2)
            yield blocks.Table.of(gaps_table(found, attribute.name, group.key, KEY_GAPS))


def _curves(found: ModelComparison, drawn: Sequence[SteppedCharts]) -> list[LineChart | None]:
    """A model whose scores are `drawn` elsewhere in the report keeps their steps."""

    def stepped(audit: Audit) -> Audit:
        same = (own for own in drawn if np.array_equal(own.audit.scores.score, audit.scores.score))
        curve = next(same, SteppedCharts(audit)).overall.curve
        return replace(audit, overall=replace(audit.overall, curve=curve))

    rows = tuple(replace(row, audit=stepped(row.audit)) for row in found.rows)
    if not any(row.audit.overall.curve for row in rows):
        return []
    kinds = charts.roc_chart, charts.precision_recall_chart
    return [shareable(chart(replace(found, rows=rows))) for chart in kinds]


def _json(found: ModelComparison) -> Json:
    rows = [
        {"id": row.id, "name": row.name, "auc_less_best": row.behind and estimate_json(row.behind)}
        | audit_json(row.audit)
        for row in found.rows
    ]
    return {
        "best": found.best.id,
        "rows": rows,
        "majority": group_json(found.majority),
        "weighted_random": {n: estimate_json(e) for n, e in found.weighted_random.items()},
        "skipped": found.skipped,
        "cross_validated_auc": list(found.cross_validated),
    }
