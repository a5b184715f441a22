"""The study's recipe against the model as it stands, in sentences, JSON and the report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from functools import partial

from edufair_core.analyses.debiasing import sentences
from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.change import AttributeChange, BeforeAfter, GroupChange
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.exports import tables
from edufair_core.auditing.exports.blocks import gaps_shown
from edufair_core.auditing.exports.gap_json import change_json
from edufair_core.auditing.exports.json import audit_json
from edufair_core.auditing.exports.judgement_json import judgement_json
from edufair_core.auditing.judging.counts import Counts
from edufair_core.auditing.sentences import change
from edufair_core.auditing.sentences.findings import by_concern, callout, findings
from edufair_core.debias.recipe import Recipe
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json
from edufair_core.runtime.tasks import Task


def _task(analysis: Analysis) -> Task[BeforeAfter] | None:
    return analysis.before_and_after if analysis.study.debias else None


def _section(_: BeforeAfter, protected: Protected) -> Section:
    """The audit has protected both models together, so the result is taken from there."""
    result = protected.debiased
    assert result is not None
    withheld = result.after.overall.withheld
    return Section(
        "debiasing",
        lambda: {"debias": _debias_json(result)},
        None if withheld else partial(_blocks, result, protected.curves),
        _sentences(result),
        brief=tuple if withheld else partial(_brief, result),
        advice=_advice(result),
    )


DEBIASING = Topic(_section, _task, even_if_all_withheld=True)


def _sentences(result: BeforeAfter) -> list[str]:
    recipe, target = Recipe.of(result.after.study), sentences.target_of(result)
    found = [sentences.applied(result), change.gap_sentence(target.judgement)]
    if not result.after.overall.withheld:
        found += sentences.cost(result)
    found += sentences.harms(result) + sentences.side_effects(result)
    found += [change.gap_sentence(own.judgement) for own in result.attributes if own is not target]
    return [*found, *result.after.scores.notes, *recipe.advice, *recipe.cautions]


def _brief(result: BeforeAfter) -> list[blocks.Part]:
    target = sentences.target_of(result)
    what = sentences.applied(result), change.gap_sentence(target.judgement)
    lines = [
        " ".join([*what, sentences.verdict_then(result, target)]),
        " ".join(sentences.cost(result)),
        *sentences.harms(result),
    ]
    return [blocks.Part(REMEDIES, [blocks.Bullets(lines)])]


def _advice(result: BeforeAfter) -> str:
    gap = sentences.target_of(result).judgement.gap
    if gap.verdict != "better" or gap.overshoots or sentences.harms(result):
        return ""
    cautions = Recipe.of(result.after.study).cautions
    return " ".join(["Decide whether the remedy is worth its price.", *cautions])


def _blocks(result: BeforeAfter, curves: Sequence[SteppedCharts]) -> Iterator[Block]:
    for card in Recipe.of(result.after.study).cards:
        yield blocks.Paragraph(f"{card.name} ({card.credit}). {card.summary}")
    yield blocks.Bullets(_sentences(result))
    yield blocks.Table.of(tables.figure_changes_table([result.overall]))
    for attribute, finding in zip(result.attributes, findings(result.after), strict=True):
        yield blocks.Heading(f"{attribute.name}, after debiasing", 2)
        yield callout(finding, most=1)
        old, (before, after) = result.before.attribute(attribute.name), curves
        worst = by_concern(old)[0]
        yield blocks.Figures.of(
            before.abroca(old, worst, "Before"),
            before.abroca_after(after, old.name, worst.key),
        )
        yield blocks.Table.of(tables.counts_table(attribute))
        yield blocks.Table.of(tables.gap_changes_table(attribute, gaps_shown(old)))


def _figure_changes(group: GroupChange) -> Json:
    return {name: change_json(change) for name, change in group.figures.items()}


def _debias_json(result: BeforeAfter) -> Json:
    study, target = result.after.study, sentences.target_of(result)
    recipe = Recipe.of(study)
    return {
        "methods": [card.id for card in recipe.cards],
        "attribute": target.name,
        "group_use": recipe.group_use,
        "notes": list(result.after.scores.notes),
        "decisions_changed": None if result.after.overall.withheld else result.decisions_changed,
        "students": {
            attribute.name: {side.group.key: _counts(side) for side in attribute.groups}
            for attribute in result.attributes
        },
        "before": audit_json(result.before),
        "change": {
            "overall": _figure_changes(result.overall),
            "attributes": {own.name: _attribute_json(own) for own in result.attributes},
        },
    }


def _counts(group: GroupChange) -> Json:
    if group.counts is None:
        return dict.fromkeys(field.name for field in fields(Counts))
    return asdict(group.counts)


def _attribute_json(attribute: AttributeChange) -> Json:
    judgement, levelled = attribute.judgement, []
    if judgement.levelled:
        levelled = [s.key for s in judgement.sides if s.key != attribute.reference.group.key]
    return {
        "groups": {side.group.key: _figure_changes(side) for side in attribute.groups},
        "opens_gap_within": judgement.opened_within and judgement.opened_within.column,
        "levels_down": levelled,
        "gaps": {
            other.group.key: {metric: change_json(own) for metric, own in other.gaps.items()}
            for other in attribute.others
        },
        "judgement": judgement_json(judgement),
    }
