"""The per-student file. Unlike every other export, it holds personal data."""

from typing import Any

import numpy as np
import pandas as pd

from edufair_core.auditing.result import Audit
from edufair_core.classes.audit import ClassAudit
from edufair_core.scoring.personal import personal_table, supplied_scores
from edufair_core.tables.columns import Column


def predictions_table(audit: Audit) -> pd.DataFrame:
    cohort, scored, score = audit.cohort, audit.scores.rows, audit.scores.score
    outcome, supplier = pd.Series(cohort.outcome[scored], dtype="Int64"), _supplier(audit)
    if supplier and cohort.supplied is not None:
        score, supplier = supplied_scores(
            score, cohort.supplied[scored], supplier, cohort.rows[scored], cohort.scale
        )
    added = {
        "outcome": outcome if cohort.outcome_known else outcome.mask(outcome.notna()),
        "score": score,
        "flagged": audit.flagged.astype(int),
    }
    return _with_own_columns(audit, added, supplier)


def class_predictions_table(found: ClassAudit) -> pd.DataFrame:
    names, scores, audit = np.array(found.classes.names), found.scores, found.audits[0]
    added = {
        "outcome": names[found.classes.label[scores.rows]],
        "score": scores.probability.max(axis=1),
        "predicted_class": names[scores.predicted],
    }
    return _with_own_columns(audit, added, _supplier(audit))


def _supplier(audit: Audit) -> Column | None:
    return audit.cohort.table[audit.study.score] if audit.study.score else None


def _with_own_columns(audit: Audit, added: dict[str, Any], supplier: Column | None) -> pd.DataFrame:
    cohort, study = audit.cohort, audit.study
    named = (cohort.table[name] for name in (*study.groups, study.outcome) if name)
    own = [cohort.identifier, *named, supplier]
    return personal_table(cohort.table, cohort.rows[audit.scores.rows], added, own)
