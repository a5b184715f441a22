"""The whole audit in one call. The pages run the same steps one at a time."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from edufair_core.auditing.change import BeforeAfter, before_and_after
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.disclosure import shareable_groupings
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit
from edufair_core.cohort.build import build_cohort
from edufair_core.comparing.comparison import compare_recipes
from edufair_core.comparing.leaderboard import Comparison
from edufair_core.debias.recipe import Recipe
from edufair_core.diagnosis.diagnose import diagnose
from edufair_core.diagnosis.finding import Diagnosis
from edufair_core.errors import InputError
from edufair_core.explain import attribution
from edufair_core.lazy import lazy
from edufair_core.progress import Progress
from edufair_core.report.contents import Contents
from edufair_core.report.predictions import predictions_table
from edufair_core.report.summary import summary
from edufair_core.saved.file import model_bytes
from edufair_core.saved.model import fit_final_model
from edufair_core.scoring.scores import baseline_scores, debiased_scores
from edufair_core.study import Study
from edufair_core.tables.columns import Table


@dataclass(frozen=True, eq=False)
class AuditResult:
    """The attributes hold every group. `to_dict`, `to_json` and `to_pdf` protect small ones."""

    original: Audit
    debiased: BeforeAfter | None = None
    explanation: attribution.Explanation | None = None
    diagnosis: Diagnosis | None = None
    comparison: Comparison | None = None

    @lazy
    def _contents(self) -> Contents:
        parts = self.original, self.debiased, self.explanation, self.diagnosis, self.comparison
        return Contents(*parts).protected()

    @property
    def final(self) -> Audit:
        """The audit of the model that the study ends with."""
        return self.debiased.after if self.debiased else self.original

    @property
    def warnings(self) -> list[str]:
        return self._contents.warnings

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
        return predictions_table(self.final)

    def to_model(self) -> bytes:
        """The audited model, fitted on all rows, as the content of a file for `load_model`."""
        return model_bytes(fit_final_model(self.final, Progress()))


def audit(
    table: pd.DataFrame, study: Study, *, explain: bool = False, sources: bool = False
) -> AuditResult:
    """Audit a table as the study says. `explain` adds SHAP, and `sources` the sources of bias."""
    progress = Progress()
    cohort = build_cohort(Table(table), study)
    cohort.grouping(study.debias_for)
    if (recipe := Recipe.of(study)).steps and (obstacle := recipe.obstacle(cohort)):
        raise InputError(obstacle)
    scores = baseline_scores(cohort, study, progress)
    explanation = attribution.explain(cohort, scores, study, progress) if explain else None
    original = decide(cohort, rank(cohort, scores, study, progress), study)
    debiased = diagnosis = None
    if study.debias:
        ranking = rank(cohort, debiased_scores(cohort, study, scores, progress), study, progress)
        debiased = before_and_after(original, decide(cohort, ranking, study), progress)
    if sources:
        groupings = shareable_groupings(cohort, study.min_group_size)
        diagnosis = diagnose(cohort, groupings, scores, study, progress)
    return AuditResult(original, debiased, explanation, diagnosis)


def compare(
    table: pd.DataFrame,
    study: Study,
    *,
    methods: Sequence[str] = (),
    jobs: int | None = None,
    on_row: Callable[[Comparison], object] = lambda _: None,
) -> AuditResult:
    """An audit with the sources of bias and a comparison of `methods`, by default all of them."""
    cohort = build_cohort(Table(table), study)
    comparison = compare_recipes(cohort, study, Progress(), methods, jobs, on_row)
    return replace(audit(table, study.without("debias"), sources=True), comparison=comparison)
