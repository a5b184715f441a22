"""A block of dots for each group."""

from edufair_core.document.charts import DOTS_ACROSS, Crowd, PeopleChart, colour
from edufair_core.document.renderers.light.markup import box, words


def crowds(chart: PeopleChart) -> str:
    blocks = map(_crowd, chart.crowds)
    return box("light-chart people", *blocks, deep=str(chart.depth), across=str(DOTS_ACROSS))


def _crowd(crowd: Crowd) -> str:
    heading = box("caption", words("", f"{crowd.label}: "), words("count", crowd.text))
    dots = box("marked") * crowd.marked + box("unmarked") * (crowd.total - crowd.marked)
    return heading + box("crowd", dots, ink=colour(crowd.style))
