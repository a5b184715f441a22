"""The tables of a comparison."""

import pandas as pd

from edufair_core.analyses.compare import sentences
from edufair_core.analyses.compare.leaderboard import Comparison, Row
from edufair_core.auditing.measures.catalogue import ABROCA, AUC, MAIN_GAPS
from edufair_core.auditing.sentences import change
from edufair_core.vocabulary import GROUP_NEEDS, LEARNERS

OTHER_LEARNERS = (
    "What each method does to the gap, with each learner. Chance is allowed for within a column, "
    "so picking the best cell of all would flatter it."
)
FOUND, FLAGGED = "More found", "More flagged"
_AUC, _ABROCA = "Ranking (AUC)", "Ranking gap"
MEANINGS = {
    FOUND: "How many more students with the outcome are flagged. Below 0, fewer are.",
    FLAGGED: "How many more students are flagged in all.",
    _AUC: AUC.help,
    _ABROCA: ABROCA.help,
}


def _gap_column(comparison: Comparison) -> tuple[str, float, str]:
    """Return the heading of the gap that is left, the factor of its figures, and their format."""
    measure = MAIN_GAPS[comparison.lead]
    if measure.unit == "points":
        return "Gap left (points)", 100, ".1f"
    return ("Ratio after", 1, ".2f") if measure.is_ratio else ("Gap left", 1, ".3f")


def formats(comparison: Comparison) -> dict[str, str]:
    """Return the format of each column of numbers in the leaderboard."""
    heading, _, spec = _gap_column(comparison)
    return {
        "Rank": ".0f",
        heading: spec,
        FOUND: "+.0f",
        FLAGGED: "+.0f",
        _AUC: ".3f",
        _ABROCA: ".3f",
    }


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """List the model as it stands, then the methods from the best down. Numbers stay numbers."""
    heading, factor, _ = _gap_column(comparison)

    def line(rank: int, row: Row) -> dict[str, object]:
        judgement = row.judgement
        return {
            "Rank": rank,
            "Method": row.name if row.stage != "recipe" or not rank else f"{row.name} ({row.kind})",
            "Result": sentences.result(comparison, row) if rank else "",
            heading: factor * abs(judgement.gap.after.value),
            FOUND: judgement.overall.more_found,
            FLAGGED: judgement.overall.more_flagged,
            "A student's group": GROUP_NEEDS[row.recipe.group_use] if rank else "",
            _AUC: judgement.auc.after.value,
            _ABROCA: row.abroca.after.value,
        }

    rows = comparison.unchanged, *comparison.ranked
    table = pd.DataFrame([line(rank, row) for rank, row in enumerate(rows)])
    return table.drop(columns=_ABROCA) if comparison.lead == "abroca" else table


def leaderboard_in_words(comparison: Comparison) -> pd.DataFrame:
    table = leaderboard(comparison)
    for name, spec in formats(comparison).items():
        if name in table:
            table[name] = [_written(value, spec) for value in table[name]]
    return table


def _written(value: float, spec: str) -> str:
    if pd.isna(value):
        return "–"
    return format(value, spec if value else spec.lstrip("+")).replace("-", "−")


def learners_table(comparison: Comparison) -> pd.DataFrame:
    """List what each method does to the gap, under the study's own learner and the others."""
    others = {LEARNERS[name]: own for name, own in comparison.other_learners.items()}
    columns = {
        title: {
            row.name: f"{sentences.result(own, row)}; {change.gap_from_to(row.judgement)}"
            for row in own.rows
            if row.judgement.gap.change.defined
        }
        for title, own in {"The audited model": comparison, **others}.items()
    }
    return pd.DataFrame(columns).fillna("–").rename_axis("Method").reset_index()
