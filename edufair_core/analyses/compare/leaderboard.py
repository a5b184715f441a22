"""From measurements to rows with simultaneous intervals, and from rows to a recommendation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import TypeVar

import numpy as np

from edufair_core.analyses.compare.measuring import Measurement
from edufair_core.auditing.change import Change, Direction
from edufair_core.auditing.measures.replicates import RedrawnFigure, levels_down
from edufair_core.auditing.verdicts.opened_gaps import OpenedGap
from edufair_core.debias.recipe import Recipe
from edufair_core.stats.uncertainty.estimate import TOO_FEW, Estimate, margin, undefined
from edufair_core.vocabulary import Learner

K = TypeVar("K")

_UNCLEAR: Direction = "unclear"
_OPPOSITE: dict[Direction, Direction] = {"better": "worse", "worse": "better"}


@dataclass(frozen=True, eq=False)
class Trial:
    """A recipe that was run: its measurement, or the reason why there is none."""

    recipe: Recipe
    measurement: Measurement | None = None
    reason: str = ""
    notes: tuple[str, ...] = ()
    kind: str = "single"


@dataclass(frozen=True, eq=False)
class Row:
    """One recipe's changes from the baseline, where `gap` is that of the lead measure.

    Gaps are sizes, so a negative change is a narrower gap.
    """

    trial: Trial
    auc: Change
    accuracy: Change
    abroca: Change
    gap: Change
    spill_over: Mapping[str, Change] = field(default_factory=dict)
    largest_gap: float = nan
    levels_down: bool = False
    share_changed: float = nan

    @property
    def recipe(self) -> Recipe:
        return self.trial.recipe

    @property
    def stage(self) -> str:
        return self.recipe.cards[0].stage if len(self.recipe.steps) == 1 else "recipe"

    @property
    def short_name(self) -> str:
        return self.recipe.name if self.stage != "recipe" else self.trial.kind.capitalize()

    @property
    def ran(self) -> bool:
        return self.trial.measurement is not None

    @property
    def opened_gap(self) -> OpenedGap | None:
        return self.trial.measurement.opened_gap if self.trial.measurement else None

    @property
    def percent_change(self) -> float:
        return 100 * self.gap.change.value / self.gap.before.value if self.gap.before.value else nan

    def is_acceptable(self, max_auc_loss: float) -> bool:
        """Say whether the recipe costs little enough AUC and does no harm of its own."""
        affordable = self.gap.change.defined and self.auc.change.value >= -max_auc_loss
        return affordable and not self.levels_down and not self.opened_gap


@dataclass(frozen=True, eq=False)
class Comparison:
    """The baseline's figures for one attribute, and a row for each recipe that was tried."""

    attribute: str
    lead: str
    repeats: int
    gap_shown: bool
    """Whether the model as it stands has a gap beyond chance, without which none can narrow."""
    auc: Estimate
    accuracy: Estimate
    abroca: Estimate
    gap: Estimate
    rows: tuple[Row, ...]
    max_auc_loss: float
    no_verdict: str = ""
    """Why the audit of the model as it stands cannot pass, if there is such a reason."""
    searched: bool = False
    """Part of the students were kept back, and only `confirmation` on them can recommend."""
    confirmation: Row | None = None
    pooled: bool = False
    asked: tuple[str, ...] = ()
    """The methods that the user named, if any."""
    other_learners: Mapping[Learner, "Comparison"] = field(default_factory=dict)
    """The same comparison with each other learner, to show whether results depend on it."""

    @property
    def numbered(self) -> list[tuple[int, Row]]:
        return list(enumerate((row for row in self.rows if row.ran), start=1))

    @property
    def other_attributes(self) -> list[str]:
        return next((list(row.spill_over) for row in self.rows if row.ran), [])

    @property
    def several_gaps(self) -> bool:
        return any(row.largest_gap > row.gap.after.value + 1e-9 for row in self.rows)

    @property
    def ranked(self) -> list[Row]:
        """The rows that may be recommended: those shown to help first, then by narrowest gap."""
        eligible = [row for row in self.rows if row.is_acceptable(self.max_auc_loss)]
        return sorted(eligible, key=lambda row: (row.gap.verdict != "better", row.gap.after.value))

    @property
    def recommended(self) -> list[Row]:
        if not self.searched:
            return [row for row in self.ranked if row.gap.verdict == "better"]
        found = self.confirmation
        return (
            [found]
            if found and found.is_acceptable(self.max_auc_loss) and found.gap.verdict == "better"
            else []
        )


def with_interval(figure: RedrawnFigure) -> Estimate:
    """Return the figure with its 95% interval, kept between 0 and 1."""
    half = margin(figure.noise) + figure.slack
    if not isfinite(figure.value + half):
        return TOO_FEW
    return Estimate(figure.value, max(0.0, figure.value - half), min(1.0, figure.value + half))


def rows_of(baseline: Measurement, trials: Sequence[Trial], gap_shown: bool) -> tuple[Row, ...]:
    """Return a row for each trial, with its changes from the baseline."""
    measured = {trial: trial.measurement for trial in trials if trial.measurement}
    target = next(iter(baseline.gaps))
    auc = simultaneous_changes(
        baseline.auc, {t: m.auc for t, m in measured.items()}, rising="better"
    )
    accuracy = simultaneous_changes(
        baseline.accuracy, {t: m.accuracy for t, m in measured.items()}, rising="better"
    )
    abroca = simultaneous_changes(baseline.abroca, {t: m.abroca for t, m in measured.items()})
    gaps = {
        name: simultaneous_changes(
            before,
            {t: m.gaps[name] for t, m in measured.items()},
            can_fall=gap_shown or name != target,
        )
        for name, before in baseline.gaps.items()
    }

    def row(trial: Trial) -> Row:
        if (found := trial.measurement) is None:
            nothing = undefined(trial.reason)
            skipped = Change(nothing, nothing, nothing)
            return Row(trial, skipped, skipped, skipped, skipped)
        gap = gaps[target][trial]
        return Row(
            trial,
            auc[trial],
            accuracy[trial],
            abroca[trial],
            gap,
            {name: changes[trial] for name, changes in gaps.items() if name != target},
            found.largest,
            gap_shown and gap.change.value < 0 and levels_down(baseline.service, found.service),
            float(np.mean(found.flagged != baseline.flagged)),
        )

    return tuple(map(row, trials))


def simultaneous_changes(
    before: RedrawnFigure,
    after: Mapping[K, RedrawnFigure],
    rising: Direction = "worse",
    can_fall: bool = True,
) -> dict[K, Change]:
    """Return each trial's change from `before`, with intervals that hold for all at once.

    They come from the largest studentised error. A clear rise gets the verdict `rising`, and a
    clear fall gets the opposite one if the figure `can_fall`.
    """
    moved = {trial: figure.draws - before.draws for trial, figure in after.items()}
    errors = {t: np.abs(d[1:] - d[0]) for t, d in moved.items() if isfinite(d[0, 0])}
    # These have an entry for each way of redrawing. The widest interval counts.
    spreads = {trial: np.sqrt(np.nanmean(error**2, axis=0)) for trial, error in errors.items()}
    studentised = [
        errors[t] / np.maximum(own, 1e-12) for t, own in spreads.items() if own[0] > 1e-12
    ]
    factors = [margin(way) for way in np.fmax.reduce(studentised).T] if studentised else [0.0]
    falling = _OPPOSITE[rising] if can_fall else _UNCLEAR
    changes = {}
    for trial, figure in after.items():
        change, verdict = TOO_FEW, _UNCLEAR
        if trial in spreads:
            value = float(moved[trial][0, 0])
            half = float(np.max(np.multiply(factors, spreads[trial]))) + before.slack
            change = Estimate(value, value - half, value + half)
            if change.low > 1e-9:
                verdict = rising
            elif change.high < -1e-9:
                verdict = falling
        changes[trial] = Change(with_interval(before), with_interval(figure), change, verdict)
    return changes
