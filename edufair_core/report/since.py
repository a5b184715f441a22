"""The brief's part on what has changed since an earlier audit, in each group's own figures."""

from collections.abc import Collection

from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.document.blocks import Paragraph, Part, Table
from edufair_core.report.earlier import Figures, Shift, Shifts
from edufair_core.vocabulary import CHAPTERS

SINCE = CHAPTERS["earlier"]
_MOST_ROWS = 4


def since_part(shifts: Shifts, leads: Collection[str], debiased: bool) -> Part:
    """Show the measures that verdicts rest on, and any other gap that has grown."""
    grown = ("wider", "reversed")
    gaps = [gap for gap in shifts.gaps if gap.metric in leads or gap.verdict in grown]
    # An intersection counts the same students again, so it is shown only if it has grown.
    gaps = [gap for gap in gaps if " × " not in gap.attribute or gap.verdict in grown]
    gaps = sorted(
        gaps or shifts.gaps,
        key=lambda gap: (gap.metric not in leads, gap.verdict not in grown, gap.adjusted_p_value),
    )
    shown, notes = gaps[:_MOST_ROWS], list(shifts.notes)
    if len(gaps) > len(shown):
        notes.append(f"The full report has all {len(shifts.gaps)} comparisons.")
    table = Table(
        [
            "Compared",
            "The earlier audit",
            f"This audit{', debiased' if debiased else ''}",
            "The gap",
        ],
        [_row(gap) for gap in shown],
        [index for index, gap in enumerate(shown) if gap.verdict in grown],
    )
    return Part(SINCE, [table, Paragraph(" ".join(notes), quiet=True)])


def _row(gap: Shift) -> list[str]:
    question = capitalised(MAIN_GAPS[gap.metric].wording.question)
    change = "No clear change" if gap.verdict == "unclear" else gap.verdict.capitalize()
    return [
        f"{question}, by {gap.attribute}: {gap.group} against {gap.reference}",
        *map(_against, gap.figures),
        change,
    ]


def _against(figures: Figures) -> str:
    own, theirs = map(in_100, figures)
    return f"{own.removesuffix(' in 100')} against {theirs}"
