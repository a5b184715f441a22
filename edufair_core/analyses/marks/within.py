"""The gap in mean error within strata, such as prompts or modules."""

from collections.abc import Mapping

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.measures.marks import MEAN_ERROR_GAP, errors_of, gap_of_means
from edufair_core.auditing.result import Gap, GroupAudit, Pair
from edufair_core.auditing.verdicts.within import NO_OVERLAP, WithinColumn
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.lazy import lazy
from edufair_core.stats.likeness import is_cut_from
from edufair_core.stats.strata import Stratified, means_in_mix, rate_in_mix, standard_mix


class MarksWithinColumn(WithinColumn):
    @property
    def measures(self) -> Mapping[str, FigureGap]:
        return {MEAN_ERROR_GAP.key: MEAN_ERROR_GAP}

    @lazy
    def _errors(self) -> Floats:
        return errors_of(self.judge.audit)

    def _side(self, rows: Ints) -> Stratified:
        sample, strata = self.judge.audit.overall.sample.take(rows), self.strata
        return Stratified(sample, self._errors[rows], strata.codes[rows], len(strata.values))

    def _restates_the_score(self) -> bool:
        """Within bands of a noisy real mark, even an even-handed scorer shows a gap."""
        audit = self.judge.audit
        return is_cut_from(
            self.strata.codes, Marks.of(audit.cohort.outcome).real[audit.scores.rows]
        )

    def _rates(self, metric: str, a: GroupAudit, b: GroupAudit) -> tuple[Floats, Floats]:
        own, other = (self._side(group.rows).totals() for group in (a, b))
        mix = standard_mix(own, other)
        return np.asarray(rate_in_mix(own, mix)), np.asarray(rate_in_mix(other, mix))

    def _gap_of_rows(self, pair: Pair, a: Ints, b: Ints) -> Gap:
        sides = means_in_mix(self._side(a), self._side(b))
        return gap_of_means(sides[0][0], sides[1][0]) if sides else Gap(NO_OVERLAP)
