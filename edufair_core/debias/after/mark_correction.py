"""What can be done to a predicted mark after the model has given it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Adjustment, Applicants
from edufair_core.modelling.learners.marks import Line, fit_marks

# Along a direction in which the columns tell less of the groups than this share of variance, a
# correction would add mostly noise.
_LEAST_TOLD = 0.02


@dataclass(frozen=True, eq=False)
class MarkCorrection(Adjustment):
    """A mark is stretched and shifted, and gets its group's offset or a `line` of features."""

    stretch: float = 1.0
    shift: float = 0.0
    offsets: Floats | None = None
    line: Line | None = None

    def rescaled(self, score: Floats) -> Floats:
        return score * self.stretch + self.shift

    def scores(self, score: Floats, applicants: Applicants) -> Floats:
        score = self.rescaled(score)
        if self.offsets is not None:
            score = score + np.where(applicants.group < 0, 0.0, self.offsets[applicants.group])
        return score if self.line is None else score + self.line.predict(applicants.x)

    def with_offsets(
        self, errors: Floats, weight: Floats, group: Ints, groups: int
    ) -> "MarkCorrection":
        """Take each group's mean error away. A group without rows is left as it is."""
        totals = np.maximum(np.bincount(group, weight, groups), 1e-12)
        return replace(self, offsets=-np.bincount(group, weight * errors, groups) / totals)

    def with_blind_line(
        self,
        errors: Floats,
        weight: Floats,
        group: Ints,
        x: Floats,
        inner: Sequence[tuple[Ints, Ints]],
    ) -> "MarkCorrection":
        """Add the linear function of the features that makes all groups' mean errors equal.

        It is a sum of linear guesses at each group. How far a guess moves each group is measured
        on the `inner` splits' held-out rows, as it will be on new students.
        """
        members = (group[:, None] == np.unique(group)).astype(float)
        shares = np.average(members, axis=0, weights=weight)
        # On this scale, each singular value below is a share of variance.
        targets = (members - shares) / np.sqrt(shares)

        def guesses(rows: Ints | slice) -> list[Line]:
            found = (
                fit_marks("logistic", x[rows], own[rows], weight[rows], 0) for own in targets.T
            )
            return [line for line in found if isinstance(line, Line)]

        guessed = np.zeros_like(targets)
        for train, test in inner:
            guessed[test] = np.column_stack([line.predict(x[test]) for line in guesses(train)])
        weighted = targets.T * weight / weight.sum()
        left, told, right = np.linalg.svd(weighted @ guessed)
        kept = told >= _LEAST_TOLD
        amounts = -right[kept].T @ (left[:, kept].T @ weighted @ errors / told[kept])
        lines = guesses(slice(None))
        slopes = amounts @ np.array([line.slopes for line in lines])
        return replace(self, line=Line(slopes, float(amounts @ [line.intercept for line in lines])))
