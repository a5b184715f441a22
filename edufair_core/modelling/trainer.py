"""Fitting the encoder, a recipe and the learner on one set of training rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.sources import Log
from edufair_core.debias.base import INNER_FOLDS, Context, DataDebiaser, Debiaser, FitDebiaser, Rows
from edufair_core.debias.pooling import pool_groups
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.modelling.encoders.columns import LEAST_PER_LEVEL, ColumnEncoder, VectorColumn
from edufair_core.modelling.encoding import Encodings, encode, tuned_encoding
from edufair_core.modelling.folds import Split, cross_fit, splits_of
from edufair_core.modelling.learners import fit_learner
from edufair_core.modelling.pipeline import Inputs, Pipeline, log_odds
from edufair_core.modelling.room import check_room
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study


def inputs_of(cohort: Cohort, grouping: Grouping, rows: Ints, encodings: Encodings) -> Inputs:
    trained = cohort.score_source.is_trained
    return Inputs(
        cohort.features.iloc[rows] if trained else cohort.features,
        None if trained else cohort.score_source.scores[rows],
        grouping.codes[rows],
        grouping.keys,
        lambda: cohort.tickets[rows],
        {name: encoded.vectors[cohort.rows[rows]] for name, encoded in encodings.items()},
    )


@dataclass(frozen=True, eq=False)
class Training:
    """The training steps of a recipe on some rows. Several post-processors can share one."""

    cohort: Cohort
    study: Study
    steps: tuple[Debiaser, ...]
    train: Ints
    progress: Progress
    known: Pipeline | None = None
    """The result of the steps, if it is at hand already."""
    notes: list[str] = field(default_factory=list)
    outer: "Training | None" = None
    """An inner fold takes its first phase from this, so that each fold trains only one."""
    least_per_level: int = LEAST_PER_LEVEL

    @property
    def grouping(self) -> Grouping:
        return self.cohort.grouping(self.study.debias_for)

    @lazy
    def encodings(self) -> Encodings:
        if self.outer:
            return self.outer.encodings
        fold = self.cohort, self.study, self.train
        found = {
            s.name: encode(s, *fold, self.progress, self.least_per_level)
            for s in self.cohort.sources
        }
        if (method := Recipe(self.steps).slow_step) and (texts := self.cohort.texts):
            found[texts.name] = tuned_encoding(method, *fold, self._context(self.notes))
        return found

    def inputs(self, rows: Ints) -> Inputs:
        return inputs_of(self.cohort, self.grouping, rows, self.encodings)

    @lazy
    def encoder(self) -> ColumnEncoder:
        inputs = self.inputs(self.train)
        vectors = tuple(
            VectorColumn.fit(source.name, inputs.vectors[source.name], isinstance(source, Log))
            for source in self.cohort.sources
        )
        encoder = ColumnEncoder.fit(inputs.features, vectors)
        check_room(encoder, len(self.train), self.study.learner, bool(self.steps))
        return encoder

    def finished(self, recipe: Recipe) -> tuple[Pipeline, list[str]]:
        """The pipeline with the recipe's post-processor, and all that its methods had to say."""
        pipeline, notes = self._trained, list(self.notes)
        if recipe.post_processor is None:
            return pipeline, notes
        context = self._context(notes)
        rows, numbers = self._rows(pipeline, context)
        score, recalibration = self._unseen_scores, None
        if recipe.recalibrate:
            recalibration = fit_learner("logistic", log_odds(score), rows.y, rows.weight, 0)
            score = recalibration.predict(log_odds(score))
        adjustment = recipe.post_processor.fit(rows, score, context)
        return replace(
            pipeline,
            recalibration=recalibration,
            adjustment=adjustment,
            group_numbers=numbers,
            seed=self.study.seed,
        ), notes

    def _context(self, notes: list[str]) -> Context:
        cohort, study = self.cohort, self.study
        rate = float(
            np.average(cohort.yes_no.positive[self.train], weights=cohort.weight[self.train])
        )
        return Context(
            study.learner,
            study.seed,
            cohort.rule(study),
            study.use,
            rate,
            self.progress,
            notes.append,
        )

    def _rows(
        self, pipeline: Pipeline, context: Context, by_group: bool = True
    ) -> tuple[Rows, dict[str, int]]:
        cohort, grouping, train = self.cohort, self.grouping, self.train
        outcome = cohort.yes_no.positive[train]
        number, labels = (
            pool_groups(grouping.take(train), outcome, context.note)
            if by_group
            else (np.zeros(len(grouping.keys), dtype=int), ("all students",))
        )
        rows = Rows(
            pipeline.encode(self.inputs(train)),
            outcome,
            number[grouping.codes[train]],
            cohort.weight[train],
            cohort.student[train],
            labels,
            pipeline.encoder.category_spans if pipeline.encoder else (),
            vector_spans=pipeline.encoder.vector_spans if pipeline.encoder else (),
        )
        return rows, {key: int(n) for key, n in zip(grouping.keys, number, strict=True) if n >= 0}

    @lazy
    def _trained(self) -> Pipeline:
        cohort = self.cohort
        if self.known or not cohort.score_source.is_trained:
            return self.known or Pipeline()
        context = self._context(self.notes)
        encoder, inputs = self.encoder, self.inputs(self.train)
        if not self.steps:
            y, weight = cohort.yes_no.positive[self.train], cohort.weight[self.train]
            return Pipeline(encoder, model=context.fit(Pipeline(encoder).encode(inputs), y, weight))
        by_group = any(step.uses_groups for step in self.steps)
        rows, numbers = self._rows(Pipeline(encoder), context, by_group)
        model = None
        for step in self.steps:
            _check_cells(rows, step)
            if isinstance(step, DataDebiaser):
                rows = step.apply(rows, context)
            elif isinstance(step, FitDebiaser):
                model = step.fit(rows, context)
        model = model or context.fit(rows.x, rows.y, rows.weight)
        return Pipeline(encoder, rows.shift, model, group_numbers=numbers, removal=rows.removal)

    @lazy
    def _unseen_scores(self) -> Floats:
        """A score for each training row from a model that did not see it."""
        cohort = self.cohort
        if not cohort.score_source.is_trained:
            return cohort.score_source.scores[self.train]

        def fit(split: Split) -> tuple[Floats, None]:
            inner = replace(self, train=split.train, known=None, notes=[], outer=self)._trained
            return inner.predict(self.inputs(split.test))[0], None

        rows, score, _ = cross_fit(splits_of(cohort, self.train, INNER_FOLDS, self.study.seed), fit)
        return score[np.searchsorted(rows, self.train)]


def _check_cells(rows: Rows, step: Debiaser) -> None:
    for _, group in np.argwhere(rows.cell_totals() == 0):
        raise InputError(
            f"The steps before {step.card.name} left {rows.group_labels[group]} with too few "
            "students. Merge that group, or drop a step."
        )
