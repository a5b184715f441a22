"""The balanced list: students ranked by risk plus a correction that evens out all gaps at once."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.debias.after.cutoff_table import CutoffTable
from edufair_core.debias.after.goals import EQUALISE, counted, goal_of
from edufair_core.debias.after.multipliers import ListProblem
from edufair_core.debias.base import (
    INNER_FOLDS,
    Adjustment,
    Applicants,
    ColumnDebiaser,
    Context,
    Rows,
)
from edufair_core.debias.cards import Card, Setting, Slot
from edufair_core.debias.group_guess import GroupGuess
from edufair_core.debias.lookup import Lookup
from edufair_core.debias.risk_curve import RiskCurve
from edufair_core.errors import InputError, quoted
from edufair_core.runtime import memory
from edufair_core.stats.dealing import deal
from edufair_core.stats.round_numbers import nobodys_cutoff
from edufair_core.study import Study

# With this many rows for each feature, a guess is hardly better on its own rows than on others.
_ROWS_PER_FEATURE = 100
# From this rate to its complement, standard errors are within a fifth of each other.
_MIDDLING = 0.2
_MOST_CUTOFFS = 10_000
# At its peak, solving holds about this many matrices of rows by groups.
_COPIES = 10


@dataclass(frozen=True, eq=False)
class BalancedScores(Adjustment):
    """Scores that follow each student's priority on the list. The applicants' `x` holds q.

    Priorities go through `priorities` to `risks`, so that the list ends at the study's cut-off.
    """

    goal: str
    curve: RiskCurve
    slopes: Floats
    level: float
    priorities: tuple[float, ...]
    risks: tuple[float, ...]
    first_band: float | None = None
    """Bands are too coarse for a capacity to be applied to them again, so this one is kept."""

    def scores(self, score: Floats, applicants: Applicants) -> Floats:
        risk = self.curve.risk(score)
        priority = risk + _stake(self.goal, risk) * (applicants.x @ self.slopes - self.level)
        return self.curve.score(np.interp(priority, self.priorities, self.risks))

    def cutoffs(self, applicants: Applicants) -> Floats:
        return np.full(len(applicants.lot), self.first_band or np.nan)


def _stake(goal: str, risk: Floats) -> Floats:
    """Return the chance that a student counts in the rate that is made equal."""
    return {"misses": risk, "wrong flags": 1 - risk}.get(goal, np.ones_like(risk))


class BalancedList(ColumnDebiaser):
    card = Card(
        "balanced-list",
        "Balanced list",
        "Ranks students by their risk plus a correction, so that one rate is equal across the "
        "groups of every sensitive column while as many students are flagged as before.",
        "EduFair, after Xian and Zhao 2024",
        Slot.SCORES,
        "scores",
        uses_cutoff=True,
        needs_probabilities=True,
        settings=(
            Setting("strength", "Share of each gap to close", 1.0, instant=True),
            Setting("groups", "A student's group is", "inferred", options=("inferred", "known")),
            EQUALISE,
        ),
    )

    def described(self) -> Card:
        known = self.settings["groups"] == "known"
        return replace(self.card, needs_group=known, infers_group=not known, sets_cutoffs=known)

    def columns(self, cohort: Cohort, study: Study) -> list[Grouping]:
        if study.debias_for is not None:
            return [cohort.grouping(study.debias_for)]
        return [grouping for grouping in cohort.groupings if not grouping.crossed]

    def lookups(self, cohort: Cohort, study: Study, train: Ints, context: Context) -> list[Lookup]:
        if self.settings["equalise"] == "by use" and context.use == "undecided":
            context.note("The use is not decided, so the balanced list makes misses equal")
        rows = train[counted(goal_of(self, context), cohort.yes_no.positive[train])]
        found = []
        for grouping in self.columns(cohort, study):
            lookup = Lookup.of(grouping, cohort, [rows], context.least)
            labels = zip(grouping.keys, grouping.labels, strict=True)
            if len(lookup.keys) < 2:
                context.note(f'The groups of "{grouping.name}" were too small to be balanced')
                continue
            if small := [label for key, label in labels if key not in lookup.keys]:
                context.note(f"Too few students were in {quoted(small)} to be balanced")
            found.append(lookup)
        if not found:
            raise InputError(
                f"The groups are too small for a balanced list: two of them need {context.least} "
                "training students who count in the rate. Merge some groups."
            )
        groups = sum(len(lookup.keys) for lookup in found)
        memory.check_fits(
            8 * len(train) * groups * _COPIES,
            f"A balanced list of {len(train):,} rows in {groups:,} groups",
            "Choose one column to debias for, or merge some groups.",
        )
        cutoffs = math.prod(len(lookup.keys) + 1 for lookup in found)
        if self.described().needs_group and cutoffs > _MOST_CUTOFFS:
            raise InputError(
                f"With known groups, these columns would need over {_MOST_CUTOFFS:,} cut-offs. "
                "Choose one column to debias for, or let the groups be inferred."
            )
        return found

    def guessed(self, rows: Rows, context: Context) -> tuple[tuple[GroupGuess, ...], Floats]:
        if self.described().needs_group:
            return super().guessed(rows, context)
        counts = counted(goal_of(self, context), rows.y)
        pairs = [
            _guess(rows, codes, size, counts, context)
            for codes, size in zip(rows.codes, rows.sizes, strict=True)
        ]
        return tuple(guess for guess, _ in pairs), np.hstack([chances for _, chances in pairs])

    def fit(self, rows: Rows, score: Floats, context: Context) -> Adjustment | None:
        goal, curve, cutoff = goal_of(self, context), context.curve, context.cutoff(score, rows)
        risk, flagged = curve.risk(score), score >= cutoff
        if self.number("strength") == 0 or flagged.all() or not flagged.any():
            return None
        known, counts = self.described().needs_group, counted(goal, rows.y)
        columns = [
            _Column(codes, size, rows.weight * (counts & (codes >= 0)))
            for codes, size in zip(rows.codes, rows.sizes, strict=True)
        ]
        shares = np.concatenate([column.shares for column in columns])
        excess = np.vstack([c.excess for c in columns]).T if known else rows.x / shares - 1
        problem = ListProblem(
            risk,
            _stake(goal, risk)[:, None] * excess,
            np.vstack([column.credits for column in columns]).T
            / _noise(float(np.average(flagged[counts], weights=rows.weight[counts]))),
            rows.weight,
            flagged,
            context.rule.share,
        )
        multipliers = problem.solve(self.number("strength"))
        if not multipliers.any():
            return None
        priority = risk + problem.pushes @ multipliers
        threshold = nobodys_cutoff(problem.threshold(priority), priority)
        if known:
            return _cutoffs(goal, curve, columns, multipliers, threshold)
        if curve.whole:
            cutoff = math.ceil(cutoff) - 0.5
        elif context.rule.cutoff is None:
            cutoff = nobodys_cutoff(cutoff, score)
        ends = math.floor(min(priority.min(), 0) * 4) / 4, math.ceil(max(priority.max(), 1) * 4) / 4
        return BalancedScores(
            goal,
            curve,
            multipliers / shares,
            float(multipliers.sum()),
            (ends[0], threshold, ends[1]),
            (curve.risks[0], float(curve.risk(cutoff)), curve.risks[-1]),
            cutoff + 0.5 if curve.whole else None,
        )


def _noise(rate: float) -> float:
    """Return how far a rate's standard error is below a middling rate's, as a factor.

    Without it, a clear gap on a very short or very long list would pass for chance.
    """
    return float(np.clip(np.sqrt(rate * (1 - rate) / (_MIDDLING * (1 - _MIDDLING))), 0.2, 1))


class _Column:
    """One sensitive column on the training rows. Rows that do not count have no `weight`."""

    def __init__(self, codes: Ints, size: int, weight: Floats) -> None:
        self.shares = np.bincount(codes + 1, weight, size + 1)[1:] / weight.sum()
        # Each group's q ÷ π - 1 (rows) for a member of each group, and last for one of none.
        self.by_code = np.pad(np.diag(1 / self.shares) - 1, ((0, 0), (0, 1)))
        self.excess = self.by_code[:, codes]
        squares = np.bincount(codes + 1, weight**2, size + 1)[1:]
        errors = np.sqrt(squares) / (2 * self.shares * weight.sum())
        self.credits = self.excess * (weight / weight.sum()) / errors[:, None]


def _guess(
    rows: Rows, codes: Ints, size: int, counts: Bools, context: Context
) -> tuple[GroupGuess, Floats]:
    """Return a model of the group, and chances that are no better than it gives new students.

    It learns from both outcomes, since a small group has too few students with just one of them.
    """
    x, fitted = np.column_stack([rows.x, ~counts]), codes >= 0

    def fit(among: Bools) -> GroupGuess:
        context.progress.check()
        guess = GroupGuess.fit(x[among], codes[among], size, rows.weight[among], context.least)
        return replace(guess, slopes=guess.slopes[:-1])

    guess = fit(fitted)
    chances = guess.chances(rows.x)
    if fitted.sum() < _ROWS_PER_FEATURE * x.shape[1] * (size - 1):
        fold = deal(codes + 1, rows.student, INNER_FOLDS, context.seed)
        for held in (fold == index for index in range(INNER_FOLDS)):
            chances[held] = fit(fitted & ~held).chances(rows.x[held])
    return guess, chances


def _cutoffs(
    goal: str, curve: RiskCurve, columns: list[_Column], multipliers: Floats, threshold: float
) -> CutoffTable:
    """Return the same list as a cut-off for each combination of known groups."""
    parts = np.split(multipliers, np.cumsum([len(column.shares) for column in columns])[:-1])
    lift = reduce(np.add.outer, (own @ c.by_code for own, c in zip(parts, columns, strict=True)))
    # A priority is a straight line in the risk, so its two ends say where it meets the threshold.
    at_zero, at_one = (
        risk + stake * lift for risk, stake in enumerate(_stake(goal, np.arange(2.0)))
    )
    return CutoffTable(curve.cutoff((threshold - at_zero) / np.maximum(at_one - at_zero, 1e-9)))
