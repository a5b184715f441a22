"""Label bias: recorded outcomes that the scores confidently contradict, by group."""

from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.sources.finding import LEVEL, Bar, SourceFinding, Status
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.ranking import scored_sample
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.modelling.scores import Scores
from edufair_core.stats.rates import share_of
from edufair_core.stats.uncertainty.proportions import Proportion, same_share_p_value

NOTABLE_DIFFERENCE = 0.05
_READINGS: dict[Status, str] = {
    "hint": (
        "Their outcomes may be judged differently. That is a hint, not proof: anything that the "
        "table does not record could do the same."
    ),
    "unclear": (
        "That is no evidence of unequal judging, because columns that give the group away can "
        "leave the same sign."
    ),
    "not_found": "No group clearly surprises the model more. That is no proof of sound records.",
}


@dataclass(frozen=True)
class _Surprises:
    """This is the share of confident predictions one way that are recorded the other way."""

    group: int
    predicted: bool
    own: Proportion
    rest: Proportion


def label_bias(
    cohort: Cohort, grouping: Grouping, scores: Scores, least: int, has_proxies: bool
) -> SourceFinding:
    sample, codes = scored_sample(cohort, scores), grouping.codes[scores.rows]
    # A prediction is confident beyond that class's mean score (Northcutt, Jiang and Chuang 2021).
    low, high = (np.average(rows.score, weights=rows.weight) for rows in sample.classes)
    found = []
    for predicted, confident in ((False, sample.score <= low), (True, sample.score >= high)):
        for group in range(len(grouping.keys)):
            sides = [sample.take(confident & ((codes == group) == side)) for side in (True, False)]
            if low < high and min(side.students for side in sides) >= max(10, least):
                own, rest = (share_of(s.outcome != predicted, s) for s in sides)
                found.append(_Surprises(group, predicted, own, rest))
    if not found:
        return SourceFinding(
            "label", "not_measured", "Too few students have a clearly high or low score to compare."
        )

    tests = len(found) if len(grouping.keys) > 2 else len(found) // 2

    def strength(item: _Surprises) -> tuple[bool, float]:
        excess = item.own.value - item.rest.value
        clear = same_share_p_value(item.own, item.rest) * tests <= LEVEL
        return clear and excess >= NOTABLE_DIFFERENCE, excess

    top = max(found, key=strength)
    notable, excess = strength(top)
    among, others = (in_100(1 - s.value if top.predicted else s.value) for s in (top.own, top.rest))
    status: Status = "not_found"
    if notable:
        status = "unclear" if has_proxies else "hint"
    sentence = (
        f"Among those with a clearly {'high' if top.predicted else 'low'} score, students "
        f"{cohort.words.positive} make up {among} {grouping.people(grouping.labels[top.group])}, "
        f"and {others} of the rest. {_READINGS[status]}"
    )
    kinds = {False: "low score, yet the outcome", True: "high score, yet no outcome"}
    bars = tuple(
        Bar(f"{grouping.labels[item.group]}: {kinds[item.predicted]}", item.own.value, item.group)
        for item in found
    )
    return SourceFinding("label", status, sentence, {"largest_excess": excess}, bars)
