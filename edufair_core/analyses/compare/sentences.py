"""A comparison in plain words. The first sentence is the answer."""

from dataclasses import replace

from edufair_core.analyses.compare.leaderboard import Comparison, Row
from edufair_core.auditing.measures.catalogue import ACCURACY, AUC, GAPS
from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.sentences.change import moved
from edufair_core.errors import quoted


def gap_measure(lead: str) -> Measure:
    """Return the lead measure written as a size, which is what methods are ranked by."""
    measure = GAPS[lead]
    if measure.is_ratio:
        return replace(measure, name=f"{measure.name}'s shortfall from 1", unit="area")
    return replace(measure, unit="size") if measure.unit == "points" else measure


def _result(comparison: Comparison, row: Row) -> str:
    measure = gap_measure(comparison.lead)
    changes = (measure, row.gap), (AUC, row.auc), (ACCURACY, row.accuracy)
    return " ".join(f"{of.name} {moved(of, change)}." for of, change in changes)


def answer(comparison: Comparison) -> str:
    about = f'the gap for "{comparison.attribute}"'
    if recommended := comparison.recommended:
        best = recommended[0]
        where = ", confirmed on students that the search never used" if comparison.searched else ""
        return (
            f"{best.recipe.name} narrows {about} beyond chance{where}. {_result(comparison, best)}"
        )
    if not any(row.ran for row in comparison.rows):
        why = "none of the methods could run"
    elif not comparison.gap.defined:
        why = f"there are too few students to measure {about}"
    elif comparison.no_verdict and not comparison.gap_shown:
        why = f"the audit has no verdict, because {comparison.no_verdict}"
    elif not comparison.gap_shown:
        why = f"{about} is itself within what chance gives, so no method can be shown to narrow it"
    elif (found := comparison.confirmation) and found.gap.change.defined:
        why = (
            f"the search's winner, {found.recipe.name}, was not confirmed on the students kept "
            f"back. There, {_result(comparison, found).removesuffix('.')}"
        )
    elif found:
        reason = found.gap.change.reason.removesuffix(".")
        why = f"the search's winner could not be confirmed: {reason}"
    elif better := [row for row in comparison.rows if row.gap.verdict == "better"]:
        faults = {
            "cost too much AUC": any(r.auc.change.value < -comparison.max_auc_loss for r in better),
            "only level down": any(row.levels_down for row in better),
            f"open a gap within {quoted(_opened(better))}": bool(_opened(better)),
        }
        why = f"the methods that narrow {about} {' or '.join(f for f in faults if faults[f])}"
    else:
        why = f"no method narrows {about} by more than chance explains"
    return f"Nothing is recommended: {why}."


def details(comparison: Comparison) -> list[str]:
    sentences, recommended = [], comparison.recommended
    for best in recommended[:1]:
        if harmed := [
            name for name, change in best.spill_over.items() if change.verdict == "worse"
        ]:
            sentences.append(f"It widens the gap for {quoted(harmed)}.")
        sentences += best.recipe.cautions
    if others := [row.recipe.name for row in recommended[1:]]:
        sentences.append(f"These help too, and their order may be chance: {', '.join(others)}.")
    better = [row for row in comparison.rows if row.gap.verdict == "better"]
    if costly := [r.recipe.name for r in better if r.auc.change.value < -comparison.max_auc_loss]:
        limit = f"{comparison.max_auc_loss:g}"
        sentences.append(f"These narrow it but lose more than {limit} of AUC: {', '.join(costly)}.")
    if levelled := [row.recipe.name for row in better if row.levels_down]:
        sentences.append(
            f"These narrow it only by serving the better-served group worse: {', '.join(levelled)}."
        )
    if opened_gap := [row.recipe.name for row in better if row.opened_gap]:
        within = quoted(_opened(better))
        sentences.append(
            f"These narrow it but open a gap within {within}: {', '.join(opened_gap)}."
        )
    return [*sentences, *method_sentences(comparison)]


def _opened(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(row.opened_gap.column for row in rows if row.opened_gap))


def method_sentences(comparison: Comparison) -> list[str]:
    ran = sum(row.ran for row in comparison.rows)
    repeated = f", averaged over {comparison.repeats} repeats" if comparison.repeats > 1 else ""
    sentences = [
        f"{ran} of {len(comparison.rows)} methods and recipes ran, on the same folds{repeated}. "
        "The intervals of their changes hold for all of them at once. With more than two groups, a "
        "gap is the mean over those large enough to judge."
    ]
    if comparison.searched:
        sentences.append("The table is of two thirds of the students; the rest were kept back.")
    if comparison.pooled:
        sentences.append("Groups that a report would withhold were measured as one.")
    return sentences
