"""The picture that goes with an answer: the parts of the gap, or else the groups' own figures."""

from dataclasses import replace

from edufair_core.analyses.explain.charts import DOWN, UP
from edufair_core.analyses.explain.lead_gap.answer import GapAnswer, size_text
from edufair_core.analyses.explain.lead_gap.split import counted_rate
from edufair_core.auditing.charts.overview import overview_chart
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.document.charts import Axis, Bar, BarChart, RateChart

_MOST_NAMED = 5
_WORTH_A_BAR = 0.05
_MOST_GROUPS = 6


def split_chart(answer: GapAnswer) -> BarChart | None:
    """Draw each part from where the last one ended, and then the whole gap.

    Parts that widen the gap run to the right, whichever of the two rates is the higher.
    """
    if (split := answer.split) is None:
        return None
    pair, is_rate = answer.pair, counted_rate(answer.pair) is not None
    largest = sorted(split.parts, key=lambda name: -abs(split.parts[name]))[:_MOST_NAMED]
    named = {name for name in largest if abs(split.share(split.parts[name])) >= _WORTH_A_BAR}
    if len(named) == len(split.parts) - 1:
        named = set(split.parts)
    steps = [(name, part) for name, part in split.parts.items() if name in named]
    if rest := [part for name, part in split.parts.items() if name not in named]:
        steps.append((f"{len(rest)} other columns", sum(rest)))

    scale, start, bars = (100 if is_rate else 1) * abs(split.total), 0.0, []

    def add(name: str, part: float, style: int) -> None:
        nonlocal start
        length, size = scale * split.share(part), size_text(pair, part)
        sign = "" if not float(size) else "+" if length > 0 else "−"
        bars.append(Bar(f"{name}: {sign}{size}", length, style, start))
        start += length

    for name, part in steps:
        add(name, part, UP if split.share(part) > 0 else DOWN)
    add("Not explained" if is_rate else "Curves cross, or not explained", split.unexplained, -1)
    bars.append(Bar(f"The whole gap: {size_text(pair, split.total)}", scale, -1))
    return BarChart(
        f"What makes the gap in {GAPS[pair.metric].wording.question}",
        Axis(
            "Points of the gap (students in 100)"
            if is_rate
            else "Area between the ROC curves (ABROCA)"
        ),
        tuple(bars),
        "Each bar starts where the last one ends. Orange widens the gap, and blue narrows it",
        guide=0.0,
    )


def groups_chart(answer: GapAnswer) -> RateChart | None:
    """Draw the attribute's part of the audit's overview."""
    alone = replace(answer.audit, attributes=(answer.attribute,))
    return overview_chart(alone, most=_MOST_GROUPS)
