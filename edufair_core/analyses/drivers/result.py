"""What `find_drivers()` returns: the three stages, ready to be exported."""

from dataclasses import dataclass
from textwrap import shorten

import pandas as pd

from edufair_core.analyses.appendix import Run, appendix
from edufair_core.analyses.drivers.answer import DriversAnswer
from edufair_core.analyses.drivers.json import drivers_json
from edufair_core.analyses.drivers.section import drivers_blocks, drivers_brief
from edufair_core.analyses.drivers.tables import regression_table
from edufair_core.document import blocks
from edufair_core.document.blocks import Document
from edufair_core.document.exportable import Exportable
from edufair_core.document.json import FORMAT, Json
from edufair_core.document.origin import Origin
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.vocabulary import CHAPTERS


@dataclass(frozen=True, eq=False, repr=False)
class DriversResult(DriversAnswer, Exportable):
    """`screening` and `estimation` hold every level. What is defined here protects small ones."""

    def __repr__(self) -> str:
        return f"<DriversResult: {shorten(' '.join(self.findings), 240)}>"

    @property
    def findings(self) -> list[str]:
        return self.protected().sentences

    def to_dict(self) -> Json:
        return {"format": FORMAT, "study": self.study.to_dict(), **drivers_json(self)}

    def document(self, origin: Origin, brief: bool = False) -> Document:
        choices = self.study.report
        title = choices.title or "Drivers of students' results"
        if brief:
            return Document(title, (), drivers_brief(self, origin.name), choices, origin.logo)
        body: list[blocks.Block] = (
            [blocks.Paragraph(f"Data: {origin.name}.")] if origin.name else []
        )
        body += [*drivers_blocks(self, level=1), blocks.Heading(CHAPTERS["appendix"])]
        body += appendix(self.study, [Run("drivers")], origin, {})
        return Document(title, body, (), choices, origin.logo)

    def regression_table(self) -> pd.DataFrame:
        """Return a table with one line for each term of each fit."""
        return regression_table(self.protected().estimation)

    def to_csv(self) -> bytes:
        return csv_bytes(self.regression_table())
