"""A picture of each source of bias."""

from edufair_core.analyses.sources.finding import SourceFinding
from edufair_core.debias.cards import Source
from edufair_core.document.charts import Axis, Bar, BarChart

_MOST_BARS = 16

_AXES: dict[Source, tuple[Axis, str]] = {
    "class_imbalance": (Axis("Share of students", percent=True), "The line marks a balance"),
    "representation": (Axis("Share of students", percent=True), "The line marks equal groups"),
    "local_stereotype": (
        Axis("Share with the outcome", percent=True),
        "The line marks all students",
    ),
    "global_stereotype": (Axis("Share of students", percent=True), "The line marks equal pairings"),
    "proxy": (
        Axis("Right guesses at the group", (0.4, 1), percent=True),
        "The line marks guessing",
    ),
    "embedding": (
        Axis("Right guesses at the group", (0.4, 1), percent=True),
        "The line marks guessing",
    ),
    "label": (
        Axis("Share with the unexpected outcome", percent=True),
        "Among clearly high or low scores",
    ),
}


def source_chart(finding: SourceFinding) -> BarChart | None:
    if not finding.bars:
        return None
    axis, subtitle = _AXES[finding.source]
    bars = [Bar(bar.label, bar.value, bar.group) for bar in finding.drawn or finding.bars]
    if len(bars) > _MOST_BARS:
        subtitle += f"; the highest and lowest of {len(bars)}"
        bars.sort(key=lambda bar: -bar.value)
        del bars[_MOST_BARS // 2 : -_MOST_BARS // 2]
    return BarChart(finding.name, axis, tuple(bars), subtitle, finding.even)
