"""The two pictures that go with an audit's headline. They hold rates only, so a report may too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from edufair_core.auditing.measures.catalogue import GAPS, MAIN_GAPS, MISS_GAP
from edufair_core.auditing.measures.counts import how_many, how_many_each, small_count
from edufair_core.auditing.measures.wording import RateWording, capitalised
from edufair_core.auditing.result import VERDICTS, AttributeAudit, Audit, GroupAudit, Pair
from edufair_core.auditing.sentences.findings import lead_question
from edufair_core.auditing.sentences.headline import by_urgency, hidden_gap, leading_attribute
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.pairs import service
from edufair_core.cohort.needs import Need
from edufair_core.document.charts import Axis, Crowd, PeopleChart, RateChart, RatePanel, RateRow

MOST_ROWS = 12
_MOST_CROSSED = 4
# An intersection is left grey, since each colour in the overview stands for a plain group.
_NEUTRAL = -1


def overview_chart(
    audit: Audit, metric: str | None = None, most: int | None = MOST_ROWS
) -> RateChart | None:
    """Draw each group's rate with its interval, for all attributes, gaps first.

    The measure is the headline's, unless `metric` names another of `MAIN_GAPS`. Beyond `most`
    groups, those at either end stand for the rest. There is no chart if no group has the figure.
    """
    metric = metric or leading_attribute(audit).worst.metric
    measure, attributes = MAIN_GAPS[metric], by_urgency(audit)
    groups = [_with_figure(attribute, metric) for attribute in attributes]
    room = _share_out([len(own) for own in groups], [own.crossed for own in attributes], most)
    drawn = [_extremes(audit, own, metric, n) for own, n in zip(attributes, room, strict=True)]
    texts = how_many_each((group for own in drawn for group in own), measure.of)
    panels = tuple(
        _panel(audit, attribute, metric, {group: texts[group] for group in own})
        for attribute, own in zip(attributes, drawn, strict=True)
    )
    if not (ends := [row.estimate.high for panel in panels for row in panel.rows]):
        return None
    wording, overall = measure.wording, audit.overall.figures[measure.figure]
    title, unit = capitalised(wording.question), "AUC"
    among = "Pairs of students in the right order"
    if isinstance(wording, RateWording):
        unit, among = f"Share {wording.did}", f"Of all {wording.students(audit)}"
    if name := audit.cohort.words.one_class:
        title += f' for "{name}"'
    return RateChart(
        title,
        Axis(unit, (0.0, min(1.0, max(0.01, 1.05 * max(ends)))), percent=True),
        panels,
        f"{among}. Lines are 95% intervals; dotted is everyone",
        overall.value if overall.defined else None,
    )


def _with_figure(attribute: AttributeAudit, metric: str) -> list[GroupAudit]:
    return [group for group in attribute.groups if group.figures[GAPS[metric].figure].defined]


def _share_out(sizes: Sequence[int], crossed: Sequence[bool], most: int | None) -> list[int]:
    """Give each attribute two rows, and then one more in turn, an intersection last."""
    if most is None:
        return list(sizes)
    # Three columns make long labels, so only the two ends of their intersection are drawn.
    cells = _MOST_CROSSED if crossed.count(False) < 3 else 2
    sizes = [min(n, cells) if both else n for n, both in zip(sizes, crossed, strict=True)]
    room = [min(2, size) for size in sizes]
    while sum(room) < most and (short := [i for i, size in enumerate(sizes) if room[i] < size]):
        room[min(short, key=lambda i: (crossed[i], room[i]))] += 1
    return room


def _extremes(audit: Audit, attribute: AttributeAudit, metric: str, most: int) -> list[GroupAudit]:
    """Return the verdict's own pair and the worst and best served of the rest, worst first."""
    groups = sorted(_with_figure(attribute, metric), key=lambda g: service(audit, g, metric))
    pairs = [own for own in (attribute.worst, *attribute.beside) if own.metric == metric]
    return at_either_end(groups, pairs, GAPS[metric].need, most)


def at_either_end(
    groups: Sequence[GroupAudit], pairs: Sequence[Pair], need: Need, most: int
) -> list[GroupAudit]:
    """Keep `most` of the sorted groups: those of the `pairs`, then the outermost of enough size."""
    named = [group.key for pair in pairs for group in (pair.worse, pair.better)]

    def priority(place: int) -> tuple[bool, bool, int]:
        group = groups[place]
        from_an_end = min(place, len(groups) - 1 - place)
        return group.key not in named, not need.is_met_by(group.sample), from_an_end

    return [groups[place] for place in sorted(sorted(range(len(groups)), key=priority)[:most])]


def _panel(
    audit: Audit, attribute: AttributeAudit, metric: str, texts: Mapping[GroupAudit, str]
) -> RatePanel:
    measure = MAIN_GAPS[metric]
    rows = tuple(
        RateRow(
            _under_heading(audit, attribute, group),
            group.figures[measure.figure],
            _NEUTRAL if attribute.crossed else group.position,
            text,
            hollow=not measure.need.is_met_by(group.sample),
        )
        for group, text in texts.items()
    )
    status = verdict_label(audit, attribute)
    if attribute.verdict == "gap" and attribute.worst.metric != metric:
        shown = any(pair.metric == metric for pair in attribute.beside) and metric in audit.leads
        status += "" if shown else f" in {GAPS[attribute.worst.metric].wording.short}"
    elif metric not in audit.leads:
        status += f" ({lead_question(audit)})"
    elif attribute.verdict != "gap" and (hidden := hidden_gap(attribute)):
        status += f', but a gap within "{hidden[0]}"'
    note, groups = "", len(attribute.groups)
    if len(rows) < len(_with_figure(attribute, metric)):
        note = f"(highest and lowest of {groups} groups)"
    elif len(rows) < groups:
        note = f"(no figure for {groups - len(rows)} of {groups} groups)"
    heading = "Combined" if attribute.crossed and len(audit.attributes) > 1 else attribute.name
    return RatePanel(heading, attribute.verdict, status, rows, note)


def _under_heading(audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> str:
    """Return a group's label without the column's name, which stands above it."""
    names = audit.cohort.grouping(attribute.name).names.get(group.label, ())
    if len(names) == 1:
        return names[0].value
    return group.people if any(name.noun for name in names) else group.label


def verdict_label(audit: Audit, attribute: AttributeAudit) -> str:
    """Name an attribute's verdict in a word or two."""
    if attribute.verdict == "inconclusive" and why_no_verdict(audit):
        return "No verdict"
    return VERDICTS[attribute.verdict]


def people_chart(audit: Audit, attribute: AttributeAudit) -> PeopleChart | None:
    """Draw a hundred dots for a group, or one for each student if it is small.

    It shows the verdict's two groups. Ranking is not counted in students, so a verdict that rests
    on it shows who is missed.
    """
    measure = MAIN_GAPS[attribute.worst.metric]
    if not isinstance(measure.wording, RateWording):
        measure = MISS_GAP
    assert isinstance(measure.wording, RateWording)
    groups = _extremes(audit, attribute, measure.key, most=2)
    if attribute.crossed:
        groups = [
            replace(own, label=_under_heading(audit, attribute, own), position=_NEUTRAL)
            for own in groups
        ]
    return crowds_chart(audit, measure.wording, groups)


def crowds_chart(
    audit: Audit, wording: RateWording, groups: Sequence[GroupAudit]
) -> PeopleChart | None:
    """Draw the rate that the wording tells of, as a block of dots for each of these groups."""
    figure, crowds = wording.rate, []
    for group in groups:
        marked, total = small_count(group, figure) or (
            round(100 * group.figures[figure.key].value),
            100,
        )
        text = f"{how_many(group, figure)} {wording.did}"
        crowds.append(Crowd(group.label, marked, total, group.position, text))
    if not crowds:
        return None
    counted = all(crowd.total < 100 for crowd in crowds)
    return PeopleChart(
        f"{'The' if counted else 'Of every 100'} {wording.students(audit)}",
        tuple(crowds),
        f"● {wording.did}, ○ {wording.otherwise}",
    )
