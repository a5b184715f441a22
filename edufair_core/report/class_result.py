"""`ClassResult`: what `audit()` gives for an outcome with many classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain

import pandas as pd

from edufair_core.auditing.holds import why_unsound
from edufair_core.classes import sentences
from edufair_core.classes.audit import ClassAudit
from edufair_core.classes.explanation import ClassExplanation, need_trained_model
from edufair_core.classes.models import ClassModels
from edufair_core.classes.scores import answers_for_everyone
from edufair_core.debias.recipe import Recipe
from edufair_core.diagnosis.first_phase import FirstPhase
from edufair_core.errors import InputError
from edufair_core.explain.explanation import explain
from edufair_core.explain.student import StudentStory, find_row, student_story
from edufair_core.lazy import lazy
from edufair_core.progress import Progress
from edufair_core.report import class_parts, reference
from edufair_core.report.appendix import Run
from edufair_core.report.audit_export import AuditExport, Sections
from edufair_core.report.estimates import Json
from edufair_core.report.evidence import Evidence
from edufair_core.report.first_phase_parts import first_phase_json, first_phase_section
from edufair_core.report.gate import shareable_classes
from edufair_core.report.predictions import class_predictions_table
from edufair_core.report.summary import opening_json


@dataclass(frozen=True, eq=False)
class ClassResult(AuditExport):
    """`audit` holds every group. The sentences and exports protect small ones."""

    audit: ClassAudit
    explanation: ClassExplanation | None = None
    models: ClassModels | None = None
    first_phase: FirstPhase | None = None

    @lazy
    def shareable(self) -> ClassAudit:
        return shareable_classes(self.audit)

    @property
    def withholds(self) -> bool:
        return self.shareable.audits[0].withholds

    @property
    def warnings(self) -> list[str]:
        return sentences.warnings(self.shareable)

    @property
    def findings(self) -> list[str]:
        return self._sentences + (self.shifts.sentences if self.shifts else [])

    @property
    def _sentences(self) -> list[str]:
        found = self.shareable
        return [
            *(text for finding in sentences.findings(found) for text in finding.texts),
            sentences.accuracy_sentence(found),
            *([self.explanation.sentence] if self.explanation else ()),
            *(self.models.sentences if self.models else ()),
            *(self.first_phase.sentences if self.first_phase else ()),
            *self.warnings,
            *sentences.setting(found),
        ]

    def _summary(self) -> Json:
        found = self.shareable
        result = opening_json(found.audits[0]) | class_parts.classes_json(found)
        result["findings"] = self._sentences
        if self.explanation:
            result["explanation"] = class_parts.explanation_json(self.explanation, found)
        if self.models:
            result["models"] = class_parts.models_json(self.models)
        if self.first_phase:
            result["first_phase"] = first_phase_json(self.first_phase)
        return result

    @property
    def has_gap(self) -> bool:
        return any(self.audit.verdict(name) == "gap" for name in self.audit.attributes)

    @property
    def no_verdict(self) -> str:
        return why_unsound(self.shareable.audits[0])

    @lazy
    def evidence(self) -> Evidence:
        found = self.shareable
        return Evidence(
            f'predicts "{found.classes.column}", which has {len(found.audits)} classes',
            dict(zip(found.classes.names, found.audits, strict=True)),
            sentences.findings(found),
            sentences.accuracy_sentence(found),
            sentences.setting(found),
            self.warnings,
        )

    def _sections(self) -> Sections:
        found = self.shareable
        first = first_phase_section(self.first_phase) if self.first_phase else ()
        sections: Sections = {"audit": chain(class_parts.classes_section(found), first)}
        if self.models:
            sections["models"] = class_parts.models_section(self.models)
        if self.explanation:
            sections["explanations"] = class_parts.explanation_section(self.explanation, found)
        return sections

    def _runs(self) -> list[Run]:
        return [Run("models" if self.models else "audit", ("explain",) * bool(self.explanation))]

    def _settings(self) -> Mapping[str, object]:
        found = self.shareable
        return reference.settings(found.audits[0], Recipe()) | {"Outcome": found.classes.column}

    def predictions(self) -> pd.DataFrame:
        """One line per scored row, with its class and that score. This is personal data."""
        return class_predictions_table(self.audit)

    def student(self, identifier: str | None = None, *, row: int | None = None) -> StudentStory:
        """How the score of the class predicted for one student adds up. This is personal data."""
        found = self.audit
        need_trained_model(found)
        place = find_row(found.audits[0], identifier, row)
        rows, _, predicted = answers_for_everyone(found.cohort, found.scores, found.study)
        index = found.classes.names.index(predicted[(rows == place).argmax()])
        own = found.audits[index]
        story = student_story(explain(own.cohort, own.scores, own.study, Progress()), own, place)
        return replace(story, flagged=True).about(found.classes.names[index])

    def to_model(self, progress: Progress | None = None) -> bytes:
        raise InputError(self.audit.cohort.two_classes_needed("Saving a model"))
