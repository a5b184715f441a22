"""The per-student file of a yes/no audit. Unlike every other export, it holds personal data."""

import pandas as pd

from edufair_core.analyses.audit.final_model import personal_scores
from edufair_core.auditing.exports.predictions import score_column, with_own_columns
from edufair_core.auditing.result import Audit
from edufair_core.modelling.personal import supplied_scores
from edufair_core.modelling.scores import flags


def predictions_table(audit: Audit) -> pd.DataFrame:
    cohort, scores = personal_scores(audit)
    scored, score = scores.rows, scores.score
    positive, supplier = cohort.outcome.positives_among(scored), score_column(audit)
    if supplier and not cohort.score_source.is_trained:
        score, supplier = supplied_scores(
            score, cohort.score_source.scores[scored], supplier, cohort.rows[scored], cohort.scale
        )
    elif not cohort.scale.bands:
        score = cohort.scale.flip(score)
    added = {
        "outcome": pd.Series(positive, index=range(len(scored)), dtype="Int64"),
        "score": score,
        "flagged": flags(scores.score, scores.own_cutoff, audit.cutoff).astype(int),
    }
    return with_own_columns(audit, cohort.rows[scored], added, supplier)
