"""What the trend shows, in words."""

from edufair_core.analyses.trend.result import Series, Trend
from edufair_core.analyses.trend.slopes import Slope
from edufair_core.auditing.measures.catalogue import MAIN_GAPS, SELECTION_RATIO
from edufair_core.auditing.measures.wording import capitalised

_MOVES = {"wider": "is widening", "narrower": "is narrowing", "reversed": "has turned round"}
_MOST_TOLD = 3


def question(metric: str) -> str:
    return MAIN_GAPS.get(metric, SELECTION_RATIO).wording.question


def _movement(own: Series, slope: Slope) -> str:
    return (
        f"the gap in {question(own.metric)} between {own.group.label} and "
        f"{own.reference.label} {_MOVES[slope.gap_verdict]}, by about "
        f"{100 * abs(slope.estimate.value):.1f} points a term."
    )


def _finding(own: Series) -> str:
    if own.slope.is_clear:
        return capitalised(_movement(own, own.slope))
    inside = ((name, slope) for name, slope in own.within.items() if slope.is_clear)
    return next((f'Within each "{name}", {_movement(own, slope)}' for name, slope in inside), "")


def headline(trend: Trend) -> str:
    if trend.doubt:
        return trend.doubt
    if not any(own.slope.estimate.defined for own in trend.series):
        return "The terms have too few students of each group to show a trend in any gap."
    steady = f"Over {len(trend.terms)} terms, no gap shows a trend beyond chance."
    return _finding(trend.by_concern[0]) or steady


def details(trend: Trend) -> list[str]:
    """Say where the leading trend arises, which others there are, and how the accuracy moves."""
    if trend.doubt:
        return []
    moving = [own for own in trend.by_concern if _finding(own)]
    found = []
    for first in (own for own in moving[:1] if own.slope.is_clear):
        for name, slope in first.within.items():
            if slope.is_clear and slope.estimate.value * first.slope.estimate.value > 0:
                found.append(f'It does so within each "{name}" too, taken together.')
            elif slope.estimate.defined:
                found.append(
                    f'Within each "{name}" that trend is not seen, so it may come from a changing '
                    "mix of them."
                )
    found += map(_finding, moving[1:_MOST_TOLD])
    if len(moving) > _MOST_TOLD:
        found.append(f"In all, {len(moving)} gaps have a trend.")
    return [*found, _accuracy(trend.auc_slope), *trend.notes]


def _accuracy(slope: Slope) -> str:
    if not slope.estimate.defined:
        return f"Whether the model's accuracy is drifting is not known: {slope.estimate.reason}."
    if not slope.is_clear:
        return "The model's accuracy (AUC) shows no drift beyond chance."
    way = "rising" if slope.estimate.value > 0 else "falling"
    return f"The model's accuracy is {way}: its AUC moves {abs(slope.estimate.value):.3f} a term."
