"""Each student's predicted class. Unlike the other exports, it is personal data."""

import numpy as np
import pandas as pd

from edufair_core.analyses.classes.audit import ClassAudit
from edufair_core.analyses.classes.scores import answers_for_everyone
from edufair_core.auditing.exports.predictions import score_column, with_own_columns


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
    return with_own_columns(audit, rows, added, score_column(audit))
