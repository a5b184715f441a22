"""The SHAP values of the scored students, or of a sample that keeps small groups."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd

from edufair_core.analyses.explain.explainer import Explainer, explainer_of
from edufair_core.analyses.explain.fitted import FittedExplainer
from edufair_core.analyses.explain.importance import (
    Loss,
    own_importance,
    permutation_importance,
    ranked,
)
from edufair_core.analyses.explain.shap_values import Parts
from edufair_core.analyses.explain.words import WordPushes, word_pushes
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.lazy import lazy
from edufair_core.modelling.learners.classes import OneClass
from edufair_core.modelling.pipeline import Pipeline
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study

MOST_ROWS = 5000
MOST_FOREST_ROWS = 600
MOST_SHUFFLED = 15


@dataclass(frozen=True, eq=False)
class Pushes:
    """The SHAP values of the cohort's `rows`, whose `weight` makes them stand for all scored."""

    explainer: Explainer
    rows: Ints
    weight: Floats
    parts: Parts
    other_classes: tuple[Parts, ...] = field(default=(), kw_only=True)
    """For one class among many, these are the SHAP values of the rest."""

    @property
    def columns(self) -> list[str]:
        return self.explainer.cohort.feature_names

    @property
    def withheld(self) -> bool:
        return self.explainer.withheld

    @lazy
    def importance(self) -> dict[str, float]:
        """This is each column's mean absolute SHAP value, with the largest first."""
        return self.mean_size(self.parts, np.ones(len(self.rows), dtype=bool))

    def mean_size(self, parts: Parts, among: Bools) -> dict[str, float]:
        means = np.average(np.abs(parts.values[among]), axis=0, weights=self.weight[among])
        return ranked(dict(zip(self.columns, means.tolist(), strict=True)))

    def lead_over_other_classes(self) -> Parts | None:
        """Return how far each column puts this class ahead of the student's likeliest other one."""
        if not self.other_classes:
            return None
        every = [self.parts, *self.other_classes]
        if len({parts.unit for parts in every}) > 1:
            every = [parts.in_scores() for parts in every]
        own, *others = every
        values, base = own.values.copy(), own.base.copy()
        likeliest = np.argmax([parts.total for parts in others], axis=0)
        for index, parts in enumerate(others):
            rows = likeliest == index
            values[rows] -= parts.values[rows]
            base[rows] -= parts.base[rows]
        return Parts(values, base, own.unit)


@dataclass(frozen=True, eq=False)
class Explanation(Pushes):
    """What a model relies on, by its SHAP values and by two second opinions."""

    words: WordPushes | None
    own: dict[str, float] = field(default_factory=dict)
    permutation: dict[str, Loss] = field(default_factory=dict)
    """These two are empty until `with_second_opinions` adds them."""

    @lazy
    def features(self) -> pd.DataFrame:
        return self.explainer.features.iloc[self.rows]

    @property
    def plain_columns(self) -> list[str]:
        """These columns can be drawn, unlike writing or a log. The most important is first."""
        return [name for name in self.importance if name in self.features]

    @lazy
    def importance_in_scores(self) -> dict[str, float]:
        return self.mean_size(self.parts.in_scores(), np.ones(len(self.rows), dtype=bool))

    @property
    def measure(self) -> str:
        """This names the figure that is lost when a column is shuffled."""
        return "AUC" if self.explainer.fidelity is None else "Fidelity"

    @property
    def sentence(self) -> str:
        if self.withheld:
            return self.explainer.why_withheld
        top = [f'"{name}"' for name, size in islice(self.importance.items(), 3) if size > 0]
        if not top:
            return "The model gives everyone the same score, so it relies on no column."
        others = f", then on {' and '.join(top[1:])}" if top[1:] else ""
        if self.explainer.fidelity is not None:
            return (
                f"{self.explainer.imitation} The surrogate relies most on {top[0]}{others}. The "
                "real model may differ."
            )
        return (
            f"The model relies most on {top[0]}{others}. That describes the model, and not what "
            "causes the outcome."
        )

    @property
    def unit_note(self) -> str:
        return (
            "A push is a SHAP value: how far one column moves one student's score up or down from "
            f"the average. Its unit here is {self.parts.unit}."
        )

    @property
    def caveats(self) -> list[str]:
        pipeline = next((fold.pipeline for fold in self.explainer.folds()), Pipeline())
        found = []
        if pipeline.shift is not None:
            found.append("The remedy shifts each group's columns, and these are the shifted ones.")
        if self.explainer.is_post_processed:
            found.append(
                "The post-processor acts after the model, so it is outside these SHAP values. In "
                "a gap between groups, it is a part of its own."
            )
        if self.explainer.scores.own_cutoff is not None and not isinstance(
            pipeline.model, OneClass
        ):
            found.append("A group's own cut-off moves no score, so it is outside these values.")
        return found


def explainer_for(cohort: Cohort, scores: Scores, study: Study, progress: Progress) -> Explainer:
    """Return what explains these scores: the trained models, a supplied one, or a surrogate."""
    if study.fitted is not None:
        return FittedExplainer.of(cohort, scores, study)
    return explainer_of(cohort, scores, study, progress)


def explain(cohort: Cohort, scores: Scores, study: Study, progress: Progress) -> Explanation:
    explainer = explainer_for(cohort, scores, study, progress)
    rows, weight = explained_rows(explainer, cohort.outcome.labels, study)
    parts, words = explainer.parts(rows, progress), None
    if texts := explainer.cohort.texts:
        push = parts.values[:, explainer.cohort.feature_names.index(texts.name)]
        words = word_pushes(cohort, rows, push, weight)
    return Explanation(explainer, rows, weight, parts, words)


def with_second_opinions(explanation: Explanation, seed: int, progress: Progress) -> Explanation:
    """Add what is lost when each column is shuffled, and the model's own measure if it has one."""
    explainer = explanation.explainer
    top = columns_to_shuffle(explainer.cohort, mean_sizes(explanation.parts, explanation.weight))
    if isinstance(explainer, FittedExplainer):
        return replace(explanation, permutation=explainer.shuffled(top, seed, progress))
    lost = permutation_importance(explainer, top, seed, progress)
    return replace(explanation, own=own_importance(explainer), permutation=lost)


def mean_sizes(parts: Parts, weight: Floats) -> Floats:
    return np.asarray(np.average(np.abs(parts.values), axis=0, weights=weight))


def columns_to_shuffle(cohort: Cohort, sizes: Floats) -> list[str]:
    """Return the columns with the largest SHAP values, and the members of every whole family."""
    names = cohort.feature_names
    top = [names[index] for index in np.argsort(-sizes, kind="stable")[:MOST_SHUFFLED]]
    families = cohort.facts.families_among(names).values()
    members = [name for alike in zip(*families, strict=True) for name in alike]
    return list(dict.fromkeys([*top, *members]))


def explained_rows(explainer: Explainer, outcome: Ints, study: Study) -> tuple[Ints, Floats]:
    """Students of small groups and rare outcomes are drawn more often, and weighted down again."""
    cohort, rows = explainer.cohort, explainer.scores.rows
    forest = explainer.fidelity is None and study.learner == "random-forest"
    most = MOST_FOREST_ROWS if forest else MOST_ROWS
    if isinstance(explainer, FittedExplainer):
        most = min(most, explainer.most_rows)
    if len(rows) <= most:
        return rows, cohort.weight[rows]
    cells = [g.codes[rows] + len(g.keys) * outcome[rows] for g in cohort.groupings if not g.crossed]
    smallest = np.min([np.bincount(cell)[cell] for cell in cells], axis=0)
    share = smallest**-0.5
    chance = np.minimum(1.0, most * share / share.sum())
    # A stream of its own keeps the draw apart from simulated data that has the same seed.
    drawn = np.random.default_rng(study.seed).spawn(1)[0].random(len(rows)) < chance
    return rows[drawn], cohort.weight[rows[drawn]] / chance[drawn]
