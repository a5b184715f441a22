"""Who is resilient: the rate by group and by country, and how the resilient differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.disclosure.groupings import (
    COMBINED,
    combined_label,
    exposes,
    withheld_groups,
)
from edufair_core.auditing.measures.counts import in_100
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping, build_groupings
from edufair_core.errors import InputError
from edufair_core.prepare.definition import Definition
from edufair_core.prepare.resilience import definition_sentence
from edufair_core.stats.rates import share_of
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import Estimate, undefined
from edufair_core.study import Study


@dataclass(frozen=True)
class GroupRate:
    key: str
    label: str
    position: int
    n: int
    rate: Estimate


@dataclass(frozen=True)
class Description:
    """A number column's count, mean and spread, and its mean by outcome."""

    n: int
    mean: float
    spread: float
    mean_resilient: float
    mean_others: float


@dataclass(frozen=True)
class ResilienceSummary:
    definition: str
    resilient: int
    n: int
    rate: Estimate
    rate_among_eligible: Estimate
    eligible_share: float
    country: str
    rates: Mapping[str, Sequence[GroupRate]]
    """By sensitive column and by country, with the highest rate first."""
    descriptions: Mapping[str, Description]

    @property
    def sentences(self) -> list[str]:
        among_eligible = ""
        if self.rate_among_eligible.defined:
            among_eligible = (
                f", and {in_100(self.rate_among_eligible.value)} of those with a low status"
            )
        found = [
            f"{self.resilient:,} of {self.n:,} students are resilient. That stands for "
            f"{100 * self.rate.value:.1f} in 100 of all students{among_eligible}."
        ]
        if len(ranked := [g for g in self.rates.get(self.country, ()) if g.key != COMBINED]) > 1:
            found.append(
                f"Resilience is commonest in {ranked[0].label} and rarest in {ranked[-1].label}. "
                "Where intervals overlap, the order may be chance."
            )
        # Ties can put far more students at or below a percentile than its name suggests.
        return [*found, self.definition, f"{in_100(self.eligible_share)} have such a low status."]


def summarise(draws: Sequence[Cohort], least: int = 1) -> ResilienceSummary | None:
    """Pool the draws, and leave out groups as needed to hide those under `least`."""
    cohort = draws[0]
    definition = cohort.facts.derivation
    if not isinstance(definition, Definition) or len(cohort) < least:
        return None
    spec, everyone = definition.spec, np.arange(len(cohort))
    groupings, students = list(cohort.groupings), (cohort.student, cohort.outcome.labels, least)
    hidden = withheld_groups(groupings, *students)
    if country := _country(cohort, spec.country):
        with_country = withheld_groups([*groupings, country], *students, last=country)
        groupings, hidden = [*groupings, country], [*hidden, with_country[-1]]

    def rate(rows: Ints) -> Estimate:
        if not len(rows) or exposes(rows, *students):
            return undefined("too few students")
        sample = cohort.sample(rows)
        return rubin.pooled(
            [share_of(d.yes_no.positive[rows], sample).interval() for d in draws], (0, 1)
        )

    rates = {}
    for grouping, withheld in zip(groupings, hidden, strict=True):
        shown = [
            GroupRate(grouping.keys[index], grouping.labels[index], index, len(rows), rate(rows))
            for index, rows in enumerate(grouping.members())
            if not withheld[index]
        ]
        together = np.flatnonzero(withheld[grouping.codes])
        if shown and grouping is not country and len(together) and not exposes(together, *students):
            label = combined_label(np.array(grouping.labels)[withheld].tolist())
            position = int((grouping.sizes * withheld).argmax())
            shown.append(GroupRate(COMBINED, label, position, len(together), rate(together)))
        if shown and not grouping.crossed:
            rates[grouping.name] = sorted(shown, key=lambda group: -group.rate.value)
    numbers = [
        n for n, column in cohort.features.items() if column.dtype.kind == "f" and n not in rates
    ]
    columns = {
        str(n): cohort.table[str(n)].numbers[cohort.rows]
        for n in (spec.status, spec.scores[0], *numbers)
        if n in cohort.table.columns
    }
    return ResilienceSummary(
        definition=definition_sentence(spec, definition.weight),
        resilient=int(cohort.yes_no.positive.sum()),
        n=len(cohort),
        rate=rate(everyone),
        rate_among_eligible=rate(everyone[definition.eligible[cohort.rows]]),
        eligible_share=float(np.average(definition.eligible[cohort.rows], weights=cohort.weight)),
        country=spec.country or "",
        rates=rates,
        descriptions={name: _describe(cohort, values, least) for name, values in columns.items()},
    )


def _country(cohort: Cohort, name: str | None) -> Grouping | None:
    """Group by country, unless that is one of the sensitive columns already."""
    if not name or any(grouping.name == name for grouping in cohort.groupings):
        return None
    try:
        study = Study(groups=[name], types={name: "category"})
        return build_groupings(cohort.table, study, cohort.rows, cohort.facts)[0][0]
    except InputError:
        # One country, or too many schools to list.
        return None


def _describe(cohort: Cohort, values: Floats, least: int) -> Description:
    known = np.isfinite(values)

    def mean(of: Floats, rows: Bools) -> float:
        enough = rows.sum() >= least
        return float(np.average(of[rows], weights=cohort.weight[rows])) if enough else np.nan

    centre = mean(values, known)
    sides = [mean(values, known & (cohort.yes_no.positive == side)) for side in (True, False)]
    # One side's mean and the whole's would give away the other's.
    resilient, others = sides if np.isfinite(sides).all() else (np.nan, np.nan)
    spread = mean((values - centre) ** 2, known) ** 0.5
    return Description(int(known.sum()), centre, spread, resilient, others)
