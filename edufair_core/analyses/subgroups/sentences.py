"""Who is served worst, in the user's labels."""

from edufair_core.analyses.subgroups.audited import AuditedSubgroups
from edufair_core.analyses.subgroups.mistakes import beyond_tolerance, measure_of
from edufair_core.analyses.subgroups.naming import as_pair, wording_of
from edufair_core.analyses.subgroups.result import Subgroup
from edufair_core.auditing.sentences.pairs import tolerance_text
from edufair_core.errors import quoted

TITLE = "Who is served worst"
_MOST_TOLD = 3


def gaps_among(result: AuditedSubgroups) -> list[Subgroup]:
    """Return the findings that are beyond the tolerance too, those that are withheld last."""
    found = (*result.search.found, *result.withheld)
    return [own for own in found if beyond_tolerance(own, result.audit.study)]


def answer(result: AuditedSubgroups, opening: str = "Served worst") -> str:
    """Give the search's result in a sentence or two."""
    search = result.search
    if result.obstacle:
        return f"Subgroups were not searched. {result.obstacle}"
    if not search.candidates:
        return "No subgroup has enough students, or schools or classes, to be judged."
    if search.found:
        largest_withheld = max((own.gap.value for own in result.withheld), default=0.0)
        shown = (
            " of those that can be shown" if largest_withheld > search.found[0].gap.value else ""
        )
        return _finding(result, search.found[0], f"{opening}{shown}")
    if result.withheld:
        return "A subgroup is served worse beyond chance. It is withheld to protect a few students."
    return (
        "No subgroup is served worse than everybody else beyond chance. A gap in a small one "
        "could go unseen."
    )


def answer_after_debiasing(result: AuditedSubgroups) -> str:
    sentence = answer(result, "These are served worst")
    return f"After debiasing, {sentence[0].lower()}{sentence[1:]}"


def further_sentences(result: AuditedSubgroups) -> list[str]:
    """Tell of the findings after the first."""
    found = result.search.found
    sentences = [_finding(result, own, "Also served worse") for own in found[1:_MOST_TOLD]]
    if len(found) > _MOST_TOLD:
        sentences.append(f"In all, {len(found)} subgroups are served worse beyond chance.")
    if found and result.withheld:
        sentences.append(
            f"To protect a few students, {len(result.withheld)} more that the search found "
            "cannot be shown."
        )
    return sentences


def method_sentence(result: AuditedSubgroups) -> str:
    if not result.search.candidates:
        return ""
    return (
        f"Combinations of up to three values of {quoted(list(result.columns), 12)} were each set "
        f"against everybody else. The intervals allow for all {result.search.candidates:,} "
        "comparisons. The worst of so many is likely to look worse than it is."
    )


def certainty(result: AuditedSubgroups, subgroup: Subgroup) -> str:
    """Say how sure a gap is."""
    opening = "That is more than chance explains, even after a search of all subgroups"
    measure, gap = measure_of(subgroup), subgroup.gap
    limit = f"the tolerance is {tolerance_text(measure.key, result.audit)}"
    if measure.is_ratio:
        return f"{opening}. For the ratio of the two, {limit}."
    if gap.value <= measure.tolerance(result.audit.study)[1]:
        return f"{opening}, and at least twice as often."
    ends = f"{100 * gap.low:.{int(gap.low < 0.01)}f} to {100 * gap.high:.0f}"
    return f"{opening}: the real difference is likely {ends} in 100, and {limit}."


def _finding(result: AuditedSubgroups, subgroup: Subgroup, opening: str) -> str:
    figures = wording_of(subgroup).figures(result.audit, as_pair(result, subgroup))
    if beyond_tolerance(subgroup, result.audit.study):
        return f"{opening}: {figures}."
    return f"{opening}, though by less than the tolerance: {figures}."
