"""A picture of each source of bias."""

from edufair_core.analyses.sources.finding import SourceFinding
from edufair_core.debias.cards import Source
from edufair_core.document.charts import Axis, Bar, BarChart

_MOST_BARS = 16

_OF_STUDENTS = Axis("Share of students", percent=True)
_GUESSES = Axis("Right guesses", (0.5, 1), percent=True)
_LOOKS: dict[Source, tuple[str, Axis, str]] = {
    "class_imbalance": ("Who has the outcome", _OF_STUDENTS, "The line marks a balance"),
    "representation": ("The size of each group", _OF_STUDENTS, "The line marks equal groups"),
    "local_stereotype": ("Who has the outcome, by group", _OF_STUDENTS, "The line marks everyone"),
    "global_stereotype": ("Groups and outcomes", _OF_STUDENTS, "The line marks equal pairings"),
    "proxy": ("How well each column tells the group", _GUESSES, "Guessing gives 50%"),
    "embedding": ("How well each group can be told", _GUESSES, "Guessing gives 50%"),
    "label": ("Outcomes that surprise the model", _OF_STUDENTS, "Among clearly high or low scores"),
}


def source_chart(finding: SourceFinding) -> BarChart | None:
    if not finding.bars:
        return None
    title, axis, subtitle = _LOOKS[finding.source]
    bars = [Bar(bar.label, bar.value, bar.group) for bar in finding.drawn or finding.bars]
    if len(bars) > _MOST_BARS:
        subtitle += f"; the highest and lowest of {len(bars)}"
        bars.sort(key=lambda bar: -bar.value)
        del bars[_MOST_BARS // 2 : -_MOST_BARS // 2]
    return BarChart(title, axis, tuple(bars), subtitle, finding.even)
