"""An attribute's sources in one sentence, and their technical names and measures in a table."""

from collections.abc import Sequence

import pandas as pd

from edufair_core.analyses.sources.finding import STATUSES, Diagnosis, SourceFinding, by_weight
from edufair_core.debias.cards import SOURCES
from edufair_core.errors import listed

NOT_THE_CAUSE = "Sources overlap, and one that is present need not be the cause of a gap."
_MOST_NAMED = 3
_MEASURES = {
    "auc": "AUC",
    "outcome_rate": "outcome rate",
    "evenness": "evenness",
    "effective_groups": "effective groups",
    "largest_z": "Ducher's Z",
    "cramers_v": "Cramér's V",
    "cell_evenness": "cell evenness",
    "largest_excess": "largest excess",
}


def headline(attribute: str, findings: Sequence[SourceFinding]) -> str:
    """Name the sources that were found, and keep any hint apart from them."""
    found = [finding.name.lower() for finding in by_weight(findings) if finding.found]
    hints = [finding.name.lower() for finding in findings if finding.status == "hint"]
    hint = f", with a hint of {hints[0]}" if hints else ""
    if not found:
        return f'For "{attribute}", the data show no clear source of bias{hint}.'
    if len(found) > _MOST_NAMED:
        found[_MOST_NAMED - 1 :] = [f"{len(found) - _MOST_NAMED + 1} other sources"]
    return f'For "{attribute}", the data show {listed(found)}{hint}.'


def measures_text(finding: SourceFinding) -> str:
    each = (f"{_MEASURES[key]} {value:z.2f}" for key, value in finding.measures.items())
    return ", ".join(each).replace("-", "−")


def technical_text(finding: SourceFinding) -> str:
    measured = f" Measured: {measures_text(finding)}." if finding.measures else ""
    return f"In the literature: {SOURCES[finding.source].lower()}.{measured}"


def remedies_text(finding: SourceFinding) -> str:
    return f"Methods that address it: {'; '.join(card.name for card in finding.remedies)}."


def sources_table(diagnosis: Diagnosis) -> pd.DataFrame:
    """Give a line to each source, and a column to each attribute."""
    columns = {
        attribute: {
            f"{finding.name} ({SOURCES[finding.source].lower()})": (
                f"{STATUSES[finding.status]}: {measures_text(finding)}".removesuffix(": ")
            )
            for finding in by_weight(findings)
        }
        for attribute, findings in diagnosis.items()
    }
    return pd.DataFrame(columns).reset_index(names="Source of bias", allow_duplicates=True)
