"""The per-student file. Unlike every other export, it holds personal data."""

from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.auditing.result import Audit
from edufair_core.classes.audit import ClassAudit
from edufair_core.classes.scores import answers_for_everyone
from edufair_core.scoring.personal import personal_table, supplied_scores
from edufair_core.scoring.scores import flags
from edufair_core.scoring.set_aside import everyone_scored
from edufair_core.tables.columns import Column


def predictions_table(audit: Audit) -> pd.DataFrame:
    cohort, scores = everyone_scored(audit.cohort, audit.scores, audit.study)
    scored, score = scores.rows, scores.score
    positive, supplier = cohort.outcome.positives_among(scored), _supplier(audit)
    if supplier and not cohort.score_source.is_trained:
        score, supplier = supplied_scores(
            score, cohort.score_source.scores[scored], supplier, cohort.rows[scored], cohort.scale
        )
    added = {
        "outcome": pd.Series(positive, index=range(len(scored)), dtype="Int64"),
        "score": score,
        "flagged": flags(scores.score, scores.own_cutoff, audit.cutoff).astype(int),
    }
    return _with_own_columns(audit, cohort.rows[scored], added, supplier)


def class_predictions_table(found: ClassAudit) -> pd.DataFrame:
    classes, audit = found.classes, found.audits[0]
    rows, score, predicted = answers_for_everyone(found.cohort, found.scores, found.study)
    real = found.cohort.table[classes.column].categories
    # A value that only those set aside have is in no class.
    class_of = {value: name for i, name in enumerate(classes.names) for value in classes.values(i)}
    added = {
        "outcome": np.array([class_of.get(value, value) for value in real.values])[
            real.codes[rows]
        ],
        "score": score,
        "predicted_class": predicted,
    }
    return _with_own_columns(audit, rows, added, _supplier(audit))


def _supplier(audit: Audit) -> Column | None:
    return audit.cohort.table[audit.study.score] if audit.study.score else None


def _with_own_columns(
    audit: Audit, rows: Ints, added: dict[str, Any], supplier: Column | None
) -> pd.DataFrame:
    cohort, study = audit.cohort, audit.study
    named = (cohort.table[name] for name in (*study.groups, study.outcome) if name)
    own = [cohort.identifier, *named, supplier]
    return personal_table(cohort.table, rows, added, own).iloc[np.argsort(rows, kind="stable")]
