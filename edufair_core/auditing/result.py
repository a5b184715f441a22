"""`Audit`: every figure, gap and verdict for one set of scores at one cut-off."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Literal

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.metrics.estimate import Estimate
from edufair_core.metrics.roc import RocCurve
from edufair_core.metrics.sample import Sample
from edufair_core.scoring.scores import Scores
from edufair_core.study import Study

Verdict = Literal["gap", "within_tolerance", "inconclusive"]
VERDICTS: dict[Verdict, str] = {
    "gap": "Gap",
    "within_tolerance": "Within tolerance",
    "inconclusive": "Inconclusive",
}


@dataclass(frozen=True)
class Gap:
    """One measure of one group against the reference."""

    estimate: Estimate
    p_value: float = nan
    students: tuple[float, float] = (0.0, 0.0)
    """For the group and the reference: the smallest class that the measure needs."""
    chance: float = nan
    bins: int = 0
    verdict: Verdict = "inconclusive"
    adjusted_p_value: float = nan
    too_few: bool = False
    times_needed: float = nan
    """For an inconclusive gap, roughly how many times as many students would settle it."""


@dataclass(frozen=True, eq=False)
class GroupAudit:
    """`rows` index the scored rows. A withheld group has none, and only undefined figures."""

    key: str
    label: str
    position: int
    rows: Ints
    sample: Sample
    curve: RocCurve | None
    figures: Mapping[str, Estimate]
    gaps: Mapping[str, Gap] = field(default_factory=dict)
    withheld: bool = False

    @property
    def n(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class AttributeAudit:
    name: str
    crossed: bool
    reference: GroupAudit
    others: tuple[GroupAudit, ...]
    verdict: Verdict = "inconclusive"

    @property
    def groups(self) -> tuple[GroupAudit, ...]:
        return (self.reference, *self.others)

    def group(self, key: str) -> GroupAudit:
        return next(group for group in self.groups if group.key == key)

    def only_small_groups_unsettled(self, metric: str) -> bool:
        """Every group that can be judged is within the tolerance, and some cannot be judged."""
        judged = [
            gap.verdict
            for group in self.others
            if not (gap := group.gaps[metric]).too_few
            and (gap.estimate.defined or group.withheld or self.reference.withheld)
        ]
        return self.verdict == "inconclusive" and set(judged) == {"within_tolerance"}


@dataclass(frozen=True, eq=False)
class Audit:
    cohort: Cohort
    study: Study
    scores: Scores
    cutoff: float
    flagged: Bools
    lead: str
    overall: GroupAudit
    attributes: tuple[AttributeAudit, ...]
    comparisons: int
    """How many groups are compared with a reference, before any is withheld."""
    eligible: Mapping[str, Estimate]
    """Where only some students can have the outcome: how well it is predicted among them."""
    draws: tuple["Audit", ...] = ()
    """If the figures are pooled: the audit of each plausible value."""

    @property
    def withholds(self) -> bool:
        return any(group.withheld for attribute in self.attributes for group in attribute.groups)

    @property
    def flagged_share(self) -> float:
        return self.overall.figures["selection_rate"].value

    @property
    def cutoff_is_assumed(self) -> bool:
        """The scores are someone else's, and the user has not said how they are used."""
        chosen = self.study.cutoff is not None or self.study.flag_share is not None
        supplied = self.cohort.supplied is not None
        return supplied and not chosen and self.cohort.scale.kind != "decision"

    def attribute(self, name: str) -> AttributeAudit:
        return next(attribute for attribute in self.attributes if attribute.name == name)
