"""What `find_drivers()` returns: the three stages, ready to be exported."""

from dataclasses import dataclass

import pandas as pd

from edufair_core.drivers.analysis import Analysis
from edufair_core.report import blocks
from edufair_core.report.appendix import Run, appendix
from edufair_core.report.csv import csv_bytes
from edufair_core.report.drivers_json import drivers_json
from edufair_core.report.drivers_parts import drivers_section
from edufair_core.report.drivers_tables import regression_table
from edufair_core.report.estimates import Json
from edufair_core.report.export import Document, Exportable
from edufair_core.report.origin import Origin
from edufair_core.report.summary import FORMAT
from edufair_core.terms import SECTIONS


@dataclass(frozen=True, eq=False)
class DriversResult(Analysis, Exportable):
    """`screening` and `estimation` hold every level. What is defined here protects small ones."""

    @property
    def findings(self) -> list[str]:
        return self.protected().sentences

    def to_dict(self) -> Json:
        return {"format": FORMAT, "study": self.study.to_dict(), **drivers_json(self)}

    def document(self, origin: Origin) -> Document:
        choices = self.study.report
        body = [blocks.paragraph(f"Data: {origin.name}.")] * bool(origin.name)
        body += [*drivers_section(self, level=1), blocks.heading(SECTIONS["appendix"])]
        body += appendix(self.study, [Run("drivers")], origin, {})
        return Document(
            choices.title or "Drivers of students' results", body, (), choices, origin.logo
        )

    def regression_table(self) -> pd.DataFrame:
        """One line for each term of each fit."""
        return regression_table(self.protected().estimation)

    def to_csv(self) -> bytes:
        return csv_bytes(self.regression_table())
