"""The sentences of the measures of predicted marks."""

from math import floor, log10

from edufair_core.auditing.measures.wording import RateWording, Wording, contrast
from edufair_core.auditing.result import Audit, Pair


def tolerance_of(audit: Audit) -> float:
    """Return the tolerance in marks, which an audit of marks always has in its study."""
    assert audit.study.mark_tolerance is not None
    return audit.study.mark_tolerance


def in_marks(audit: Audit, value: float) -> str:
    """Write a size with the decimals that the tolerance calls for, the same throughout an audit."""
    return f"{abs(value):,.{max(0, -floor(log10(tolerance_of(audit) / 3)))}f}"


def higher_or_lower(value: float) -> str:
    return "lower" if value < 0 else "higher"


class LevelWording(Wording):
    def figures(self, audit: Audit, pair: Pair) -> str:
        errors = [(g.figures["mean_error"].value, g.people) for g in (pair.worse, pair.better)]
        (first, who), (second, others) = sorted(errors, key=lambda own: -abs(own[0]))
        slight = tolerance_of(audit) / 2
        if abs(first) < slight:
            return f"on average the model marks {who} and {others} about right"
        rest = f"{in_marks(audit, second)} {higher_or_lower(second)}"
        return (
            f"the model marks {who} {in_marks(audit, first)} points {higher_or_lower(first)} than "
            f"their real marks, and {others} {'about the same' if abs(second) < slight else rest}"
        )

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        return f"the model marks {pair.worse.people} more harshly than {pair.better.people}"

    def affected(self, audit: Audit, pair: Pair) -> str:
        """Name the group whose marks are further from the real ones."""
        own, other, how = pair.worse, pair.better, "harshly"
        if own.figures["mean_error"].value + other.figures["mean_error"].value > 0:
            own, other, how = other, own, "leniently"
        return (
            f"The {own.sample.students:,} {own.people} are marked more {how} than {other.people}, "
            f"by {in_marks(audit, pair.gap.estimate.value)} points on average."
        )


class AccuracyWording(Wording):
    quantity = "typical error"

    def figures(self, audit: Audit, pair: Pair) -> str:
        worse, better = (
            in_marks(audit, g.figures["rmse"].value) for g in (pair.worse, pair.better)
        )
        return (
            f"the model's marks are typically {worse} points out for {pair.worse.people}"
            f"{contrast(pair)} {better} for {pair.better.people}"
        )

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        return f"the model marks {pair.worse.people} less accurately than {pair.better.people}"


class FarOffWording(RateWording):
    def verb(self, audit: Audit) -> str:
        return self.does
