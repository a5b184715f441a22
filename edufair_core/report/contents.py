"""What a report or JSON summary is made from. Exports take it through the gate."""

from dataclasses import dataclass

from edufair_core.auditing import change_sentences, notices
from edufair_core.auditing.change import BeforeAfter
from edufair_core.auditing.protection import withheld_sentence
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import findings
from edufair_core.charts.stepped_charts import SteppedCharts
from edufair_core.comparing import sentences as compare_sentences
from edufair_core.comparing.leaderboard import Comparison
from edufair_core.comparing.models import ModelComparison
from edufair_core.debias.recipe import Recipe
from edufair_core.diagnosis.finding import Diagnosis
from edufair_core.diagnosis.first_phase import FirstPhase
from edufair_core.diagnosis.resilience import ResilienceSummary
from edufair_core.explain.explanation import Explanation
from edufair_core.lazy import lazy
from edufair_core.report.diagnosis_parts import headline


@dataclass(frozen=True, eq=False)
class Contents:
    original: Audit
    debiased: BeforeAfter | None = None
    explanation: Explanation | None = None
    explanation_after: Explanation | None = None
    models: ModelComparison | None = None
    diagnosis: Diagnosis | None = None
    comparison: Comparison | None = None
    resilience: ResilienceSummary | None = None
    first_phase: FirstPhase | None = None
    """The last four are measured on groups that may be shared in the first place."""

    @lazy
    def curves(self) -> list[SteppedCharts]:
        """Those of the model as it stands, and then of the debiased one."""
        if (result := self.debiased) is None:
            return [SteppedCharts(self.original)]
        return [
            SteppedCharts(result.before, result.after),
            SteppedCharts(result.after, result.before),
        ]

    @property
    def final(self) -> Audit:
        """The audit of the model that the study ends with."""
        return self.debiased.after if self.debiased else self.original

    @property
    def recipe(self) -> Recipe:
        return Recipe.of(self.final.study) if self.debiased else Recipe()

    @property
    def warnings(self) -> list[str]:
        withheld = [withheld_sentence(self.original.study)] if self.original.withholds else []
        after = notices.defining_features_sentences(self.final) if self.debiased else []
        after = [f"After debiasing: {sentence}" for sentence in after]
        return [*notices.warnings(self.original), *after, *withheld]

    @property
    def setting(self) -> list[str]:
        """Which rows, which scores and which cut-off."""
        audit = self.original
        if audit.overall.withheld:
            return []
        return [
            *notices.cohort_sentences(audit.cohort),
            notices.source_sentence(audit),
            notices.cutoff_sentence(audit),
        ]

    @property
    def debias_sentences(self) -> list[str]:
        if (result := self.debiased) is None:
            return []
        target = result.after.cohort.grouping(result.after.study.debias_for).name
        sentences = [f'{self.recipe.name} was applied for "{target}".']
        for attribute in result.attributes:
            sentences += [text for _, text in change_sentences.gap_sentences(result, attribute)]
        if not result.after.overall.withheld:
            sentences.append(change_sentences.cost_sentence(result))
        sentences.append(change_sentences.spill_over_sentence(result)[1])
        sentences.append(change_sentences.levelling_sentence(result)[1])
        sentences += change_sentences.opened_gap_sentences(result)
        return [*sentences, *result.after.scores.notes, *self.recipe.advice, *self.recipe.cautions]

    @property
    def causes_and_remedies(self) -> list[str]:
        sources = [headline(*item) for item in (self.diagnosis or {}).items()]
        return sources + ([compare_sentences.answer(self.comparison)] if self.comparison else [])

    @property
    def sentences(self) -> list[str]:
        verdicts = [text for finding in findings(self.final) for text in finding.texts]
        explained = [self.explanation.sentence] if self.explanation else []
        return [
            *verdicts,
            *self.causes_and_remedies,
            *self.debias_sentences,
            *explained,
            *(self.models.sentences if self.models else ()),
            *(self.resilience.sentences if self.resilience else ()),
            *(self.first_phase.sentences if self.first_phase else ()),
            *self.warnings,
            *self.setting,
        ]
