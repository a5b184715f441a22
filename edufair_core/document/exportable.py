"""A result's ways out: JSON, and a document that becomes a PDF or a workbook."""

from abc import ABC, abstractmethod

from edufair_core.document.blocks import Document
from edufair_core.document.json import Json, json_text
from edufair_core.document.origin import Origin
from edufair_core.document.renderers.workbook import Sheets, workbook
from edufair_core.runtime.progress import Progress


class Exportable(ABC):
    """All of these protect small groups. `source` is what the report calls the data."""

    @abstractmethod
    def to_dict(self) -> Json: ...

    @abstractmethod
    def document(self, origin: Origin) -> Document: ...

    def sheets_of_numbers(self) -> Sheets:
        """What the workbook has besides the document's tables."""
        return {}

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def to_pdf(self, source: str | Origin = "", progress: Progress | None = None) -> bytes:
        # Imported late, since matplotlib takes half a second to load.
        from edufair_core.document.renderers.pdf import render_pdf

        return render_pdf(self.document(_origin(source)), progress or Progress())

    def to_xlsx(self, source: str | Origin = "") -> bytes:
        return workbook(self.document(_origin(source)), self.sheets_of_numbers())


def _origin(source: str | Origin) -> Origin:
    return Origin(source) if isinstance(source, str) else source
