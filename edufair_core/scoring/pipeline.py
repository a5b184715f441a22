"""One fit: the encoder, a recipe and the learner on one set of training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.build import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.debias.base import (
    Adjustment,
    Applicants,
    Context,
    DataDebiaser,
    FitDebiaser,
    Rows,
)
from edufair_core.debias.pooling import pool_groups
from edufair_core.debias.recipe import Recipe
from edufair_core.encoders.columns import ColumnEncoder
from edufair_core.learners import Model
from edufair_core.scoring.folds import splits_of

INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Without an encoder and a model, it starts from the cohort's supplied scores."""

    encoder: ColumnEncoder | None = None
    model: Model | None = None
    adjustment: Adjustment | None = None
    group_numbers: Mapping[str, int] = field(default_factory=dict)
    seed: int = 0

    def encode(self, cohort: Cohort, rows: Ints) -> Floats:
        if self.encoder is None:
            return np.empty((len(rows), 0))
        return self.encoder.transform(cohort.features.iloc[rows])

    def numbers_of(self, grouping: Grouping) -> Ints:
        return np.array([self.group_numbers.get(key, -1) for key in grouping.keys])

    def score(self, cohort: Cohort, grouping: Grouping, rows: Ints) -> Floats:
        x = self.encode(cohort, rows)
        if self.model is not None:
            score = self.model.predict(x)
        else:
            assert cohort.supplied is not None
            score = cohort.supplied[rows]
        if self.adjustment is None:
            return score
        salt = pd.util.hash_array(np.array([self.seed + 1]))
        lot = (pd.util.hash_array(cohort.tickets[rows] ^ salt) >> 11) / 2**53
        group = self.numbers_of(grouping)[grouping.codes[rows]]
        return self.adjustment.apply(score, Applicants(x, group, lot))


def fit_pipeline(
    cohort: Cohort,
    grouping: Grouping,
    train: Ints,
    recipe: Recipe,
    context: Context,
    trained: Pipeline | None = None,
) -> Pipeline:
    """`trained` is the result of the recipe's training steps on these rows, if already known."""
    pipeline = trained or _train(cohort, grouping, train, recipe, context)
    if recipe.post_processor is None:
        return pipeline
    rows, numbers = _rows(cohort, grouping, train, pipeline.encode(cohort, train), context)
    score = _unseen_scores(cohort, grouping, train, recipe, context)
    adjustment = recipe.post_processor.fit(rows, score, context)
    return replace(pipeline, adjustment=adjustment, group_numbers=numbers, seed=context.seed)


def _train(
    cohort: Cohort, grouping: Grouping, train: Ints, recipe: Recipe, context: Context
) -> Pipeline:
    if cohort.supplied is not None:
        return Pipeline()
    features = cohort.features.iloc[train]
    encoder = ColumnEncoder.fit(features)
    x = encoder.transform(features)
    if not recipe.training_steps:
        return Pipeline(encoder, context.fit(x, cohort.outcome[train], cohort.weight[train]))
    rows, numbers = _rows(cohort, grouping, train, x, context)
    for step in recipe.training_steps:
        if isinstance(step, DataDebiaser):
            rows = step.apply(rows, context)
    last = recipe.training_steps[-1]
    if isinstance(last, FitDebiaser):
        return Pipeline(encoder, last.fit(rows, context), group_numbers=numbers)
    return Pipeline(encoder, context.fit(rows.x, rows.y, rows.weight), group_numbers=numbers)


def _rows(
    cohort: Cohort, grouping: Grouping, train: Ints, x: Floats, context: Context
) -> tuple[Rows, dict[str, int]]:
    outcome = cohort.outcome[train]
    number, labels = pool_groups(grouping.take(train), outcome, cohort.words, context.note)
    rows = Rows(x, outcome, number[grouping.codes[train]], cohort.weight[train], labels)
    return rows, {key: int(n) for key, n in zip(grouping.keys, number, strict=True) if n >= 0}


def _unseen_scores(
    cohort: Cohort, grouping: Grouping, train: Ints, recipe: Recipe, context: Context
) -> Floats:
    """A score for each training row from a model that did not see it."""
    if cohort.supplied is not None:
        return cohort.supplied[train]
    quiet = replace(context, note=lambda sentence: None)
    score = np.empty(len(cohort))
    for split in splits_of(cohort, train, INNER_FOLDS, context.seed):
        inner = _train(cohort, grouping, split.train, recipe, quiet)
        score[split.test] = inner.score(cohort, grouping, split.test)
    return score[train]
