"""The per-student file. Unlike every other export, it holds personal data."""

from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.auditing.result import Audit
from edufair_core.data.columns import Column
from edufair_core.modelling.personal import personal_table, supplied_scores
from edufair_core.modelling.scores import flags
from edufair_core.modelling.set_aside import everyone_scored


def predictions_table(audit: Audit) -> pd.DataFrame:
    cohort, scores = everyone_scored(audit.cohort, audit.scores, audit.study)
    scored, score = scores.rows, scores.score
    positive, supplier = cohort.outcome.positives_among(scored), score_column(audit)
    if supplier and not cohort.score_source.is_trained:
        score, supplier = supplied_scores(
            score, cohort.score_source.scores[scored], supplier, cohort.rows[scored], cohort.scale
        )
    added = {
        "outcome": pd.Series(positive, index=range(len(scored)), dtype="Int64"),
        "score": score,
        "flagged": flags(scores.score, scores.own_cutoff, audit.cutoff).astype(int),
    }
    return with_own_columns(audit, cohort.rows[scored], added, supplier)


def score_column(audit: Audit) -> Column | None:
    return audit.cohort.table[audit.study.score] if audit.study.score else None


def with_own_columns(
    audit: Audit, rows: Ints, added: dict[str, Any], supplier: Column | None
) -> pd.DataFrame:
    cohort, study = audit.cohort, audit.study
    named = (cohort.table[name] for name in (*study.groups, study.outcome) if name)
    own = [cohort.identifier, *named, supplier]
    return personal_table(cohort.table, rows, added, own).iloc[np.argsort(rows, kind="stable")]
