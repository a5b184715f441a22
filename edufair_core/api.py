"""The whole audit in one call. The pages run the same steps one at a time."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from edufair_core.auditing.change import BeforeAfter, before_and_after
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit
from edufair_core.cohort.build import build_cohort
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.explain import attribution
from edufair_core.progress import Progress
from edufair_core.report.contents import Contents
from edufair_core.report.predictions import predictions_table
from edufair_core.report.summary import summary
from edufair_core.scoring.scores import baseline_scores, debiased_scores
from edufair_core.study import Study
from edufair_core.tables.columns import Table


@dataclass(frozen=True, eq=False)
class AuditResult:
    """The attributes hold every group. `to_dict`, `to_json` and `to_pdf` protect small ones."""

    original: Audit
    debiased: BeforeAfter | None = None
    explanation: attribution.Explanation | None = None

    @cached_property
    def _contents(self) -> Contents:
        return Contents.protecting(self.original, self.debiased, self.explanation)

    @property
    def findings(self) -> list[str]:
        return self._contents.sentences

    @property
    def withholds(self) -> bool:
        """Whether the exports leave out figures to protect a small group."""
        return self._contents.original.withholds

    def to_dict(self) -> dict[str, Any]:
        return summary(self._contents)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_pdf(self, source: str = "", progress: Progress | None = None) -> bytes:
        """`source` is what the report calls the data, such as the file's name."""
        from edufair_core.report.pdf import render_pdf

        return render_pdf(self._contents, source, progress or Progress())

    def predictions(self) -> pd.DataFrame:
        """One line per scored row, after any debiasing. This is personal data."""
        return predictions_table(self.debiased.after if self.debiased else self.original)


def audit(table: pd.DataFrame, study: Study, *, explain: bool = False) -> AuditResult:
    """Audit a table as the study says. With `explain`, add SHAP values of the trained model."""
    progress = Progress()
    cohort = build_cohort(Table(table), study)
    if study.debias:
        cohort.grouping(study.debias_for)
        if obstacle := Recipe.of(study.debias).obstacle(cohort):
            raise InputError(obstacle)
    scores = baseline_scores(cohort, study, progress)
    explanation = attribution.explain(cohort, scores, study, progress) if explain else None
    original = decide(cohort, rank(cohort, scores, study, progress), study)
    debiased = None
    if study.debias:
        ranking = rank(cohort, debiased_scores(cohort, study, scores, progress), study, progress)
        debiased = before_and_after(original, decide(cohort, ranking, study), progress)
    return AuditResult(original, debiased, explanation)
