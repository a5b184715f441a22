"""Who a gap falls on, and roughly how many of the audited students that is."""

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import AttributeAudit, Audit


def affected_sentences(audit: Audit, attribute: AttributeAudit) -> list[str]:
    """Return a sentence for each gap that may be shown, the worst-served group first."""
    beside = [pair for pair in attribute.beside if pair.metric in audit.leads]
    return [
        GAPS[pair.metric].wording.affected(audit, pair)
        for pair in (*attribute.pairs, *beside)
        if pair.gap.verdict == "gap" and pair.worse.n and pair.better.n
    ]
