"""`ClassResult`: what `audit()` gives for an outcome with many classes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.classes import sentences
from edufair_core.classes.audit import ClassAudit
from edufair_core.classes.explanation import ClassExplanation, need_trained_model
from edufair_core.classes.models import ClassModels
from edufair_core.diagnosis.first_phase import FirstPhase
from edufair_core.errors import InputError
from edufair_core.explain.explanation import explain
from edufair_core.explain.student import StudentStory, find_row, student_story
from edufair_core.lazy import lazy
from edufair_core.progress import Progress
from edufair_core.report import blocks, class_parts
from edufair_core.report.blocks import Block
from edufair_core.report.estimates import Json, json_text
from edufair_core.report.first_phase_parts import first_phase_json, first_phase_section
from edufair_core.report.predictions import predictions_table
from edufair_core.report.summary import opening_json


@dataclass(frozen=True, eq=False)
class ClassResult:
    """`audit` holds every group. `to_dict`, `to_json` and `to_pdf` protect small ones."""

    audit: ClassAudit
    explanation: ClassExplanation | None = None
    models: ClassModels | None = None
    first_phase: FirstPhase | None = None

    @lazy
    def shareable(self) -> ClassAudit:
        shared = self.audit.protected()
        if shared.audits[0].overall.withheld:
            raise InputError("There are fewer students than the smallest group that may be shown.")
        return shared

    @property
    def withholds(self) -> bool:
        return self.shareable.audits[0].withholds

    @property
    def warnings(self) -> list[str]:
        return sentences.warnings(self.shareable)

    @property
    def findings(self) -> list[str]:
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

    def to_dict(self) -> Json:
        found = self.shareable
        result = opening_json(found.audits[0]) | class_parts.classes_json(found)
        result["findings"] = self.findings
        if self.explanation:
            result["explanation"] = class_parts.explanation_json(self.explanation, found)
        if self.models:
            result["models"] = class_parts.models_json(self.models)
        if self.first_phase:
            result["first_phase"] = first_phase_json(self.first_phase)
        return result

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def to_pdf(self, source: str = "", progress: Progress | None = None) -> bytes:
        """`source` is what the report calls the data, such as the file's name."""
        from edufair_core.report.pdf import render_class_pdf

        return render_class_pdf(self.shareable, self._sections(), source, progress or Progress())

    def _sections(self) -> Iterator[Block]:
        found = self.shareable
        yield blocks.heading("Verdicts")
        yield from (blocks.verdict(finding, most=1) for finding in sentences.findings(found))
        yield blocks.heading("What was audited", 2)
        yield blocks.bullets([*self.warnings, *sentences.setting(found)])
        yield from class_parts.classes_section(found)
        if self.first_phase:
            yield from first_phase_section(self.first_phase)
        if self.models:
            yield from class_parts.models_section(self.models)
        if self.explanation:
            yield from class_parts.explanation_section(self.explanation, found)

    def predictions(self) -> pd.DataFrame:
        """One line per scored row, with its class and that score. This is personal data."""
        found, scores = self.audit, self.audit.scores
        names, table = np.array(found.classes.names), predictions_table(found.audits[0])
        table["outcome"] = names[found.classes.label[scores.rows]]
        table["score"], table["flagged"] = scores.probability.max(axis=1), names[scores.predicted]
        return table.set_axis([*table.columns[:3], "predicted_class", *table.columns[4:]], axis=1)

    def student(self, identifier: str | None = None, *, row: int | None = None) -> StudentStory:
        """How the score of the class predicted for one student adds up. This is personal data."""
        found = self.audit
        need_trained_model(found)
        place = find_row(found.audits[0], identifier, row)
        scored = found.cohort.rows[found.scores.rows] == place
        index = int(found.scores.predicted[scored.argmax()])
        own = found.audits[index]
        story = student_story(explain(own.cohort, own.scores, own.study, Progress()), own, place)
        return story.about(found.classes.names[index])

    def to_model(self, progress: Progress | None = None) -> bytes:
        raise InputError(self.audit.cohort.two_classes_needed("Saving a model"))
