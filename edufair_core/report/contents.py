"""What a report or JSON summary is made from. Only protected audits get in."""

from dataclasses import dataclass

from edufair_core.auditing import change_sentences, notices
from edufair_core.auditing.change import BeforeAfter, before_and_after
from edufair_core.auditing.protection import protect, withheld_sentence
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import findings
from edufair_core.debias.recipe import Recipe
from edufair_core.explain.attribution import Explanation
from edufair_core.progress import Progress


@dataclass(frozen=True, eq=False)
class Contents:
    original: Audit
    debiased: BeforeAfter | None
    explanation: Explanation | None

    @classmethod
    def protecting(
        cls, original: Audit, debiased: BeforeAfter | None, explanation: Explanation | None
    ) -> "Contents":
        shared = protect(original)
        if debiased is not None and shared is not original:
            debiased = before_and_after(shared, protect(debiased.after), Progress())
        return cls(shared, debiased, None if shared.overall.withheld else explanation)

    @property
    def final(self) -> Audit:
        """The audit of the model that the study ends with."""
        return self.debiased.after if self.debiased else self.original

    @property
    def recipe(self) -> Recipe:
        return Recipe.of(self.final.study.debias if self.debiased else ())

    @property
    def warnings(self) -> list[str]:
        withheld = [withheld_sentence(self.original)] if self.original.withholds else []
        return [*notices.warnings(self.original), *withheld]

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
        return [*sentences, *result.after.scores.notes, *self.recipe.cautions]

    @property
    def sentences(self) -> list[str]:
        verdicts = [
            text
            for f in findings(self.final)
            for text in (f.headline, *f.sentences, f.other_gaps)
            if text
        ]
        explained = [self.explanation.sentence] if self.explanation else []
        return [*verdicts, *self.debias_sentences, *explained, *self.warnings, *self.setting]
