"""The four sources that show in the counts of outcomes and groups."""

import numpy as np

from edufair_core.analyses.sources.finding import LEVEL, Bar, SourceFinding, found_if
from edufair_core.arrays import Floats
from edufair_core.auditing.measures.counts import in_100
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import NOT_RECORDED, Grouping
from edufair_core.stats import association
from edufair_core.stats.rates import share_of
from edufair_core.stats.uncertainty.proportions import same_share_p_value

# A source is reported when it passes its mark by more than chance explains.
RARE_OUTCOME = 0.25
HALF_AN_EQUAL_SHARE = 0.5
NOTABLE_ASSOCIATION = 0.1
UNEVEN_CELLS = 0.8


def _cells(cohort: Cohort, grouping: Grouping) -> Floats:
    groups = len(grouping.keys)
    totals = np.bincount(
        cohort.yes_no.positive * groups + grouping.codes, cohort.weight, 2 * groups
    )
    return totals.reshape(2, groups).astype(float)


def class_imbalance(cohort: Cohort, grouping: Grouping) -> SourceFinding:
    rate = share_of(cohort.yes_no.positive, cohort.sample()).interval()
    found = rate.high < RARE_OUTCOME or rate.low > 1 - RARE_OUTCOME
    verdict = (
        "With so few examples of one outcome, a model may learn it poorly."
        if found
        else "Neither outcome is clearly rare."
    )
    classes = _cells(cohort, grouping).sum(axis=1)
    return SourceFinding(
        "class_imbalance",
        found_if(found),
        f"Students {cohort.words.positive} make up {in_100(rate.value)}. {verdict}",
        {"outcome_rate": rate.value, "evenness": association.evenness(classes)},
        (Bar("With the outcome", rate.value), Bar("Without it", 1 - rate.value)),
        even=0.5,
    )


def representation(cohort: Cohort, grouping: Grouping) -> SourceFinding:
    """Judge the real groups, even if `grouping` has merged some to withhold their sizes."""
    real = cohort.grouping(grouping.name)
    totals, sizes = (_cells(cohort, groups).sum(axis=0) for groups in (grouping, real))
    recorded = [index for index, key in enumerate(real.keys) if key != NOT_RECORDED]
    smallest, equal = min(recorded, key=lambda index: sizes[index]), 1 / len(recorded)
    share = share_of(real.codes == smallest, cohort.sample()).interval()
    found = share.high < HALF_AN_EQUAL_SHARE * equal
    verdict = (
        "So a model learns mostly from the others." if found else "No group is clearly outnumbered."
    )
    size = (
        f"The smallest group, {real.people(real.labels[smallest])}, makes up {in_100(share.value)}."
    )
    if real.keys[smallest] not in grouping.keys:
        size = "The share of the smallest group is withheld."
    return SourceFinding(
        "representation",
        found_if(found),
        f"{size} {verdict}",
        {
            "effective_groups": association.effective_number(totals),
            "evenness": association.evenness(totals),
        },
        tuple(Bar(label, totals[i] / totals.sum(), i) for i, label in enumerate(grouping.labels)),
        even=equal,
    )


def stereotypes(cohort: Cohort, grouping: Grouping) -> tuple[SourceFinding, SourceFinding]:
    """Return the local and then the global stereotypical bias."""
    cells, groups = _cells(cohort, grouping), len(grouping.keys)
    z = association.duchers_z(cells)[1]
    everyone = cohort.sample()
    rates = [
        [share_of(cohort.yes_no.positive[rows], everyone.take(rows)) for rows in (own, ~own)]
        for own in (grouping.codes == index for index in range(groups))
    ]
    # With two groups, each against the rest is the same single test.
    tests = groups if groups > 2 else 1
    clear = np.array([same_share_p_value(*pair) * tests <= LEVEL for pair in rates])
    notable = clear & (np.abs(z) >= NOTABLE_ASSOCIATION)
    top = max(range(groups), key=lambda index: (notable[index], round(abs(z[index]), 9), z[index]))
    own, rest = (in_100(rate.value) for rate in rates[top])
    verdict = (
        "A model can pick that up, and then judge a student by their group."
        if notable.any()
        else "No group clearly stands out by much."
    )
    local = SourceFinding(
        "local_stereotype",
        found_if(bool(notable.any())),
        f"Students {cohort.words.positive} make up {own} {grouping.people(grouping.labels[top])}, "
        f"and {rest} of the rest. {verdict}",
        {"largest_z": float(z[top])},
        tuple(Bar(label, float(z[i]), i) for i, label in enumerate(grouping.labels)),
        even=float(cells[1].sum() / cells.sum()),
        drawn=tuple(Bar(label, rates[i][0].value, i) for i, label in enumerate(grouping.labels)),
    )
    return local, _global_stereotype(grouping, cells, bool(clear.any()))


def _global_stereotype(grouping: Grouping, cells: Floats, clear: bool) -> SourceFinding:
    v, filled = association.cramers_v(cells), association.effective_number(cells)
    tied, uneven = clear and v >= NOTABLE_ASSOCIATION, filled / cells.size < UNEVEN_CELLS
    sentence = "No pairing of group and outcome clearly crowds out the others."
    if uneven:
        sentence = (
            "Some pairings of group and outcome have far more students than others, so a model "
            "learns mostly from those."
        )
    elif tied:
        sentence = "Across the table, a student's group says something about their outcome."
    bars = tuple(
        Bar(f"{label}, {having} the outcome", cells[y, index] / cells.sum(), index)
        for index, label in enumerate(grouping.labels)
        for y, having in ((1, "with"), (0, "without"))
    )
    measures = {"cramers_v": v, "cell_evenness": filled / cells.size}
    return SourceFinding(
        "global_stereotype", found_if(tied or uneven), sentence, measures, bars, 1 / cells.size
    )
