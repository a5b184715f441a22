"""The sources of bias as sentences, as JSON and as a section of the PDF."""

from collections.abc import Iterator, Sequence

from edufair_core.charts.diagnosis_charts import source_chart
from edufair_core.charts.first_phase_charts import map_chart
from edufair_core.debias.cards import SOURCES
from edufair_core.diagnosis.finding import Diagnosis, SourceFinding
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.estimates import Json, number_json

STATUS = {True: "Found", False: "Not found", None: "Not measured"}


def headline(attribute: str, findings: Sequence[SourceFinding]) -> str:
    if found := [SOURCES[finding.source].lower() for finding in findings if finding.found]:
        return f'For "{attribute}", the data show signs of: {", ".join(found)}.'
    return f'For "{attribute}", no source of bias stands out in the data.'


def diagnosis_json(diagnosis: Diagnosis) -> Json:
    return {
        attribute: {
            finding.source: {
                "found": finding.found,
                "sentence": finding.sentence,
                **{name: number_json(value) for name, value in finding.measures.items()},
                "details": {bar.label: number_json(bar.value) for bar in finding.bars},
                "methods": [card.id for card in finding.remedies],
            }
            for finding in findings
        }
        for attribute, findings in diagnosis.items()
    }


def diagnosis_section(diagnosis: Diagnosis) -> Iterator[Block]:
    for attribute, findings in diagnosis.items():
        yield blocks.heading(attribute, 2)
        yield blocks.paragraph(headline(attribute, findings))
        yield blocks.bullets(
            f"{SOURCES[finding.source]}: {STATUS[finding.found].lower()}. {finding.sentence}"
            + f" Methods: {'; '.join(card.name for card in finding.remedies)}."
            * bool(finding.found)
            for finding in findings
        )
        maps = (map_chart(finding, dots=False) for finding in findings)
        yield blocks.figures(*maps, *(source_chart(f) for f in findings if f.found))
