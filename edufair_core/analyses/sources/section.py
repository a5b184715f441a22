"""The sources of bias as sentences, as JSON and as a section of the report."""

from collections.abc import Iterator
from functools import partial

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.first_phase.charts import map_chart
from edufair_core.analyses.section import PROXIES, STRUCTURE, Protected, Section, Topic
from edufair_core.analyses.sources.charts import source_chart
from edufair_core.analyses.sources.diagnose import diagnose
from edufair_core.analyses.sources.finding import STATUSES, Diagnosis, SourceFinding, by_weight
from edufair_core.analyses.sources.sentences import (
    NOT_THE_CAUSE,
    headline,
    remedies_text,
    sources_table,
)
from edufair_core.analysis import Analysis
from edufair_core.auditing.disclosure.groupings import COMBINED
from edufair_core.auditing.sentences.headline import by_urgency
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, number_json
from edufair_core.runtime.tasks import Task
from edufair_core.study.steps import Step

_MOST_CHARTS = 4


def diagnosis_task(analysis: Analysis, shareable: bool = True) -> Task[Diagnosis]:
    """Look for the sources in the groups that a report may show, or else for every group."""
    cohort, scores, study = analysis.cohort, analysis.scores, analysis.audited_study
    groupings = analysis.shareable_groupings if shareable else cohort.groupings
    merged = any(not own.crossed and COMBINED in own.keys for own in groupings)
    return Task(
        "shareable diagnosis" if merged else "diagnosis",
        study.read_by(Step.SCORES, Step.GROUPS, Step.WORDING),
        partial(diagnose, cohort, groupings, scores, study),
    )


def _section(diagnosis: Diagnosis, protected: Protected) -> Section | None:
    """It was measured on groups that may be shown, so there is nothing to withhold."""
    if not diagnosis:
        return None
    urgent = [attribute.name for attribute in by_urgency(protected.audit)]
    structure = ("representation", "local_stereotype", "global_stereotype", "label")
    return Section(
        "sources",
        lambda: {"diagnosis": _json(diagnosis)},
        partial(_blocks, {name: diagnosis[name] for name in urgent if name in diagnosis}),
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
            signs = ", ".join(f.name.lower() for f in measured if f.found)
            sentences.append(f"{attribute}: {signs or 'none was found'}.")
    return " ".join(sentences)


def _json(diagnosis: Diagnosis) -> Json:
    return {
        attribute: {
            finding.source: {
                "found": finding.found,
                "status": finding.status,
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
    """Only a source that can bear on a gap gets sentences and a chart. The table has them all."""
    room = _MOST_CHARTS
    for attribute, findings in diagnosis.items():
        yield blocks.Paragraph(headline(attribute, findings))
        if bearing := [finding for finding in by_weight(findings) if finding.bears_on_a_gap]:
            yield blocks.Bullets([_summary(finding) for finding in bearing])
            found = [finding for finding in bearing if finding.found]
            maps = (map_chart(finding, dots=False) for finding in found)
            if charts := list(filter(None, [*map(source_chart, found), *maps]))[: min(2, room)]:
                yield blocks.Figures.of(*charts, across=len(charts))
                room -= len(charts)
    yield blocks.Paragraph(NOT_THE_CAUSE, quiet=True)
    yield blocks.Table.of(sources_table(diagnosis))


def _summary(finding: SourceFinding) -> str:
    text = f"{finding.name}: {STATUSES[finding.status].lower()}. {finding.sentence}"
    return f"{text} {remedies_text(finding)}" if finding.found else text
