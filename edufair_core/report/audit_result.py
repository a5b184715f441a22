"""`AuditResult`: what `audit()` gives for a yes/no outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from edufair_core.auditing.holds import why_no_verdict
from edufair_core.auditing.measures import FIGURES
from edufair_core.auditing.pair_sentences import in_100
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import findings
from edufair_core.errors import InputError
from edufair_core.explain.student import StudentStory, find_row, student_story
from edufair_core.lazy import lazy
from edufair_core.progress import Progress
from edufair_core.report import reference
from edufair_core.report.appendix import Run
from edufair_core.report.audit_export import AuditExport, Sections
from edufair_core.report.audit_parts import audit_section, debiasing_section
from edufair_core.report.blocks import Block
from edufair_core.report.compare_parts import comparison_section
from edufair_core.report.contents import Contents
from edufair_core.report.diagnosis_parts import diagnosis_section
from edufair_core.report.estimates import Json
from edufair_core.report.evidence import Evidence
from edufair_core.report.explain_parts import after_section, explanation_section
from edufair_core.report.gate import shareable_contents
from edufair_core.report.model_parts import models_section
from edufair_core.report.predictions import predictions_table
from edufair_core.report.summary import summary
from edufair_core.saved.file import model_bytes
from edufair_core.saved.fitting import fit_final_model


@dataclass(frozen=True, eq=False)
class AuditResult(AuditExport):
    """`contents` hold every group. The sentences and exports protect small ones."""

    contents: Contents

    @lazy
    def shareable(self) -> Contents:
        return shareable_contents(self.contents)

    @property
    def original(self) -> Audit:
        return self.contents.original

    @property
    def final(self) -> Audit:
        return self.contents.final

    @property
    def warnings(self) -> list[str]:
        return self.shareable.warnings

    @property
    def findings(self) -> list[str]:
        return self.shareable.sentences + (self.shifts.sentences if self.shifts else [])

    @property
    def withholds(self) -> bool:
        """Whether the exports leave out figures to protect a small group."""
        return self.shareable.original.withholds

    @property
    def has_gap(self) -> bool:
        return any(attribute.verdict == "gap" for attribute in self.final.attributes)

    @property
    def no_verdict(self) -> str:
        return why_no_verdict(self.shareable.final)

    @lazy
    def evidence(self) -> Evidence:
        shared, audit = self.shareable, self.shareable.original
        performance = "" if audit.overall.withheld else f"It flags {in_100(audit.flagged_share)}"
        if (auc := audit.overall.figures["auc"]).defined:
            performance += f", and its AUC is {FIGURES['auc'].text(auc)}, where 0.5 is a coin toss"
        return Evidence(
            f"flags students {audit.cohort.words.positive}",
            {"": audit},
            findings(audit),
            performance and f"{performance}.",
            shared.setting,
            shared.warnings,
            shared.diagnosis,
            shared.debiased,
            shared.comparison,
        )

    def _summary(self) -> Json:
        return summary(self.shareable)

    def _sections(self) -> Sections:
        shared = self.shareable
        if shared.original.overall.withheld:
            return {}
        found: Sections = {"audit": audit_section(shared)}
        if shared.diagnosis:
            found["sources"] = diagnosis_section(shared.diagnosis)
        if shared.debiased:
            found["debiasing"] = debiasing_section(shared)
        if shared.comparison:
            found["comparison"] = comparison_section(shared.comparison)
        if shared.models:
            found["models"] = models_section(shared.models, shared.curves)
        if shared.explanation:
            found["explanations"] = _explanations(shared)
        return found

    def _runs(self) -> list[Run]:
        own = self.contents
        parts = {"explain": own.explanation, "sources": own.diagnosis}
        runs = [Run("audit", tuple(switch for switch, part in parts.items() if part))]
        if own.comparison:
            runs.append(
                Run("compare", debias_for=own.comparison.attribute, methods=own.comparison.asked)
            )
        return runs + [Run("models")] * bool(own.models)

    def _settings(self) -> Mapping[str, object]:
        return reference.settings(self.shareable.final, self.shareable.recipe)

    def predictions(self) -> pd.DataFrame:
        """One line per scored row, after any debiasing. This is personal data."""
        return predictions_table(self.final)

    def student(self, identifier: str | None = None, *, row: int | None = None) -> StudentStory:
        """How one student's final score adds up. This is personal data."""
        if (explanation := self.contents.explanation_after or self.contents.explanation) is None:
            raise InputError("Audit with explain=True to explain a student's score.")
        return student_story(explanation, self.final, find_row(self.final, identifier, row))

    def to_model(self, progress: Progress | None = None) -> bytes:
        """The audited model, fitted on all rows, as the content of a file for `load_model`.

        With trees or trained layers it is personal data, and its description says so.
        """
        return model_bytes(fit_final_model(self.final, progress or Progress()))


def _explanations(shared: Contents) -> Iterator[Block]:
    assert shared.explanation is not None
    yield from explanation_section(shared.explanation, shared.original, bool(shared.debiased))
    if shared.explanation_after:
        yield from after_section(shared.explanation, shared.explanation_after, shared.final)
