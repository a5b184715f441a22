"""`AuditResult`: an audit and the analyses that go with it, with their ways out."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import Any, Self

import pandas as pd

from edufair_core.analyses.appendix import Run, appendix, fewest_runs
from edufair_core.analyses.catalogue import offer_for
from edufair_core.analyses.explain.student import StudentStory
from edufair_core.analyses.section import MainAudit, Protected, Results, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.document.blocks import Block, Bullets, Document, Heading, Table
from edufair_core.document.exportable import Exportable
from edufair_core.document.json import Json, merged
from edufair_core.document.origin import Origin
from edufair_core.document.renderers.workbook import Sheets
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.report import reference
from edufair_core.report.brief import brief_parts
from edufair_core.report.earlier import Shifts, shifts
from edufair_core.report.governance import GovernanceChapter
from edufair_core.report.history import history_section
from edufair_core.report.sheets import sheets_of_numbers
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study
from edufair_core.vocabulary import CHAPTERS, Chapter

_LONGEST_REPR = 240
_IN_EVERY_REPORT: tuple[Chapter, ...] = ("data", "governance", "limits", "glossary", "appendix")


@dataclass(frozen=True, eq=False, repr=False)
class AuditResult(Exportable):
    """`main` and `results` hold every group. All sentences and exports come from `sections`."""

    study: Study
    main: MainAudit
    results: Results
    earlier: Json | None = None
    history: Sequence[tuple[str, Json]] = ()
    """Every earlier result with its name, oldest first. Two or more give a trend."""

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        asked: Collection[Chapter] = (),
        ready: Mapping[Topic[Any], object] | None = None,
        on_refusal: Callable[[Chapter, InputError], None] | None = None,
    ) -> Self:
        """Works out the audit, the analyses that always go with it, and those `asked` for.

        Results that are `ready` are taken as they are. With `on_refusal`, an analysis that was
        asked for and cannot be done is left out.
        """
        offer, results = offer_for(analysis), Results()
        main = offer.audit(analysis)
        for topic in offer.topics:
            chapter = topic.asked_for_by
            try:
                if ready and topic in ready:
                    results[topic] = ready[topic]
                elif chapter in (None, *asked) and topic.task and (task := topic.task(analysis)):
                    results[topic] = analysis.run(task)
            except InputError as error:
                if chapter is None or on_refusal is None:
                    raise
                on_refusal(chapter, error)
                asked = [own for own in asked if own != chapter]
        return cls(analysis.study, main, results)

    def __repr__(self) -> str:
        verdicts = " ".join(finding.headline for finding in self.protected.findings)
        return f"<AuditResult, has_gap={self.has_gap}: {shorten(verdicts, _LONGEST_REPR)}>"

    @lazy
    def protected(self) -> Protected:
        return self.main.protect()

    @lazy
    def sections(self) -> list[Section]:
        """The one gate between the results and their exports."""
        protected, all_withheld = self.protected, self.protected.audit.overall.withheld
        sections = []
        for topic, result in self.results.items():
            if all_withheld and not topic.even_if_all_withheld:
                continue
            if section := topic.section(result, protected):
                sections.append(section)
                protected = protected.with_gaps_of(section)
        if len(self.history) > 1 and not all_withheld:
            now = self.main.section(protected).json()
            sections.append(history_section(self.history, now, protected))
        return [self.main.section(protected), *sections]

    @property
    def has_gap(self) -> bool:
        """Whether a verdict or an analysis finds a gap in the model that the study ends with."""
        return self.main.has_gap or any(section.has_gap for section in self.sections)

    @property
    def no_verdict(self) -> str:
        """Why that model cannot pass until something is put right, to follow "because"; or ""."""
        return self.protected.no_verdict

    @property
    def withholds(self) -> bool:
        """Whether the exports leave out figures to protect a small group."""
        return self.protected.audit.withholds

    @property
    def warnings(self) -> list[str]:
        return list(self.protected.warnings)

    @property
    def findings(self) -> list[str]:
        return self._sentences + (self.shifts.sentences if self.shifts else [])

    @property
    def _sentences(self) -> list[str]:
        own = [sentence for section in self.sections for sentence in section.sentences]
        return [*own, *self.protected.warnings, *self.protected.setting]

    def since(self, earlier: Json, *later: Json, names: Sequence[str] = ()) -> Self:
        """Add the changes since an earlier result, as `to_dict` gave it.

        Several results, oldest first, also give each gap's trend. `names` are their terms.
        """
        results = [earlier, *later]
        names = names or [f"Audit {place}" for place in range(1, len(results) + 1)]
        if len(names) != len(results):
            raise InputError("Give one name for each earlier result.")
        return replace(self, earlier=results[-1], history=tuple(zip(names, results, strict=True)))

    @lazy
    def shifts(self) -> Shifts | None:
        return None if self.earlier is None else shifts(self.earlier, self.sections[0].json())

    @property
    def runs(self) -> list[Run]:
        """The commands that repeat this result."""
        return fewest_runs([section.run for section in self.sections if section.run])

    @property
    def chapters(self) -> list[Chapter]:
        """Those that the report has unless they are omitted."""
        present = {*_IN_EVERY_REPORT, *(own.chapter for own in self.sections if own.blocks)}
        if self.earlier:
            present.add("earlier")
        return [chapter for chapter in CHAPTERS if chapter in present]

    @property
    def _included(self) -> list[Chapter]:
        return [chapter for chapter in self.chapters if chapter not in self.study.report.omit]

    @property
    def _governance(self) -> GovernanceChapter:
        answers = self.study.report.governance
        return GovernanceChapter(self.protected, self.sections, answers, self._included)

    def to_dict(self) -> Json:
        result: Json = {}
        for section in self.sections:
            result = merged(result, section.json())
        result |= {"study": self.study.to_dict(), "findings": self._sentences}
        result["governance"] = self._governance.to_dict()
        if self.shifts:
            result["since_earlier"] = self.shifts.to_dict()
        return result

    def sheets_of_numbers(self) -> Sheets:
        return sheets_of_numbers(self.to_dict())

    def document(self, origin: Origin, brief: bool = False) -> Document:
        choices, order = self.study.report, list(CHAPTERS)
        sections = sorted(
            self.sections, key=lambda s: (order.index(s.chapter), not s.opens_chapter)
        )
        parts = brief_parts(self.protected, sections, self.shifts, origin.name, choices.governance)
        body = [] if brief else self._evidence(sections, origin)
        return Document(choices.title or "Fairness audit", body, parts, choices, origin.logo)

    def _evidence(self, sections: Sequence[Section], origin: Origin) -> list[Block]:
        protected = self.protected
        own: dict[Chapter, Iterable[Block]] = {
            "data": reference.data_section(protected),
            "governance": self._governance.blocks(),
            "limits": reference.limits_section(protected),
            "glossary": (protected.method or reference.glossary_section)(),
            "appendix": appendix(self.study, self.runs, origin, protected.settings),
        }
        if self.shifts:
            own["earlier"] = [Bullets(self.shifts.sentences), Table.of(self.shifts.table())]
        body: list[Block] = []
        for chapter in self._included:
            body += [Heading(CHAPTERS[chapter]), *own.get(chapter, ())]
            for section in sections:
                if section.chapter == chapter and section.blocks:
                    body += section.blocks()
        return body

    def predictions(self) -> pd.DataFrame:
        """One line for each scored row, after any debiasing. This is personal data."""
        return self.main.predictions()

    def student(self, identifier: str | None = None, *, row: int | None = None) -> StudentStory:
        """How one student's final score adds up. This is personal data."""
        return self.main.student(identifier, row, self.results)

    def to_model(self, progress: Progress | None = None) -> bytes:
        """The audited model, fitted on all rows, as the content of a file for `load_model`.

        With trees or trained layers it is personal data, and its description says so.
        """
        return self.main.model_file(progress or Progress())
