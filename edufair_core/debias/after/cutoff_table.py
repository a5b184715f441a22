"""Cut-offs that depend on one or more of a student's columns."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.base import Adjustment, Applicants


@dataclass(frozen=True, eq=False)
class CutoffTable(Adjustment):
    """The `table` has an axis for each lookup, whose last place is for rows in none of its groups.

    With `rest_as_usual`, those rows keep the study's cut-off instead.
    """

    table: Floats
    rest_as_usual: bool = False

    def cutoffs(self, applicants: Applicants) -> Floats:
        own = self.table[applicants.codes]
        if self.rest_as_usual:
            return np.where(np.min(applicants.codes, axis=0) < 0, np.nan, own)
        return np.asarray(own)
