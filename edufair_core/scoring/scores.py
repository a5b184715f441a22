"""`Scores`: one for each student, from a model that did not see that student."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.build import Cohort
from edufair_core.debias.base import Context
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.progress import Progress
from edufair_core.scoring.folds import Split, study_splits
from edufair_core.scoring.pipeline import Pipeline, fit_pipeline
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class Scores:
    """`rows` are the cohort's rows that were scored: all of them, or those held out."""

    rows: Ints
    score: Floats
    folds: tuple[tuple[Split, Pipeline], ...] = ()
    notes: tuple[str, ...] = ()


def baseline_scores(cohort: Cohort, study: Study, progress: Progress) -> Scores:
    if cohort.supplied is not None:
        return Scores(np.arange(len(cohort)), cohort.supplied)
    return cross_fit(cohort, study, Recipe(), study_splits(cohort, study), progress)


def debiased_scores(cohort: Cohort, study: Study, baseline: Scores, progress: Progress) -> Scores:
    """The study's recipe, on the baseline's folds so that the two can be compared."""
    recipe = Recipe.of(study.debias)
    if obstacle := recipe.obstacle(cohort):
        raise InputError(obstacle)
    splits = [split for split, _ in baseline.folds] or study_splits(cohort, study)
    trained = [] if recipe.training_steps else [pipeline for _, pipeline in baseline.folds]
    return cross_fit(cohort, study, recipe, splits, progress, trained)


def cross_fit(
    cohort: Cohort,
    study: Study,
    recipe: Recipe,
    splits: Sequence[Split],
    progress: Progress,
    trained: Sequence[Pipeline] = (),
) -> Scores:
    grouping = cohort.grouping(study.debias_for if recipe.steps else None)
    score, folds, notes = np.empty(len(cohort)), [], Counter[str]()
    for index, split in enumerate(splits):
        progress.report(f"Training on fold {index + 1} of {len(splits)}", index, len(splits))
        said: list[str] = []
        context = Context(study.learner, study.seed, cohort.rule(study), progress, said.append)
        known = trained[index] if trained else None
        pipeline = fit_pipeline(cohort, grouping, split.train, recipe, context, known)
        score[split.test] = pipeline.score(cohort, grouping, split.test)
        folds.append((split, pipeline))
        if any(card.needs_group for card in recipe.cards):
            tested = np.unique(grouping.codes[split.test])
            said += [
                f"{grouping.labels[code]} was not seen in fitting and passed through unadjusted"
                for code in tested[pipeline.numbers_of(grouping)[tested] < 0]
            ]
        notes.update(list(dict.fromkeys(said)))
    rows = np.sort(np.concatenate([split.test for split in splits]))
    sentences = tuple(
        f"{note}." if times == len(splits) else f"{note} (in {times} of {len(splits)} folds)."
        for note, times in notes.items()
    )
    return Scores(rows, score[rows], tuple(folds), sentences)
