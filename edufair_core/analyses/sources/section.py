"""The sources of bias as sentences, as JSON and as a section of the PDF."""

from collections.abc import Iterator, Sequence
from functools import partial

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.first_phase.charts import map_chart
from edufair_core.analyses.section import PROXIES, STRUCTURE, Protected, Section, Topic
from edufair_core.analyses.sources.charts import source_chart
from edufair_core.analyses.sources.diagnose import diagnose
from edufair_core.analyses.sources.finding import Diagnosis, SourceFinding
from edufair_core.analysis import Analysis
from edufair_core.auditing.disclosure.groupings import COMBINED
from edufair_core.debias.cards import SOURCES
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, number_json
from edufair_core.runtime.tasks import Task
from edufair_core.study.steps import Step

STATUS = {True: "Found", False: "Not found", None: "Not measured"}


def diagnosis_task(analysis: Analysis, shareable: bool = True) -> Task[Diagnosis]:
    """The sources for the groups that a report may show, or else for every group."""
    cohort, scores, study = analysis.cohort, analysis.scores, analysis.audited_study
    groupings = analysis.shareable_groupings if shareable else cohort.groupings
    merged = any(not own.crossed and COMBINED in own.keys for own in groupings)
    return Task(
        "shareable diagnosis" if merged else "diagnosis",
        study.read_by(Step.SCORES, Step.GROUPS, Step.WORDING),
        partial(diagnose, cohort, groupings, scores, study),
    )


def _section(diagnosis: Diagnosis, _: Protected) -> Section | None:
    """It was measured on groups that may be shown, so there is nothing to withhold."""
    if not diagnosis:
        return None
    structure = ("representation", "local_stereotype", "global_stereotype", "label")
    return Section(
        "sources",
        lambda: {"diagnosis": _json(diagnosis)},
        partial(_blocks, diagnosis),
        [headline(*item) for item in diagnosis.items()],
        run=Run("audit", ("sources",)),
        evidence={
            PROXIES: _signs(diagnosis, "proxy", "embedding"),
            STRUCTURE: _signs(diagnosis, *structure),
        },
    )


BIAS_SOURCES = Topic(_section, diagnosis_task, "sources")


def _signs(diagnosis: Diagnosis, *kinds: str) -> str:
    sentences = []
    for attribute, findings in diagnosis.items():
        if measured := [f for f in findings if f.source in kinds and f.found is not None]:
            signs = ", ".join(SOURCES[f.source].lower() for f in measured if f.found)
            sentences.append(f"{attribute}: {f'signs of {signs}' if signs else 'none stands out'}.")
    return " ".join(sentences)


def headline(attribute: str, findings: Sequence[SourceFinding]) -> str:
    if found := [SOURCES[finding.source].lower() for finding in findings if finding.found]:
        return f'For "{attribute}", the data show signs of: {", ".join(found)}.'
    return f'For "{attribute}", no source of bias stands out in the data.'


def _json(diagnosis: Diagnosis) -> Json:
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


def _blocks(diagnosis: Diagnosis) -> Iterator[Block]:
    for attribute, findings in diagnosis.items():
        yield blocks.Heading(attribute, 2)
        yield blocks.Paragraph(headline(attribute, findings))
        yield blocks.Bullets([_summary(finding) for finding in findings])
        maps = (map_chart(finding, dots=False) for finding in findings)
        yield blocks.Figures.of(*maps, *(source_chart(f) for f in findings if f.found))


def _summary(finding: SourceFinding) -> str:
    text = f"{SOURCES[finding.source]}: {STATUS[finding.found].lower()}. {finding.sentence}"
    if finding.found:
        text += f" Methods: {'; '.join(card.name for card in finding.remedies)}."
    return text
