"""The search for the subgroups that a model serves worst."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr

from edufair_core.analyses.subgroups.result import Mistake, Subgroup, SubgroupSearch
from edufair_core.analyses.subgroups.searching.candidates import NO_VALUE
from edufair_core.analyses.subgroups.searching.comparison import Comparison, compare
from edufair_core.analyses.subgroups.searching.distinct import distinct_candidates
from edufair_core.analyses.subgroups.searching.rows import Rows
from edufair_core.analyses.subgroups.searching.shuffling import highest_chance_scores
from edufair_core.arrays import Floats, Ints
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.clusters import Clusters, ReplicateWeights
from edufair_core.stats.uncertainty.estimate import Z, margin
from edufair_core.stats.uncertainty.shuffle import Chance

MOST_WITHIN_CHANCE = 5


def search_subgroups(
    columns: Mapping[str, Ints],
    mistakes: Sequence[Mistake],
    *,
    weight: Floats | None = None,
    student: Ints | None = None,
    cluster: Ints | None = None,
    replicate_factors: Floats | None = None,
    least: int = 10,
    seed: int = 0,
    progress: Progress | None = None,
) -> SubgroupSearch:
    """Find the combinations of up to three values that suffer a mistake more than everybody else.

    Every array has an entry for each row. `columns` holds each column's group codes from 0, with
    -1 for a row that belongs to none of its groups. The `mistakes` are judged as one family, with
    a 5% risk of naming any subgroup when none is served worse. `replicate_factors` are a survey's
    replicate weights (columns), each divided by the full weight. A subgroup is judged only if it,
    and everybody else, has `least` effective students who can suffer the mistake.
    """
    progress = progress or Progress()
    count = _checked_length(columns, mistakes, weight, student, cluster, replicate_factors)
    weight = np.ones(count) if weight is None else weight
    student = np.arange(count) if student is None else student
    clusters = _clusters(cluster, replicate_factors, student)

    comparisons: dict[str, Comparison] = {}
    for mistake in mistakes:
        progress.report("Comparing the subgroups")
        used = mistake.can_suffer & (weight > 0)
        if not used.any():
            continue
        scaled = weight[used] / weight[used].mean(dtype=float)
        rows = Rows(
            weight=scaled,
            hits=scaled * mistake.suffered[used],
            student=np.unique(student[used], return_inverse=True)[1],
            clusters=clusters and clusters.take(used),
        )
        if comparison := compare([own[used] for own in columns.values()], rows, least, progress):
            comparisons[mistake.metric] = comparison
    return _judge(list(columns), comparisons, seed, progress)


def _judge(
    names: Sequence[str], comparisons: Mapping[str, Comparison], seed: int, progress: Progress
) -> SubgroupSearch:
    chance = highest_chance_scores(list(comparisons.values()), seed, progress)
    # With very few mistakes the shuffles hardly vary, but a search is never easier than one test.
    bar = max(margin(chance), Z)

    def describe(metric: str, candidate: int) -> Subgroup:
        comparison = comparisons[metric]
        score = max(0.0, float(comparison.score[candidate]))
        codes = comparison.candidates.conditions[candidate].tolist()
        z = comparison.strength_needed(candidate, bar)
        return Subgroup(
            {name: code for name, code in zip(names, codes, strict=True) if code != NO_VALUE},
            metric,
            comparison.students(candidate),
            *comparison.estimates(candidate, z),
            max(Chance.among(score, chance).p_value, float(2 * ndtr(-score))),
            z,
        )

    chosen = [
        (float(comparison.score[candidate]), metric, candidate)
        for metric, comparison in comparisons.items()
        for candidate in distinct_candidates(comparison, bar, MOST_WITHIN_CHANCE, progress)
    ]
    chosen.sort(key=lambda own: -own[0])
    found = [describe(metric, own) for score, metric, own in chosen if score > bar]
    closest = chosen[len(found) :][:MOST_WITHIN_CHANCE]
    return SubgroupSearch(
        found=tuple(sorted(found, key=lambda subgroup: -subgroup.gap.value)),
        within_chance=tuple(describe(metric, own) for _, metric, own in closest),
        candidates=sum(len(comparison.candidates) for comparison in comparisons.values()),
    )


def _clusters(cluster: Ints | None, factors: Floats | None, student: Ints) -> Clusters | None:
    if factors is None:
        return None if cluster is None else Clusters.of(cluster)
    survey = ReplicateWeights(factors, np.arange(len(factors)))
    return Clusters.of(student if cluster is None else cluster, survey)


def _checked_length(
    columns: Mapping[str, Ints],
    mistakes: Sequence[Mistake],
    weight: Floats | None,
    *design: Ints | Floats | None,
) -> int:
    """Check the arrays, and return the number of rows."""
    if not columns or not mistakes:
        raise ValueError("A search for subgroups needs at least one column and one mistake.")
    if len({mistake.metric for mistake in mistakes}) < len(mistakes):
        raise ValueError("Each mistake needs a metric of its own.")
    marks = [own for mistake in mistakes for own in (mistake.can_suffer, mistake.suffered)]
    if any(own.dtype != bool for own in marks):
        raise ValueError("Who can suffer a mistake, and who did, must be arrays of booleans.")
    for name, codes in columns.items():
        if codes.dtype.kind not in "iu" or codes.min(initial=0) < NO_VALUE:
            raise ValueError(f'The codes of "{name}" must be whole numbers from 0, or -1 for none.')
    if weight is not None and not (np.isfinite(weight) & (weight >= 0)).all():
        raise ValueError("Weights must be finite and not negative.")
    lengths = {len(own) for own in (*columns.values(), *marks, weight, *design) if own is not None}
    if len(lengths) > 1:
        raise ValueError(f"The arrays must be equally long, but have {sorted(lengths)} rows.")
    return lengths.pop()
