"""Stage 1: which columns go with the outcome. It finds associations, and tests nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.screening import rankers
from edufair_core.analyses.drivers.screening.distribution import Distribution, distribution
from edufair_core.analyses.drivers.screening.expansion import affordable, checked_pairs, expand
from edufair_core.analyses.drivers.screening.outcome_forms import MOST_BANDS, Target, outcome_forms
from edufair_core.analyses.drivers.screening.top_ten import TOP, Entry, TermRanker, TopTen
from edufair_core.analyses.drivers.terms import TermMatrix, standardised
from edufair_core.arrays import Floats
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers, Importance

LEAST_STUDENTS = 30


@dataclass(frozen=True, eq=False)
class Correlations:
    """The outcome comes first in `matrix`, and then the entries."""

    entries: tuple[Entry, ...]
    matrix: Floats


@dataclass(frozen=True, eq=False)
class Screening:
    data: Observations
    terms: int
    blanks: dict[str, int]
    targets: dict[Target, str]
    """It says in words what each form of the outcome is."""
    subsamples: int
    rankings: tuple[TopTen, ...]
    distribution: Distribution
    correlations: Correlations

    def shown(self, importance: Importance) -> list[TopTen]:
        return [r for r in self.rankings if r.method in ("lasso", "logistic", importance)]

    def union(self, importance: Importance) -> dict[str, list[tuple[TopTen, Entry]]]:
        """Return each listed column's entries. Those in more lists, and higher up, come first."""
        found: dict[str, list[tuple[TopTen, Entry]]] = {}
        places: dict[str, dict[TopTen, int]] = {}
        for ranking in self.shown(importance):
            for place, entry in enumerate(ranking.entries):
                for column in entry.term.columns:
                    found.setdefault(column, []).append((ranking, entry))
                    places.setdefault(column, {}).setdefault(ranking, place)
        order = sorted(found, key=lambda name: (-len(places[name]), sum(places[name].values())))
        return {name: found[name] for name in order}


def screen(everyone: Observations, study: Study, progress: Progress) -> Screening:
    choices, rng = study.drivers or Drivers(), np.random.default_rng(study.seed)
    if everyone.students < LEAST_STUDENTS:
        raise InputError(
            f"Screening needs at least {LEAST_STUDENTS} students with an outcome, and there are "
            f"{everyone.students}."
        )
    pairs = checked_pairs(everyone, choices)
    data = affordable(everyone, pairs, rng)
    variables = {name: data.variable(name) for name in data.pool}
    design = expand(variables, pairs, len(data))
    classes, targets = outcome_forms(data, choices)
    stratum = sum((c.label * MOST_BANDS**i for i, c in enumerate(classes.values())), data.rows * 0)
    rounds = max(1, -(-choices.subsamples // rankers.FOLDS))
    splits = [split for _ in range(rounds) for split in rankers.deal(data.fold_unit, stratum, rng)]
    ranker = TermRanker(data, design, splits, choices.subsamples, study.seed, progress)

    rankings = [ranker.lasso()]
    for index, (target, own) in enumerate(classes.items()):
        progress.report(f"Screening by logistic regression ({target})", 2 * index, 2 * len(classes))
        rankings.append(ranker.logistic(target, own))
        progress.report(f"Screening by random forest ({target})", 2 * index + 1, 2 * len(classes))
        rankings += ranker.forests(target, own)
    rankings.sort(key=lambda ranking: ranking.method not in ("lasso", "logistic"))
    return Screening(
        data=data,
        terms=len(design),
        blanks={name: int(v.blank.sum()) for name, v in variables.items() if v.blank.any()},
        targets=targets,
        subsamples=choices.subsamples,
        rankings=tuple(rankings),
        distribution=distribution(everyone),
        correlations=_correlations(data, design, rankings),
    )


def _correlations(
    data: Observations, design: TermMatrix, rankings: Sequence[TopTen]
) -> Correlations:
    """Correlate the outcome and the leading terms of the linear rankings."""
    linear = [r.entries for r in rankings if r.method in ("lasso", "logistic")]
    by_place = [entries[at] for at in range(TOP) for entries in linear if at < len(entries)]
    leading = list({entry.term: entry for entry in by_place}.values())[:TOP]
    x = design.only(design.terms.index(entry.term) for entry in leading).x
    z = standardised(np.column_stack([data.y, x]), data.weight)[0]
    return Correlations(tuple(leading), (z.T * data.weight) @ z / len(data))
