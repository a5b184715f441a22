"""The encoder, a recipe and the learner are fitted here, on one set of training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.sources import Log
from edufair_core.debias.after.on_risks import OnRisks
from edufair_core.debias.base import (
    INNER_FOLDS,
    ColumnDebiaser,
    Context,
    DataDebiaser,
    Debiaser,
    FitDebiaser,
    Rows,
    ScoreDebiaser,
)
from edufair_core.debias.pooling import LEAST_PER_CELL, pool_groups
from edufair_core.debias.recipe import Recipe
from edufair_core.debias.risk_curve import RiskCurve
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.modelling.encoders.columns import LEAST_PER_LEVEL, ColumnEncoder, VectorColumn
from edufair_core.modelling.encoding import Encodings, encode, tuned_encoding
from edufair_core.modelling.folds import Split, cross_fit, splits_of
from edufair_core.modelling.learners import fit_learner
from edufair_core.modelling.matrices import Matrix
from edufair_core.modelling.pipeline import Inputs, Pipeline, log_odds
from edufair_core.modelling.room import SPARSE_LEARNERS, check_room
from edufair_core.runtime.progress import Progress
from edufair_core.stats.cutoffs import CutoffRule
from edufair_core.study import Study

# A fold's matrix is kept for the next recipe if it has no more cells than this.
_MOST_KEPT_CELLS = 2**20


def inputs_of(cohort: Cohort, grouping: Grouping, rows: Ints, encodings: Encodings) -> Inputs:
    return Inputs(
        cohort.features.iloc[rows] if len(cohort.features) else cohort.features,
        None if cohort.score_source.is_trained else cohort.score_source.scores[rows],
        grouping.codes[rows],
        grouping.keys,
        lambda: cohort.tickets[rows],
        lambda lookup: lookup.codes(cohort.table)[cohort.rows[rows]],
        {name: encoded.vectors[cohort.rows[rows]] for name, encoded in encodings.items()},
    )


@dataclass(frozen=True, eq=False)
class Unsolved:
    """A pipeline that lacks only its post-processor, with the rows and scores to fit that on."""

    pipeline: Pipeline
    rows: Rows
    score: Floats
    context: Context

    def solved(
        self, method: ScoreDebiaser, rule: CutoffRule, progress: Progress, notes: list[str]
    ) -> Pipeline:
        """Return the pipeline with the method fitted for this rule. No model is fitted again."""
        context = replace(self.context, rule=rule, progress=progress, note=notes.append)
        if isinstance(method, ColumnDebiaser) or (curve := context.curve) == RiskCurve():
            return replace(self.pipeline, adjustment=method.fit(self.rows, self.score, context))
        inner = method.fit(self.rows, curve.risk(self.score), context)
        return replace(self.pipeline, adjustment=inner and OnRisks(curve, inner))


@dataclass(frozen=True, eq=False)
class Training:
    """Runs a recipe's training steps on some rows. Several post-processors can share one."""

    cohort: Cohort
    study: Study
    steps: tuple[Debiaser, ...]
    train: Ints
    progress: Progress
    known: Pipeline | None = None
    """This is the result of the steps, if it is at hand already."""
    notes: list[str] = field(default_factory=list)
    outer: "Training | None" = None
    """An inner fold takes its first phase from this, so that each fold trains only one."""
    least_per_level: int = LEAST_PER_LEVEL
    plain: "Training | None" = None
    """The training of the same rows without steps, whose features need not be made again."""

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
        if self.plain:
            return self.plain.encoder
        if self.known and self.known.encoder:
            return self.known.encoder
        inputs = self.inputs(self.train)
        vectors = tuple(
            VectorColumn.fit(source.name, inputs.vectors[source.name], isinstance(source, Log))
            for source in self.cohort.sources
        )
        return ColumnEncoder.fit(inputs.features, vectors)

    def matrix(self, pipeline: Pipeline | None = None, methods: Sequence[Debiaser] = ()) -> Matrix:
        """Return the training rows' features in a form that the learner and these methods take."""
        pipeline, rows, learner = (
            pipeline or Pipeline(self.encoder),
            len(self.train),
            self.study.learner,
        )
        sparse = learner in SPARSE_LEARNERS and all(method.takes_sparse for method in methods)
        if encoder := pipeline.encoder:
            sparse = sparse and encoder.suits_sparse(rows)
            check_room(encoder, rows, learner, bool(methods), sparse)
            is_small = not sparse and rows * encoder.width <= _MOST_KEPT_CELLS
            if self.plain and is_small and pipeline.only_encodes:
                return self.plain._kept_matrix
        return (pipeline.compact if sparse else pipeline.encode)(self.inputs(self.train))

    @lazy
    def _kept_matrix(self) -> Floats:
        matrix = Pipeline(self.encoder).encode(self.inputs(self.train))
        matrix.flags.writeable = False
        return matrix

    def finished(self, recipe: Recipe) -> tuple[Pipeline, list[str]]:
        """Return the pipeline of the whole recipe, and all that its methods had to say."""
        if (method := recipe.post_processor) is None:
            return self._trained, list(self.notes)
        unsolved, notes = self.unsolved(recipe)
        return unsolved.solved(method, self.cohort.rule(self.study), self.progress, notes), notes

    def unsolved(self, recipe: Recipe) -> tuple[Unsolved, list[str]]:
        """Fit every model that the recipe's post-processor needs. Return the notes so far too."""
        method, pipeline, notes = recipe.post_processor, self._trained, list(self.notes)
        assert method is not None
        context = self._context(notes)
        if isinstance(method, ColumnDebiaser):
            if recipe.guesses_groups and pipeline.encoder is None:
                pipeline = replace(pipeline, encoder=self.encoder)
            pipeline, rows = self._with_columns(method, pipeline, context)
        else:
            rows, numbers = self._rows(pipeline, [method], context)
            pipeline = replace(pipeline, group_numbers=numbers)
            if method.described().uses_cutoff:
                # These rows are kept for the next cut-off, and their features would fill memory.
                rows = replace(rows, x=np.empty((len(rows), 0)))
        score, recalibration = self._unseen_scores, None
        if self._needs_risks(method):
            curve = RiskCurve.fit(score, rows.y, rows.weight, len(self.cohort.scale.bands))
            context = replace(context, curve=curve)
        elif recipe.recalibrate:
            recalibration = fit_learner("logistic", log_odds(score), rows.y, rows.weight, 0)
            score = recalibration.predict(log_odds(score))
        pipeline = replace(pipeline, recalibration=recalibration, seed=self.study.seed)
        return Unsolved(pipeline, rows, score, context), notes

    def _needs_risks(self, method: ScoreDebiaser) -> bool:
        """Say whether supplied scores are calibrated. Published methods trust probabilities."""
        source = self.cohort.score_source
        trusted = source.scale.kind == "probability" and not isinstance(method, ColumnDebiaser)
        return method.card.needs_probabilities and not (source.is_trained or trusted)

    def _with_columns(
        self, method: ColumnDebiaser, pipeline: Pipeline, context: Context
    ) -> tuple[Pipeline, Rows]:
        lookups = tuple(method.lookups(self.cohort, self.study, self.train, context))
        rows = replace(
            self._rows(pipeline, [method], context, by_group=False)[0],
            codes=tuple(map(self.inputs(self.train).codes, lookups)),
            sizes=tuple(len(lookup.keys) for lookup in lookups),
        )
        guesses, chances = method.guessed(rows, context)
        pipeline = replace(pipeline, lookups=() if guesses else lookups, guesses=guesses)
        return pipeline, replace(rows, x=chances)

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
            max(LEAST_PER_CELL, study.min_group_size),
        )

    def _rows(
        self,
        pipeline: Pipeline,
        methods: Sequence[Debiaser],
        context: Context,
        by_group: bool = True,
    ) -> tuple[Rows, dict[str, int]]:
        cohort, grouping, train = self.cohort, self.grouping, self.train
        outcome = cohort.yes_no.positive[train]
        number, labels = (
            pool_groups(grouping.take(train), outcome, context.note)
            if by_group
            else (np.zeros(len(grouping.keys), dtype=int), ("all students",))
        )
        rows = Rows(
            self.matrix(pipeline, methods),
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
        encoder = self.encoder
        if not self.steps:
            y, weight = cohort.yes_no.positive[self.train], cohort.weight[self.train]
            return Pipeline(encoder, model=context.fit(self.matrix(), y, weight))
        by_group = any(step.card.uses_groups for step in self.steps)
        rows, numbers = self._rows(Pipeline(encoder), self.steps, context, by_group)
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
        """Each training row has a score here from a model that did not see it."""
        cohort = self.cohort
        if not cohort.score_source.is_trained:
            return cohort.score_source.scores[self.train]

        def fit(split: Split) -> tuple[Floats, None]:
            inner = replace(self, train=split.train, known=None, notes=[], outer=self, plain=None)
            return inner._trained.predict(self.inputs(split.test))[0], None

        rows, score, _ = cross_fit(splits_of(cohort, self.train, INNER_FOLDS, self.study.seed), fit)
        return score[np.searchsorted(rows, self.train)]


def _check_cells(rows: Rows, step: Debiaser) -> None:
    for _, group in np.argwhere(rows.cell_totals() == 0):
        raise InputError(
            f"The steps before {step.card.name} left {rows.group_labels[group]} with too few "
            "students. Merge that group, or drop a step."
        )
