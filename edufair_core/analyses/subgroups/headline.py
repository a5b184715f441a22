"""What the page and the brief open on, if a subgroup has a gap and no whole column has."""

from edufair_core.analyses.section import FurtherGap
from edufair_core.analyses.subgroups.audited import AuditedSubgroups
from edufair_core.analyses.subgroups.naming import as_pair, wording_of
from edufair_core.analyses.subgroups.sentences import certainty, gaps_among
from edufair_core.auditing.charts.overview import crowds_chart
from edufair_core.auditing.sentences.headline import gap_headline
from edufair_core.auditing.sentences.key_figures import affected_figure
from edufair_core.errors import listed

_LABEL = "Gap in a subgroup"


def subgroup_gap(result: AuditedSubgroups) -> FurtherGap | None:
    """Describe the largest gap that is beyond both chance and the tolerance, if there is one."""
    if not (gaps := gaps_among(result)):
        return None
    worst, audit = gaps[0], result.audit
    wording = wording_of(worst)
    if worst in result.withheld:
        return FurtherGap(
            label=_LABEL,
            headline=f"A subgroup has a gap in {wording.question}; its figures are withheld.",
            detail="It is beyond chance and beyond the tolerance.",
            key_figure=("Withheld", "which subgroup is most affected"),
            affected="The subgroup is withheld to protect a few students.",
            step="Ask whoever holds the data to look at the subgroup on EduFair's Audit page.",
            for_options="Whoever holds the data can look for a remedy on EduFair's Debias page.",
        )
    pair = as_pair(result, worst)
    harm = wording.who_is_worse_off(audit, pair)
    context = " No sensitive column shows a gap on its own." if len(worst.where) > 1 else ""
    return FurtherGap(
        label=_LABEL,
        headline=gap_headline(audit, pair),
        detail=f"{certainty(result, worst)}{context}",
        key_figure=affected_figure(pair),
        affected=wording.affected(audit, pair),
        step=f"Tell the staff who read the scores that {harm}, and let them overrule a score.",
        for_options=_for_options(list(worst.where)),
        pair=pair,
        people=crowds_chart(audit, wording, [pair.worse, pair.better]),
    )


def _for_options(columns: list[str]) -> str:
    names = listed([f'"{name}"' for name in columns])
    if len(columns) == 1:
        return f"To get options, audit {names} as a sensitive column of two groups."
    return f"To get options, audit just {names}, with their intersection."
