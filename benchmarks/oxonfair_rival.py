"""OxonFair's lists for equal misses, on the folds and scores that EduFair's post-processors get."""

import logging

import numpy as np
from sklearn.linear_model import LogisticRegression

from edufair_core.cohort.inputs.feature_choice import with_other_columns
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.trainer import Training
from edufair_core.runtime.progress import Progress

# The gap in recall that it may leave on the training rows.
ALLOWED_GAPS = (0.005, 0.03, 0.08)
# By name: the use of the group, and whether it takes its fast search.
SEARCHES = {
    "known": ("decision", True),
    "inferred, fast": ("training", True),
    "inferred, slow": ("training", False),
}


def oxonfair_lists(analysis, attribute, share):
    """Yield the name, the use of the group and each row's margin for every search and limit."""
    logging.getLogger("oxonfair").setLevel(logging.ERROR)
    study = analysis.study.updated(debias_for=attribute)
    cohort, margins = with_other_columns(analysis.cohort, study), {}
    y, group = cohort.yes_no.positive.astype(int), cohort.grouping(attribute).codes
    score = analysis.scores.score
    unit = 100 if score.max() > 1 else 1
    for split in study_splits(cohort, study):
        train, test = split.train, split.test
        training = Training(cohort, study, (), train, Progress(), analysis.scores.model_of(split))
        risk = score / unit
        risk[train] = training.unsolved(Recipe.of(study, ["group-cutoffs"]))[0].score / unit
        x = training.encoder.transform(cohort.features)
        guess = LogisticRegression(solver="newton-cholesky").fit(x[train], group[train])
        data = np.column_stack([1 - risk, risk, guess.predict_proba(x)])
        for name, allowed, margin in _one_fold(data, y, group, split, share):
            margins.setdefault((name, allowed), np.empty(len(y)))[test] = margin
    for (name, allowed), margin in margins.items():
        yield f"OxonFair ({name}, {100 * allowed:g})", SEARCHES[name][0], margin


def _one_fold(data, y, group, split, share):
    from oxonfair import DataDict, FairPredictor, group_metrics

    fitting, held = (
        DataDict(y[rows], data[rows], group[rows]) for rows in (split.train, split.test)
    )
    for name, (use, fast) in SEARCHES.items():
        predictor = FairPredictor(
            lambda rows: rows[:, :2].copy(),
            fitting,
            inferred_groups=(lambda rows: rows[:, 2:]) if use == "training" else False,
            use_fast=fast,
        )
        for allowed in ALLOWED_GAPS:
            predictor.fit(
                group_metrics.recall,
                group_metrics.equal_opportunity,
                allowed,
                recompute=False,
                additional_constraints=[(group_metrics.pos_pred_rate, share, "<")],
            )
            if fast and use == "training":
                # It has no offset for a group that it never inferred in fitting, and would fail.
                unseen = data.shape[1] - 1 - len(predictor.offset)
                predictor.offset = np.append(predictor.offset, np.full(unseen, predictor.offset[0]))
            adjusted = predictor.predict_proba(held)
            yield name, allowed, adjusted[:, 1] - adjusted[:, 0]
