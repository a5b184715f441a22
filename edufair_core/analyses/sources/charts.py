"""A picture of each source of bias."""

from edufair_core.analyses.sources.finding import SourceFinding
from edufair_core.debias.cards import SOURCES, Source
from edufair_core.document.charts import Axis, Bar, BarChart

_MOST_BARS = 16

_AXES: dict[Source, tuple[Axis, str]] = {
    "class_imbalance": (Axis("Share of students", percent=True), "The line marks a balance"),
    "representation": (Axis("Share of students", percent=True), "The line marks equal groups"),
    "local_stereotype": (
        Axis("Ducher's Z", (-1, 1)),
        "Right of 0, a group has the outcome more often than the rest",
    ),
    "global_stereotype": (Axis("Share of students", percent=True), "The line marks equal pairings"),
    "proxy": (Axis("AUC for telling the group", (0.4, 1)), "The line marks a coin toss"),
    "embedding": (Axis("AUC for telling the group", (0.4, 1)), "The line marks a coin toss"),
    "label": (Axis("Share contradicted", percent=True), "Among confident predictions"),
}


def source_chart(finding: SourceFinding) -> BarChart | None:
    if not finding.bars:
        return None
    axis, subtitle = _AXES[finding.source]
    bars = [Bar(bar.label, bar.value, bar.group) for bar in finding.bars]
    if len(bars) > _MOST_BARS:
        subtitle += f"; the highest and lowest of {len(bars)}"
        bars.sort(key=lambda bar: -bar.value)
        del bars[_MOST_BARS // 2 : -_MOST_BARS // 2]
    return BarChart(SOURCES[finding.source], axis, tuple(bars), subtitle, finding.even)
