"""What the reports of two-class and many-class audits share: page one, and the closing sections."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

from edufair_core.drivers.analysis import Analysis
from edufair_core.lazy import lazy
from edufair_core.report import blocks, reference
from edufair_core.report.appendix import Run, appendix
from edufair_core.report.blocks import Block
from edufair_core.report.cover import cover
from edufair_core.report.earlier import Shifts, shifts
from edufair_core.report.estimates import Json
from edufair_core.report.evidence import Evidence
from edufair_core.report.export import Document, Exportable
from edufair_core.report.gate import may_stand_beside
from edufair_core.report.governance import governance_json, governance_section
from edufair_core.report.origin import Origin
from edufair_core.study import Study
from edufair_core.terms import SECTIONS, Section

Sections = dict[Section, Iterable[Block]]


@dataclass(frozen=True, eq=False, kw_only=True)
class AuditExport(Exportable):
    study: Study
    drivers: Analysis | None = None
    earlier: Json | None = None

    @property
    @abstractmethod
    def evidence(self) -> Evidence: ...

    @property
    @abstractmethod
    def has_gap(self) -> bool:
        """Whether the lead metric shows a gap for the model that the study ends with."""

    @property
    @abstractmethod
    def no_verdict(self) -> str:
        """Why that model cannot pass until something is put right, to follow "because"; or ""."""

    @abstractmethod
    def _summary(self) -> Json: ...

    @abstractmethod
    def _sections(self) -> Sections:
        """Those that it has results for. They are generators, so an omitted one costs nothing."""

    @abstractmethod
    def _runs(self) -> list[Run]: ...

    @abstractmethod
    def _settings(self) -> Mapping[str, object]: ...

    def since(self, earlier: Json) -> Self:
        """With the changes since an earlier result, as `to_dict` gave it."""
        return replace(self, earlier=earlier)

    @lazy
    def shifts(self) -> Shifts | None:
        return None if self.earlier is None else shifts(self.earlier, self._summary())

    @property
    def runs(self) -> list[Run]:
        return self._runs() + [Run("drivers")] * bool(self.drivers)

    @property
    def available(self) -> list[Section]:
        has = {*self._sections(), "data", "governance", "limits", "glossary", "appendix"}
        has |= {name for name in ("drivers", "earlier") if getattr(self, name)}
        return [section for section in SECTIONS if section in has]

    @property
    def _included(self) -> list[Section]:
        return [section for section in self.available if section not in self.study.report.omit]

    def to_dict(self) -> Json:
        result = self._summary() | {"study": self.study.to_dict()}
        answers = self.study.report.governance
        result["governance"] = governance_json(self.evidence, answers, self._included)
        if self.drivers and may_stand_beside(self.drivers, self.evidence.first):
            from edufair_core.report.drivers_json import drivers_json

            result["drivers"] = drivers_json(self.drivers)
        if self.shifts:
            result["since_earlier"] = self.shifts.to_dict()
        return result

    def document(self, origin: Origin) -> Document:
        evidence, choices = self.evidence, self.study.report
        sections: Sections = {
            "data": reference.data_section(evidence),
            "drivers": self._drivers(),
            "earlier": self._earlier(),
            "governance": governance_section(evidence, choices.governance, self._included),
            "limits": reference.limits_section(evidence),
            "glossary": reference.glossary_section(),
            "appendix": appendix(self.study, self.runs, origin, self._settings()),
            **self._sections(),
        }
        body = [
            block
            for section in self._included
            for block in (blocks.heading(SECTIONS[section]), *sections[section])
        ]
        first = list(cover(evidence, origin.name, choices.governance))
        return Document(choices.title or "Fairness audit", body, first, choices, origin.logo)

    def _drivers(self) -> Iterator[Block]:
        from edufair_core.report.drivers_parts import drivers_section

        assert self.drivers is not None
        if may_stand_beside(self.drivers, self.evidence.first):
            yield from drivers_section(self.drivers, level=2)
        else:
            yield blocks.paragraph(
                "These results are withheld. Their rows differ from the audit's by only a few "
                "students, whose outcomes would follow from the two totals. Filling blanks on the "
                "Drivers page, or leaving those rows out of the table, avoids this."
            )

    def _earlier(self) -> Iterator[Block]:
        assert self.shifts is not None
        yield blocks.bullets(self.shifts.sentences)
        yield blocks.table(self.shifts.table())
