"""`Audit`: every figure, gap and verdict for one set of scores at one cut-off."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Literal

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.strata import Strata
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.modelling.scores import Scores
from edufair_core.stats.calibration import CalibrationError
from edufair_core.stats.rates import Rate
from edufair_core.stats.roc import RocCurve
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.stats.uncertainty.means import Mean
from edufair_core.stats.uncertainty.proportions import Proportion
from edufair_core.study import Study

NOBODY = "no students were scored"
NO_OUTCOMES = "must wait for outcomes"

Verdict = Literal["gap", "within_tolerance", "inconclusive"]
VERDICTS: dict[Verdict, str] = {
    "gap": "Gap",
    "within_tolerance": "Within tolerance",
    "inconclusive": "Cannot tell",
}


@dataclass(frozen=True)
class Gap:
    """One measure of one group against another."""

    estimate: Estimate
    p_value: float = nan
    students: tuple[float, float] = (0.0, 0.0)
    """For each of the two groups: the smallest class that the measure needs."""
    chance: float = nan
    bins: int = 0
    few_clusters: bool = False
    ratio: Estimate | None = None
    """The ratio of two rates. It is turned round if the second is 0, and None if both are."""
    highest: float = nan
    """How high the higher of two rates may be."""
    verdict: Verdict = "inconclusive"
    adjusted_p_value: float = nan
    too_few: bool = False
    times_needed: float = nan
    """For an inconclusive gap, roughly how many times as many students would settle it."""
    span: tuple[float, float] = (nan, nan)
    """The range of scores that the `bins` divide."""


@dataclass(frozen=True, eq=False)
class GroupAudit:
    """The figures of one group, and its gaps against the reference.

    `rows` index the scored rows. A withheld group has none, and only undefined figures.
    """

    key: str
    label: str
    position: int
    rows: Ints
    sample: Sample
    curve: RocCurve | None
    figures: Mapping[str, Estimate]
    measured: Mapping[str, Proportion | CalibrationError] = field(default_factory=dict)
    rates: Mapping[str, Rate] = field(default_factory=dict)
    """These two hold what the gaps between figures are worked out from."""
    gaps: Mapping[str, Gap] = field(default_factory=dict)
    """These gaps are against the reference group."""
    withheld: bool = False
    phrase: str = ""
    means: Mapping[str, Mean] = field(default_factory=dict)
    """For marks, these hold what the gaps are worked out from."""

    @property
    def people(self) -> str:
        """Its students as a sentence names them, as in "women" or "students with age under 20"."""
        return self.phrase or self.label

    @property
    def n(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two groups, and the gap of the worse-served against the better-served."""

    worse: GroupAudit
    better: GroupAudit
    metric: str
    gap: Gap

    @property
    def starts_at_reference(self) -> bool:
        """Whether its gap is the reverse of the tables' own, which runs against the reference."""
        return not self.worse.gaps


@dataclass(frozen=True, eq=False)
class Pattern:
    """A pair whose gap within strata is unlike its raw gap, or was asked for."""

    kind: Literal["between", "reversed", "hidden", "alike"]
    raw: Pair
    pooled: Gap
    strata: Mapping[str, Estimate]
    standing_out: tuple[str, ...] = ()
    """The strata with a gap of their own, which the pooled one may average away."""


@dataclass(frozen=True, eq=False)
class Within:
    """One stratum column. Gaps are against the reference, by group and then by measure."""

    column: str
    patterns: tuple[Pattern, ...]
    gaps: Mapping[str, Mapping[str, Gap]]
    strata: Mapping[str, Mapping[str, Mapping[str, Estimate]]]


Compare = Callable[[str, str, str], Gap]
"""From the keys of any two groups and a measure to their gap, not yet judged."""


@dataclass(frozen=True, eq=False)
class AttributeAudit:
    name: str
    crossed: bool
    reference: GroupAudit
    others: tuple[GroupAudit, ...]
    compare: Compare
    verdict: Verdict = "inconclusive"
    lead: str = ""
    """The measure with the largest gap, or without one, the first that the verdict rests on."""
    pairs: tuple[Pair, ...] = ()
    """The pair that the verdict leads with, then the next worst-served groups."""
    beside: tuple[Pair, ...] = ()
    """The largest gap in each other measure that has one."""
    unjudged: tuple[GroupAudit, ...] = ()
    rest_within: bool = False
    """Only the `unjudged` groups keep the verdict from being within the tolerance."""
    within: tuple[Within, ...] = ()

    @property
    def groups(self) -> tuple[GroupAudit, ...]:
        return (self.reference, *self.others)

    @property
    def worst(self) -> Pair:
        return self.pairs[0]

    def group(self, key: str) -> GroupAudit:
        return next(group for group in self.groups if group.key == key)


@dataclass(frozen=True, eq=False)
class Audit:
    cohort: Cohort
    study: Study
    scores: Scores
    cutoff: float
    flagged: Bools
    leads: tuple[str, ...]
    """The measures that verdicts rest on."""
    overall: GroupAudit
    attributes: tuple[AttributeAudit, ...]
    classes: int
    """How many audits like this one share the risk of a false alarm."""
    strata: tuple[Strata, ...]
    eligible: Mapping[str, Estimate]
    """Where only some students can have the outcome: how well it is predicted among them."""
    draws: tuple["Audit", ...] = ()
    """If the figures are pooled: the audit of each plausible value."""
    protected: bool = False
    """Whether it may be exported."""
    unsound: str = ""
    """Why predicted marks cannot be judged yet, to follow "because"."""

    @property
    def of_marks(self) -> bool:
        """Whether the scores are predicted marks. Then no cut-off flags anybody."""
        return isinstance(self.cohort.outcome, Marks)

    @property
    def comparisons(self) -> int:
        """How many groups are set against a reference, before any is withheld."""
        return self.classes * sum(len(grouping.keys) - 1 for grouping in self.cohort.groupings)

    @property
    def withholds(self) -> bool:
        return any(group.withheld for attribute in self.attributes for group in attribute.groups)

    @property
    def flagged_share(self) -> float:
        return self.overall.figures["selection_rate"].value

    @property
    def has_one_cutoff(self) -> bool:
        """Say whether one cut-off decides everyone, which a remedy or a saved model can prevent."""
        by_source = self.cohort.score_source.own_cutoffs is not None and not self.scores.folds
        return self.scores.has_one_cutoff and not by_source

    @property
    def cutoff_is_assumed(self) -> bool:
        """The scores are someone else's, and the user has not said how they are used."""
        chosen = self.study.cutoff is not None or self.study.flag_share is not None
        source = self.cohort.score_source
        supplied = not source.is_trained and source.cutoff is None
        return supplied and not (chosen or self.of_marks) and self.cohort.scale.kind != "decision"

    def attribute(self, name: str) -> AttributeAudit:
        return next(attribute for attribute in self.attributes if attribute.name == name)
