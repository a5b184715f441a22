"""Tables of finished text, so that the page and the PDF show the same figures."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple

import pandas as pd

from edufair_core.auditing.change import AttributeChange, GroupChange
from edufair_core.auditing.judging.paired import Change, Direction
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.result import VERDICTS, AttributeAudit, Gap, GroupAudit
from edufair_core.data.values.tidying import unique_names

KEY_GAPS = (
    "abroca",
    "auc_difference",
    "madd",
    "selection_ratio",
    "outcome_ratio",
    "fnr_difference",
    "fpr_difference",
    "equalized_odds_difference",
    "precision_difference",
    "calibration_difference",
)

GAP_DIRECTIONS: dict[Direction, str] = {
    "better": "Narrower",
    "worse": "Wider",
    "unclear": "Unclear",
}


def figures_table(groups: Sequence[GroupAudit]) -> pd.DataFrame:
    """Measures down the side and groups across the top."""
    lines = [["Students", *("withheld" if g.withheld else _size(g) for g in groups)]]
    lines += [
        [
            measure.name,
            *("withheld" if g.withheld else measure.text(g.figures[name]) for g in groups),
        ]
        for name, measure in FIGURES.items()
    ]
    return pd.DataFrame(lines, columns=unique_names(["Measure", *(g.label for g in groups)]))


def _size(group: GroupAudit) -> str:
    students = group.sample.students
    return f"{students:,}" if students == group.n else f"{students:,} ({group.n:,} rows)"


def gaps_table(attribute: AttributeAudit, metrics: Iterable[str] = GAPS) -> pd.DataFrame:
    lines = [
        (
            group.label,
            GAPS[m].name,
            GAPS[m].text(gap.estimate),
            _chance(m, gap),
            verdict_text(m, gap),
        )
        for group in attribute.others
        if not group.withheld
        for m in metrics
        for gap in [group.gaps[m]]
    ]
    columns = ["Group", "Measure", "Value (95% interval)", "By chance", "Verdict"]
    return pd.DataFrame(lines, columns=columns)


def _chance(metric: str, gap: Gap) -> str:
    return "" if pd.isna(gap.chance) else GAPS[metric].number(gap.chance)


def verdict_text(metric: str, gap: Gap) -> str:
    if not GAPS[metric].judged:
        return ""
    return "Too few students to tell" if gap.too_few else VERDICTS[gap.verdict]


def _before_after(measure: Measure, change: Change) -> list[str]:
    sides = (change.before, change.after)
    values = [measure.number(side.value) if side.defined else "–" for side in sides]
    return [measure.name, *values, measure.change.text(change.change)]


_CHANGE_COLUMNS = ["Group", "Measure", "Before", "After", "Change (95% interval)", "Result"]


def _gap_result(change: Change) -> str:
    result = GAP_DIRECTIONS[change.verdict]
    if change.doubt:
        return f"{result}: {change.doubt}"
    return f"{result}, and reversed" if change.overshoots else result


def gap_changes_table(attribute: AttributeChange, metrics: Iterable[str] = GAPS) -> pd.DataFrame:
    lines = [
        [o.group.label, *_before_after(GAPS[m], o.gaps[m]), _gap_result(o.gaps[m])]
        for o in attribute.others
        if not o.group.withheld
        for m in metrics
        if GAPS[m].depends_on_model
    ]
    return pd.DataFrame(lines, columns=_CHANGE_COLUMNS)


def counts_table(attribute: AttributeChange) -> pd.DataFrame:
    lines = [[side.group.label, *astuple(side.counts)] for side in attribute.groups if side.counts]
    columns = ["Group", "Missed before", "Missed after", "Newly flagged", "No longer flagged"]
    return pd.DataFrame(lines, columns=columns)


def figure_changes_table(groups: Sequence[GroupChange]) -> pd.DataFrame:
    lines = [
        [
            side.group.label,
            *_before_after(FIGURES[name], change),
            "" if FIGURES[name].depends_on_use else change.verdict.capitalize(),
        ]
        for side in groups
        if not side.group.withheld
        for name, change in side.figures.items()
    ]
    return pd.DataFrame(lines, columns=_CHANGE_COLUMNS)


def glossary_table() -> pd.DataFrame:
    measures = [*FIGURES.values(), *(GAPS[metric] for metric in KEY_GAPS)]
    return pd.DataFrame([(m.name, m.help) for m in measures], columns=["Term", "Meaning"])
