"""Each student's score as it would be in each other group. No cut-off is involved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.modelling.fitted.source import ModelScores
from edufair_core.modelling.scores import Scores
from edufair_core.modelling.trainer import inputs_of
from edufair_core.runtime.progress import Progress

Inputs = dict[str, Any]
"""By column, the values that the model reads for each of the cohort's rows."""
Change = dict[str, Ints]
"""By column, the cohort's row whose value each scored row gets."""


@dataclass(frozen=True, eq=False)
class Rescored:
    """`as_group` has the scores with everyone put in one group, by that group's code."""

    grouping: Grouping
    columns: tuple[str, ...]
    """These inputs of the model state the group, and were changed."""
    as_group: dict[int, Scores]


def can_be_rescored(cohort: Cohort) -> bool:
    return cohort.score_source.is_trained or isinstance(cohort.score_source, ModelScores)


def rescore(cohort: Cohort, scores: Scores, progress: Progress) -> list[Rescored]:
    progress.report("Changing each student's group")
    inputs, plans, changes = _inputs(cohort), [], list[Change]()
    for grouping in (own for own in cohort.groupings if not own.crossed):
        columns = tuple(n for n, values in inputs.items() if _states_group(n, values, grouping))
        # Nobody is moved into "Not recorded", which is no group that a student could belong to.
        codes = [code for code, key in enumerate(grouping.keys) if key not in grouping.blank]
        plans.append((grouping, columns, codes if columns else []))
        for code in plans[-1][2]:
            is_member = grouping.codes[scores.rows] == code
            donors = np.where(is_member, scores.rows, _typical_member(cohort, grouping, code))
            changes.append(dict.fromkeys(columns, donors))
    found = iter(_scores_under(changes, cohort, scores, progress) if changes else ())
    return [
        Rescored(grouping, columns, {code: next(found) for code in codes})
        for grouping, columns, codes in plans
    ]


def _inputs(cohort: Cohort) -> Inputs:
    if cohort.score_source.is_trained:
        return {str(name): values.array for name, values in cohort.features.items()}
    probe = ModelScores.of(cohort).run.probe
    return {name: probe.feed[name][cohort.rows] for name in probe.wiring.columns}


def _states_group(name: str, values: Any, grouping: Grouping) -> bool:
    """Say whether this is the sensitive column, or a recoding of it such as "is_female"."""
    if name == grouping.name:
        return True
    # The first rows rule out nearly every column at little cost.
    for rows in (slice(1000), slice(None)):
        codes, group = pd.factorize(values[rows], use_na_sentinel=False)[0], grouping.codes[rows]
        of_group = np.zeros(len(grouping.keys), dtype=codes.dtype)
        of_group[group] = codes
        if (of_group[group] != codes).any():
            return False
    return bool(codes.any())


def _typical_member(cohort: Cohort, grouping: Grouping, code: int) -> int:
    """Return a member with the group's commonest value, or with the median of a band."""
    members, column = np.flatnonzero(grouping.codes == code), cohort.table[grouping.name]
    if grouping.rules[0].edges:
        return int(members[np.argsort(column.numbers[cohort.rows[members]])[len(members) // 2]])
    values = column.exact_codes[cohort.rows[members]] + 1
    return int(members[np.argmax(values == np.bincount(values).argmax())])


def _scores_under(
    changes: Sequence[Change], cohort: Cohort, scores: Scores, progress: Progress
) -> list[Scores]:
    if cohort.score_source.is_trained:
        return [_out_of_fold(change, cohort, scores, progress) for change in changes]
    source = ModelScores.of(cohort)
    # The whole table is scored again, so that each row keeps its batch and its lot.
    everyone, own = np.arange(len(cohort.table)), source.rows

    def in_table(donors: Ints) -> Ints:
        rows = everyone.copy()
        rows[own] = own[donors]
        return rows

    exchanges = [{name: in_table(rows) for name, rows in change.items()} for change in changes]
    return [
        Scores(
            scores.rows,
            source.as_scores(answer.score[own]),
            None if answer.own_cutoff is None else answer.own_cutoff[own],
        )
        for answer in source.run.probe.answers(everyone, exchanges, progress)
    ]


def _out_of_fold(change: Change, cohort: Cohort, scores: Scores, progress: Progress) -> Scores:
    """Score each changed row with the model that held it out."""
    score: Floats = np.empty(len(scores.rows))
    for (split, pipeline), encodings in zip(scores.folds, scores.encodings, strict=True):
        progress.check()
        place = np.searchsorted(scores.rows, split.test)
        inputs = inputs_of(cohort, cohort.groupings[0], split.test, encodings)
        features = inputs.features.copy()
        for name, rows in change.items():
            features[name] = cohort.features[name].array.take(rows[place])
        score[place] = pipeline.predict(replace(inputs, features=features))[0]
    return Scores(scores.rows, score)
