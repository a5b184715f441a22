"""The measures and colours that the PDF, the Word file and the HTML file share."""

from edufair_core.document import charts
from edufair_core.vocabulary import Paper

# In points.
PAPERS: dict[Paper, tuple[float, float]] = {"a4": (595.28, 841.89), "letter": (612, 792)}
TEXT_WIDTH = 486
TOP_MARGIN, BOTTOM_MARGIN = 46, 54
GUTTER = 12
LOGO_ROOM = (130, 44)

COLOURS = {
    "ink": "#1B2430",
    "muted": "#566170",
    "accent": "#14456B",
    "rule": "#D3D9E0",
    "panel": "#F3F5F8",
}
_TINTS = {"gap": "#FCEFEA", "within_tolerance": "#E8F2F9", "inconclusive": "#F0F2F4"}
# By verdict: the colour that charts give it, and its tint.
VERDICT_COLOURS = {name: (charts.VERDICT_COLOURS[name], tint) for name, tint in _TINTS.items()}


def title_size(title: str) -> int:
    """A title as long as a sentence would push the answer down the page."""
    return 19 if len(title) <= 60 else 13


def chart_width(across: int) -> float:
    return (TEXT_WIDTH - GUTTER * (across - 1)) / across
