"""Each student's predicted mark, and the model that can mark next term's work."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edufair_core.analyses.audit.final_model import saved_model, shareable_rules, too_few_to_save
from edufair_core.analyses.marks.scores import GROUP_OFFSETS, MarkFit, cohort_for, rescaling_of
from edufair_core.auditing.disclosure.groupings import COMBINED
from edufair_core.auditing.exports.predictions import score_column, with_own_columns
from edufair_core.auditing.result import Audit
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.errors import InputError
from edufair_core.modelling.personal import supplied_scores
from edufair_core.modelling.saved.final_training import FinalTraining
from edufair_core.modelling.saved.model import SavedModel
from edufair_core.modelling.set_aside import everyone_scored
from edufair_core.runtime.progress import Progress
from edufair_core.vocabulary import MARK_REMEDIES, REGRESSORS


def marks_table(audit: Audit, remedy: str) -> pd.DataFrame:
    """Return a line for each scored row, those set aside included. This is personal data."""
    study = audit.study
    cohort, scores = cohort_for(remedy, audit.cohort, study), audit.scores
    whole, scores = everyone_scored(cohort, scores, study)
    score, rows = scores.score, whole.rows[scores.rows]
    if not scores.folds:
        score = rescaling_of(cohort, study).rescaled(whole.score_source.scores)
    shown, supplier = score, score_column(audit)
    if supplier:
        given = supplier.numbers[rows]
        shown, supplier = supplied_scores(score, given, supplier, rows, Scale("number"))
    added = {"outcome": Marks.of(whole.outcome).real[scores.rows], "score": shown}
    return with_own_columns(audit, rows, added, supplier)


def final_mark_model(audit: Audit, remedy: str, progress: Progress) -> SavedModel:
    """Fit the audited model and its remedy on all rows, in a form that is safe to pass on."""
    if refusal := too_few_to_save(audit):
        raise InputError(refusal)
    if audit.study.fitted is not None:
        raise InputError("To save a remedy for a supplied model, audit a column of its marks.")
    study, cohort = audit.study, cohort_for(remedy, audit.cohort, audit.study)
    progress.report("Training on all students")
    training = FinalTraining.of(cohort, study, np.arange(len(cohort)), progress)
    fit = MarkFit(training)
    pipeline = fit.pipeline(remedy)
    if pipeline.model is not None:
        pipeline = replace(pipeline, model=training.shareable_model(pipeline.model, fit.x))
    source = f'The marks in "{study.score}"' if study.score else REGRESSORS[study.learner]
    remedied = f", with {MARK_REMEDIES[remedy].lower()}" if remedy else ""
    description = f'{source}{remedied}; it predicts "{Marks.of(cohort.outcome).column}".'
    model = saved_model(audit, training, pipeline, description, cutoff=0.0)
    if remedy != GROUP_OFFSETS:
        return model
    numbers = {key: number for number, key in enumerate(fit.grouping.keys)}
    unnamed = numbers.pop(COMBINED, -1)
    return replace(
        model,
        pipeline=replace(pipeline, group_numbers=numbers),
        group_rules=shareable_rules(training.grouping.rules, audit, training.minimum),
        unnamed_group=unnamed,
    )
