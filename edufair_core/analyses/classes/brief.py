"""What an audit of many classes puts in the brief. It leads with the class that matters most."""

from collections.abc import Iterator
from dataclasses import replace

from edufair_core.analyses.audit import brief
from edufair_core.analyses.audit.next_steps import SETTLE_FIRST, steps_part
from edufair_core.analyses.classes import sentences
from edufair_core.analyses.classes.audit import ClassAudit
from edufair_core.analyses.section import OPENING
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.auditing.sentences.headline import (
    by_urgency,
    leading_attribute,
    urgency,
)
from edufair_core.auditing.verdicts.no_verdict import why_unsound
from edufair_core.document.blocks import Part, Table, Tiles

_MOST_CLASSES = 8
_MOST_ATTRIBUTES = 4


def classes_brief(found: ClassAudit) -> Iterator[Part]:
    audits = dict(zip(found.classes.names, found.audits, strict=True))
    names = sorted(audits, key=lambda name: urgency(audits[name], leading_attribute(audits[name])))
    name, audit = names[0], audits[names[0]]
    attributes = by_urgency(audit)
    answer = brief.answer_callout(audit, attributes[0], sentences.headline(found))
    overview, drawn = brief.overview(audit)
    tiles = Tiles(sentences.key_figures(found))
    yield Part(OPENING, [answer, tiles, overview])
    yield brief.affected_part(audit, attributes[0])
    order = [attribute.name for attribute in attributes]
    yield Part("Each class", [_verdicts({own: audits[own] for own in names}, order)])
    yield brief.also_found(audit, sentences.findings(found), drawn)
    ranking = brief.ranking_part(SteppedCharts(audit), attributes)
    yield replace(ranking, heading=f"{ranking.heading}: {name}")
    yield steps_part(audit, _urgent_steps(audit, name))


def _verdicts(audits: dict[str, Audit], attributes: list[str]) -> Table:
    """Return each class's verdicts, with the classes and attributes that matter most first."""
    names, shown = list(audits)[:_MOST_CLASSES], attributes[:_MOST_ATTRIBUTES]
    verdicts = [[audits[name].attribute(own).verdict for own in shown] for name in names]
    first = "Class" if len(names) == len(audits) else f"Class ({len(names)} of {len(audits)})"
    return Table(
        [first, *shown],
        [
            [name, *(VERDICTS[verdict] for verdict in own)]
            for name, own in zip(names, verdicts, strict=True)
        ],
        [index for index, own in enumerate(verdicts) if "gap" in own],
    )


def _urgent_steps(audit: Audit, name: str) -> list[str]:
    if why_unsound(audit):
        return [SETTLE_FIRST]
    steps = [SETTLE_FIRST] if audit.cohort.giveaways else []
    first = leading_attribute(audit)
    if first.verdict == "gap":
        harm = GAPS[first.worst.metric].wording.who_is_worse_off(audit, first.worst)
        steps.append(
            f'Let no student be placed by the prediction alone. Tell advisers that for "{name}", '
            f"{harm}."
        )
    return steps
