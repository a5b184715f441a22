"""A result's ways out: JSON, and a document that becomes a PDF or a workbook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from edufair_core.progress import Progress
from edufair_core.report.blocks import Block
from edufair_core.report.estimates import Json, json_text
from edufair_core.report.origin import Origin
from edufair_core.study.report import Report


@dataclass(frozen=True, eq=False)
class Document:
    """A `cover` gets page one to itself, and is followed by the contents."""

    title: str
    body: Sequence[Block]
    cover: Sequence[Block] = ()
    choices: Report = Report()  # noqa: RUF009 (it is frozen)
    logo: bytes | None = None


class Exportable(ABC):
    """All of these protect small groups. `source` is what the report calls the data."""

    @abstractmethod
    def to_dict(self) -> Json: ...

    @abstractmethod
    def document(self, origin: Origin) -> Document: ...

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def to_pdf(self, source: str | Origin = "", progress: Progress | None = None) -> bytes:
        from edufair_core.report.pdf import render_pdf

        return render_pdf(self.document(_origin(source)), progress or Progress())

    def to_xlsx(self, source: str | Origin = "") -> bytes:
        from edufair_core.report.workbook import workbook

        return workbook(self.document(_origin(source)), self.to_dict())


def _origin(source: str | Origin) -> Origin:
    return Origin(source) if isinstance(source, str) else source
