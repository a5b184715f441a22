"""The study's recipe against the model as it stands, in sentences, JSON and the report."""

from collections.abc import Iterator, Sequence
from functools import partial

from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.change import BeforeAfter, GroupChange
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.exports import tables
from edufair_core.auditing.exports.blocks import gaps_shown
from edufair_core.auditing.exports.gap_json import change_json
from edufair_core.auditing.exports.json import audit_json
from edufair_core.auditing.result import VERDICTS
from edufair_core.auditing.sentences import change
from edufair_core.auditing.sentences.findings import by_concern, callout, findings
from edufair_core.debias.recipe import Recipe
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json
from edufair_core.errors import quoted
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


def _applied(result: BeforeAfter) -> str:
    study = result.after.study
    recipe = Recipe.of(study)
    return f"{recipe.name} was applied for {quoted(recipe.targets(result.after.cohort, study))}."


def _sentences(result: BeforeAfter) -> list[str]:
    sentences, recipe = [_applied(result)], Recipe.of(result.after.study)
    for attribute in result.attributes:
        sentences += [text for _, text in change.gap_sentences(result, attribute)]
    if not result.after.overall.withheld:
        sentences.append(change.cost_sentence(result))
    sentences.append(change.spill_over_sentence(result)[1])
    sentences.append(change.levelling_sentence(result)[1])
    sentences += change.opened_gap_sentences(result)
    return [*sentences, *result.after.scores.notes, *recipe.advice, *recipe.cautions]


def _brief(result: BeforeAfter) -> list[blocks.Part]:
    return [blocks.Part(REMEDIES, [blocks.Bullets(_in_short(result))])]


def _in_short(result: BeforeAfter) -> list[str]:
    target = change.target_of(result)
    verdict = VERDICTS[result.after.attribute(target.name).verdict].lower()
    gaps = [sentence for _, sentence in change.gap_sentences(result, target)[:1]]
    alarms = change.levelling_sentence(result), change.spill_over_sentence(result)
    return [
        " ".join([_applied(result), *gaps, f"The verdict is then: {verdict}."]),
        change.cost_sentence(result),
        *(sentence for alarm, sentence in alarms if alarm),
        *change.opened_gap_sentences(result),
    ]


def _advice(result: BeforeAfter) -> str:
    target = change.target_of(result)
    helps = any(other.gaps[target.lead].verdict == "better" for other in target.others)
    if not helps or change.levelling_sentence(result)[0] or target.opened_gap:
        return ""
    cautions = Recipe.of(result.after.study).cautions
    return " ".join(["Decide whether the remedy is worth its cost.", *cautions])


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
        yield blocks.Table.of(tables.gap_changes_table(attribute, gaps_shown(old)))


def _figure_changes(group: GroupChange) -> Json:
    return {name: change_json(change) for name, change in group.figures.items()}


def _debias_json(result: BeforeAfter) -> Json:
    study = result.after.study
    return {
        "methods": [card.id for card in Recipe.of(study).cards],
        "attribute": result.after.cohort.grouping(study.debias_for).name,
        "notes": list(result.after.scores.notes),
        "decisions_changed": None if result.after.overall.withheld else result.decisions_changed,
        "before": audit_json(result.before),
        "change": {
            "overall": _figure_changes(result.overall),
            "attributes": {
                attribute.name: {
                    "groups": {
                        side.group.key: _figure_changes(side)
                        for side in (attribute.reference, *attribute.others)
                    },
                    "opens_gap_within": attribute.opened_gap and attribute.opened_gap.column,
                    "levels_down": [o.group.key for o in attribute.others if o.levels_down],
                    "gaps": {
                        other.group.key: {
                            m: change_json(change) for m, change in other.gaps.items()
                        }
                        for other in attribute.others
                    },
                }
                for attribute in result.attributes
            },
        },
    }
