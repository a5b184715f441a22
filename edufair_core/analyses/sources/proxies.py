"""Proxies: how well the features tell a student's group, and which of them do it."""

import numpy as np
import pandas as pd

from edufair_core.analyses.sources import probing
from edufair_core.analyses.sources.finding import Bar, SourceFinding, found_if
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.features import single_column_aucs
from edufair_core.errors import quoted
from edufair_core.modelling.encoders.columns import ColumnEncoder
from edufair_core.runtime.progress import Progress
from edufair_core.stats.dealing import deal
from edufair_core.stats.sample import renumber

_MOST_ROWS = 30_000
_FOLDS = 3
# A shallow probe gains next to nothing from further rows of the group, or of the rest.
_MOST_TO_LEARN_FROM = 6000


def proxies(
    cohort: Cohort, features: pd.DataFrame, grouping: Grouping, seed: int, progress: Progress
) -> SourceFinding:
    if features.empty:
        return SourceFinding("proxy", "not_measured", "There are no ordinary columns to look at.")
    rows = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:_MOST_ROWS])
    features, codes = features.iloc[rows], grouping.codes[rows]
    weight, student = cohort.weight[rows], renumber(cohort.student[rows])
    if not (probed := probing.probed_groups(grouping, rows, student)):
        return SourceFinding("proxy", "not_measured", "The groups are too small to test this.")
    samples = {}
    for group in probed:
        progress.check()
        member = codes == group
        guess = _guesses(features, member, weight, cohort.fold_unit[rows], seed)
        samples[group] = cohort.sample(rows, guess, member)
    group, auc = next(iter(probing.aucs(samples).items()))
    columns = single_column_aucs(features, codes == group)
    ranked = sorted(columns, key=columns.__getitem__, reverse=True)[:8]
    revealing = probing.reveals(auc)
    guessing = probing.guessing_text(auc, grouping.people(grouping.labels[group]))
    sentence = f"From the other columns, a computer {guessing}. "
    if revealing:
        top = [name for name in ranked[:3] if columns[name] >= 0.55] or ranked[:1]
        sentence += (
            f"So the model can see the group without being told, above all in {quoted(top)}."
        )
    else:
        sentence += "That gives little away."
    bars = (
        Bar("All columns together", auc.value, group),
        *(Bar(n, columns[n]) for n in ranked),
    )
    return SourceFinding("proxy", found_if(revealing), sentence, {"auc": auc.value}, bars, even=0.5)


def _guesses(
    features: pd.DataFrame, member: Bools, weight: Floats, unit: Ints, seed: int
) -> Floats:
    fold, guess = deal(member, unit, _FOLDS, seed), np.zeros(len(member))
    rng, teaches = np.random.default_rng(seed), np.zeros(len(member), dtype=bool)
    for side in (member, ~member):
        teaches[rng.permutation(np.flatnonzero(side))[:_MOST_TO_LEARN_FROM]] = True
    for held in (fold == index for index in range(_FOLDS)):
        train = teaches & ~held
        if not held.any() or len(np.unique(member[train])) < 2:
            # A group that lies in one cluster cannot be learned from the others.
            continue
        encoder = ColumnEncoder.fit(features[train])
        x, unseen = (encoder.transform(features[rows]) for rows in (train, held))
        guess[held] = probing.guesses(x, member[train], weight[train], unseen, seed)
    return guess
