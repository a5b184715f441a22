"""The user's own columns, as every per-student file repeats them."""

from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.auditing.result import Audit
from edufair_core.data.columns import Column
from edufair_core.modelling.personal import personal_table


def score_column(audit: Audit) -> Column | None:
    return audit.cohort.table[audit.study.score] if audit.study.score else None


def with_own_columns(
    audit: Audit, rows: Ints, added: dict[str, Any], supplier: Column | None
) -> pd.DataFrame:
    cohort, study = audit.cohort, audit.study
    named = (cohort.table[name] for name in (*study.groups, study.outcome) if name)
    own = [cohort.identifier, *named, supplier]
    return personal_table(cohort.table, rows, added, own).iloc[np.argsort(rows, kind="stable")]
