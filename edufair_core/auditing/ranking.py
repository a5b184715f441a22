"""The part of an audit that no cut-off changes: ROC curves, score distributions, calibration.

All resampling happens here, which is why moving the cut-off is instant.
"""

from dataclasses import dataclass, replace
from math import ceil, erfc, sqrt

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.result import AttributeAudit, Gap, GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.lazy import lazy
from edufair_core.metrics import density, roc
from edufair_core.metrics.calibration import calibration_error
from edufair_core.metrics.estimate import ALPHA, Estimate, Z, margin, undefined
from edufair_core.metrics.proportions import difference
from edufair_core.metrics.resampling import Bootstrap, area_between
from edufair_core.metrics.sample import Sample, renumber
from edufair_core.metrics.shuffle import AlignedShuffle, Chance
from edufair_core.progress import Progress
from edufair_core.scoring.scores import Scores
from edufair_core.study import Study

NO_OUTCOMES = "must wait for outcomes"
NOBODY = "no students were scored"


@dataclass(frozen=True, eq=False)
class Ranking:
    scores: Scores
    overall: GroupAudit
    attributes: tuple[AttributeAudit, ...]
    comparisons: int
    eligible: dict[str, Estimate]


def scored_sample(cohort: Cohort, scores: Scores) -> Sample:
    rows = scores.rows
    student = renumber(cohort.student[rows])
    return Sample(scores.score, cohort.outcome[rows], cohort.weight[rows], student)


def group_rng(study: Study, rows: Ints, *purpose: int) -> np.random.Generator:
    """Seeded by who is in the group, so that its name and position change no figure."""
    return np.random.default_rng([study.seed, rows[0], len(rows), *purpose])


def rank(
    cohort: Cohort, scores: Scores, study: Study, progress: Progress, classes: int = 1
) -> Ranking:
    """With several `classes`, this is one of so many audits that are judged together."""
    rows = scores.rows
    sample = scored_sample(cohort, scores)
    comparisons = classes * sum(len(grouping.keys) - 1 for grouping in cohort.groupings)
    ranker = Ranker(cohort, sample, study, comparisons)
    attributes, done = [], 0
    for grouping in cohort.groupings:
        groups = [
            ranker.group(grouping.keys[index], grouping.labels[index], index, members)
            for index, members in enumerate(grouping.take(rows).members())
        ]
        reference = Redrawn(groups.pop(grouping.reference), study)
        others = []
        for group in groups:
            progress.report("Measuring what chance alone would give", done, comparisons)
            others.append(ranker.compared(group, reference))
            done += 1
        attributes.append(
            AttributeAudit(grouping.name, grouping.crossed, reference.group, tuple(others))
        )
    overall = ranker.group("all", "all students", -1, np.arange(len(rows)))
    return Ranking(scores, overall, tuple(attributes), comparisons, ranker.among_eligible(rows))


@dataclass(frozen=True, eq=False)
class Redrawn:
    """A group with its bootstrap, which lives only as long as the group is being compared."""

    group: GroupAudit
    study: Study

    def rng(self, *purpose: int) -> np.random.Generator:
        return group_rng(self.study, self.group.rows, *purpose)

    @lazy
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.group.sample, self.study.resamples, self.rng())

    @lazy
    def curves(self) -> Floats:
        assert self.group.curve is not None
        return self.bootstrap.curves(self.group.sample, self.group.curve)


@dataclass(frozen=True, eq=False)
class Ranker:
    cohort: Cohort
    sample: Sample
    study: Study
    comparisons: int

    def group(self, key: str, label: str, position: int, rows: Ints) -> GroupAudit:
        sample = self.sample.take(rows)
        curve = None
        if reason := self._no_curve(sample):
            figures = {"auc": undefined(reason), "pr_auc": undefined(reason)}
        else:
            curve = roc.roc_curve(sample)
            figures = {
                "auc": roc.auc(sample, curve).interval(),
                "pr_auc": roc.average_precision(sample, curve).interval(),
            }
        reason = self._no_calibration(sample)
        figures["calibration"] = undefined(reason) if reason else calibration_error(sample)
        return GroupAudit(key, label, position, rows, sample, curve, figures)

    def compared(self, group: GroupAudit, reference: Redrawn) -> GroupAudit:
        own = Redrawn(group, self.study)
        gaps = {
            "abroca": self._abroca(own, reference),
            "auc_difference": _difference("auc", group, reference.group),
            "madd": self._madd(own, reference),
            "calibration_difference": _difference("calibration", group, reference.group),
        }
        return replace(group, gaps=gaps)

    def among_eligible(self, rows: Ints) -> dict[str, Estimate]:
        """Also the AUC of knowing nothing but who is eligible."""
        if self.cohort.definition is None:
            return {}
        eligible = self.cohort.definition.eligible[self.cohort.rows[rows]] | self.sample.outcome
        among = self.group("", "", -1, np.flatnonzero(eligible))
        if min(side.students for side in among.sample.classes) < self.study.min_group_size:
            return dict.fromkeys(
                ("auc", "pr_auc", "auc_of_eligibility"), undefined("too few students")
            )
        alone = replace(self.sample, score=eligible.astype(float))
        figures = {name: among.figures[name] for name in ("auc", "pr_auc")}
        return figures | {"auc_of_eligibility": roc.auc(alone, roc.roc_curve(alone)).interval()}

    def _no_curve(self, sample: Sample) -> str:
        words = self.cohort.words
        if not self.cohort.outcome_known:
            return NO_OUTCOMES
        if self.cohort.scale.kind == "decision":
            return "a yes/no decision does not rank students"
        if sample.outcome.all() or not sample.outcome.any():
            return f"no students {words.negative if sample.outcome.any() else words.positive}"
        return ""

    def _no_calibration(self, sample: Sample) -> str:
        if not self.cohort.outcome_known:
            return NO_OUTCOMES
        if self.cohort.scale.kind != "probability":
            return "the scores are not probabilities"
        return "" if len(sample) else NOBODY

    def _abroca(self, own: Redrawn, reference: Redrawn) -> Gap:
        a, b = own.group, reference.group
        if a.curve is None or b.curve is None:
            return missing_gap("auc", a, b)
        area = roc.abroca(a.curve, b.curve)
        shuffle = AlignedShuffle((a.sample, a.curve), (b.sample, b.curve), own.rng(1))
        shuffled = shuffle.draw(self.study.resamples)
        # With many comparisons, Holm's correction can need a smaller p than these shuffles allow.
        wanted = ceil(2 * self.comparisons / ALPHA)
        while len(shuffled) < wanted and shuffled.max() < area:
            shuffled = np.append(shuffled, shuffle.draw(min(1000, wanted - len(shuffled))))
        chance = Chance.among(area, shuffled)
        between = own.curves - reference.curves
        # The bootstrap is too sure of itself in a small class, where the shuffle is not.
        half = max(margin(area_between(between[1:], between[0])), chance.margin)
        estimate = Estimate(area, max(0.0, area - half), min(1.0, area + half))
        return Gap(estimate, chance.p_value, _smaller_classes(a, b), chance.median)

    @lazy
    def span(self) -> tuple[float, float]:
        return score_span(self.cohort, self.sample)

    def _madd(self, own: Redrawn, reference: Redrawn) -> Gap:
        a, b = own.group.sample, reference.group.sample
        if not (len(a) and len(b)):
            return Gap(undefined(NOBODY))
        if self.cohort.scale.kind == "decision":
            return Gap(undefined("a yes/no decision has no distribution of scores"))
        bins = len(self.cohort.scale.bands) or density.madd_bins(a.students, b.students)
        shares_a, shares_b = (
            density.shares(r.bootstrap.totals(density.bin_of(s.score, self.span, bins), bins))
            for r, s in ((own, a), (reference, b))
        )
        if np.count_nonzero(shares_a[0] + shares_b[0]) == 1:
            return Gap(
                undefined(f"all scores lie in one of the {bins} bins that these sizes allow")
            )
        value = float(density.madd(shares_a[0], shares_b[0]))
        pairs = (a, shares_a[0]), (b, shares_b[0])
        chance = Chance.among(
            value, density.shuffled_madd(*pairs, self.study.resamples, own.rng(2))
        )
        between = shares_a - shares_b
        half = max(margin(density.madd(between[1:], between[0])), chance.margin)
        estimate = Estimate(value, max(0.0, value - half), min(2.0, value + half))
        students = (a.effective_students, b.effective_students)
        return Gap(estimate, chance.p_value, students, chance.median, bins)


def score_span(cohort: Cohort, sample: Sample) -> tuple[float, float]:
    """The range that score distributions are binned over."""
    if cohort.scale.bands:
        return 0.5, len(cohort.scale.bands) + 0.5
    if cohort.scale.kind == "probability":
        return 0.0, 1.0
    return float(sample.score.min()), float(sample.score.max())


def missing_gap(figure: str, group: GroupAudit, reference: GroupAudit) -> Gap:
    """The gap of a figure that one of the two groups lacks."""
    own, other = group.figures[figure], reference.figures[figure]
    if own.reason == other.reason:
        return Gap(own)
    lacking = reference if own.defined else group
    return Gap(undefined(f"{lacking.figures[figure].reason} among {lacking.label}"))


def _smaller_classes(a: GroupAudit, b: GroupAudit) -> tuple[float, float]:
    own, other = (min(rows.effective_students for rows in g.sample.classes) for g in (a, b))
    return own, other


def _difference(figure: str, a: GroupAudit, b: GroupAudit) -> Gap:
    if not (a.figures[figure].defined and b.figures[figure].defined):
        return missing_gap(figure, a, b)
    estimate = difference(a.figures[figure], b.figures[figure])
    towards_zero = (
        estimate.value - estimate.low if estimate.value > 0 else estimate.high - estimate.value
    )
    return Gap(estimate, normal_p_value(estimate.value, towards_zero), _smaller_classes(a, b))


def normal_p_value(value: float, half_width: float) -> float:
    """The two-sided p-value that agrees with a 95% interval of this half-width."""
    if half_width <= 0:
        return float(value == 0)
    return erfc(abs(value) / (half_width / Z) / sqrt(2))
