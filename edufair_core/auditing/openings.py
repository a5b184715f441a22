"""Whether a remedy opens a gap within the strata that an audit found to matter."""

from dataclasses import dataclass

from edufair_core.arrays import Bools
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, Pair
from edufair_core.auditing.verdicts import has_enough
from edufair_core.auditing.within import gap_within, signed
from edufair_core.cohort.strata import Strata
from edufair_core.metrics.estimate import ALPHA
from edufair_core.metrics.sample import Sample


@dataclass(frozen=True, eq=False)
class Opening:
    """Both gaps are those of the `pair` within the column's strata."""

    column: str
    pair: Pair
    before: Gap
    after: Gap


@dataclass(frozen=True, eq=False)
class StrataWatch:
    watched: tuple[tuple[Strata, Pair, Gap], ...]

    @classmethod
    def over(cls, audit: Audit, attribute: AttributeAudit) -> "StrataWatch":
        strata = {own.column: own for own in audit.strata}
        return cls(
            tuple(
                (strata[within.column], pattern.raw, pattern.pooled)
                for within in attribute.within
                for pattern in within.patterns
            )
        )

    def opening(self, everyone: Sample, flagged: Bools) -> Opening | None:
        """The first gap that other flags make real, and wider than it can have been before."""
        for strata, pair, before in self.watched:
            metric = pair.metric
            after = gap_within(metric, everyone, flagged, strata, pair.worse.rows, pair.better.rows)
            if not all(has_enough(metric, gap) and gap.estimate.defined for gap in (before, after)):
                continue
            old, new = (abs(signed(metric, gap.estimate.value)) for gap in (before, after))
            unlike = new > old and not before.estimate.covers(after.estimate.value)
            if unlike and after.p_value * len(self.watched) <= ALPHA:
                return Opening(strata.column, pair, before, after)
        return None
