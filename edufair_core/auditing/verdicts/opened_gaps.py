"""Whether a remedy opens a gap within the strata that an audit found to matter."""

from dataclasses import dataclass

from edufair_core.arrays import Bools
from edufair_core.auditing.measures.catalogue import WITHIN_GAPS
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, Pair
from edufair_core.auditing.verdicts.rules import has_enough
from edufair_core.auditing.verdicts.within import LEFT_WHEN_BETWEEN, gap_within, share_left
from edufair_core.cohort.design.strata import Strata
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.estimate import ALPHA


@dataclass(frozen=True, eq=False)
class OpenedGap:
    """A pair's gap within the strata of one column, before and after a remedy widened it."""

    column: str
    pair: Pair
    before: Gap
    after: Gap


@dataclass(frozen=True, eq=False)
class StrataGaps:
    """The gaps within strata of the model as it stands, against which remedies are checked."""

    watched: tuple[tuple[Strata, Pair, Gap], ...]

    @classmethod
    def of(cls, audit: Audit, attribute: AttributeAudit) -> "StrataGaps":
        """Collect the gaps within strata that the audit reported for one attribute.

        Columns that account for most of a difference too small for a finding are added.
        """
        found = {within.column: within.patterns for within in attribute.within}
        worst, watched = attribute.worst, []
        for strata in audit.strata:
            patterns = found.get(strata.column, ())
            watched += [(strata, pattern.raw, pattern.pooled) for pattern in patterns]
            told = {pattern.raw.metric for pattern in patterns}
            for metric in (
                lead for lead in audit.leads if lead in WITHIN_GAPS and lead not in told
            ):
                if worst.worse.n and worst.better.n and worst.worse is not worst.better:
                    watched += _if_between(audit, attribute, strata, metric)
        return cls(tuple(watched))

    def first_opened(self, everyone: Sample, flagged: Bools) -> OpenedGap | None:
        """Return the first gap that new flags make real and wider than it can have been before."""
        for strata, pair, before in self.watched:
            metric = pair.metric
            after = gap_within(metric, everyone, flagged, strata, pair.worse.rows, pair.better.rows)
            if not all(has_enough(metric, gap) and gap.estimate.defined for gap in (before, after)):
                continue
            old, new = (
                abs(WITHIN_GAPS[metric].signed(gap.estimate.value)) for gap in (before, after)
            )
            unlike = new > old and not before.estimate.covers(after.estimate.value)
            if unlike and after.p_value * len(self.watched) <= ALPHA:
                return OpenedGap(strata.column, pair, before, after)
        return None


def _if_between(
    audit: Audit, attribute: AttributeAudit, strata: Strata, metric: str
) -> list[tuple[Strata, Pair, Gap]]:
    """Return the worst pair's gaps if most of its difference lies between these strata."""
    a, b = attribute.worst.worse, attribute.worst.better
    raw = attribute.compare(a.key, b.key, metric)
    if not (has_enough(metric, raw) and raw.p_value <= ALPHA):
        return []
    pooled = gap_within(metric, audit.overall.sample, audit.flagged, strata, a.rows, b.rows)
    left = share_left(metric, pooled.estimate.value, raw.estimate.value)
    between = abs(left) < LEFT_WHEN_BETWEEN and not pooled.estimate.covers(raw.estimate.value)
    return [(strata, Pair(a, b, metric, raw), pooled)] if between else []
