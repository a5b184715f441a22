"""Students who were set aside are scored here, for personal files and for no figure."""

from dataclasses import replace

import numpy as np

from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.design import Design
from edufair_core.cohort.inputs.features import feature_frame
from edufair_core.modelling.scores import Scores
from edufair_core.modelling.trainer import inputs_of
from edufair_core.study import Study


def with_rows_set_aside(cohort: Cohort, study: Study) -> Cohort:
    """Return the cohort with those rows after its own, for scoring and not for measuring."""
    if (aside := cohort.set_aside) is None:
        return cohort
    rows = np.concatenate([cohort.rows, aside.rows])
    # A surrogate or another learner may have taken the place of the source that was read.
    source = cohort.score_source
    return replace(
        cohort,
        rows=rows,
        outcome=aside.outcome,
        weight=np.ones(len(rows)),
        design=Design(np.arange(len(rows))),
        groupings=aside.groupings,
        features=feature_frame(cohort.table, study, list(cohort.features.columns), rows),
        score_source=source if source.is_trained else aside.score_source,
        set_aside=None,
    )


def everyone_scored(cohort: Cohort, scores: Scores, study: Study) -> tuple[Cohort, Scores]:
    """Add the students who were set aside, with scores from the first fold's model."""
    if cohort.set_aside is None:
        return cohort, scores
    whole = with_rows_set_aside(cohort, study)
    added, folds = np.arange(len(cohort), len(whole)), scores.folds
    if folds:
        split, pipeline = folds[0]
        inputs = inputs_of(whole, whole.grouping(study.debias_for), added, scores.encodings[0])
        score, own_cutoff = pipeline.predict(inputs)
        folds = ((replace(split, test=np.concatenate([split.test, added])), pipeline), *folds[1:])
    else:
        source = whole.score_source.take(added)
        score, own = source.scores, source.own_cutoffs
        own_cutoff = np.full(len(added), np.nan) if own is None else own
    before = np.full(len(scores.rows), np.nan) if scores.own_cutoff is None else scores.own_cutoff
    return whole, replace(
        scores,
        rows=np.concatenate([scores.rows, added]),
        score=np.concatenate([scores.score, score]),
        own_cutoff=np.concatenate([before, own_cutoff]),
        folds=folds,
    )
