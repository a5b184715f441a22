"""A comparison in plain words. The first sentence is the answer."""

from edufair_core.analyses.compare.leaderboard import Comparison, Row, Skipped
from edufair_core.auditing.judging.judgement import Shortfall
from edufair_core.auditing.sentences import change
from edufair_core.errors import listed


def answer(comparison: Comparison) -> str:
    if not (recommended := comparison.recommended):
        return f"Nothing is recommended: {_why_nothing(comparison)}."
    best = recommended[0]
    sentence = (
        f'{best.name} narrows the gap for "{comparison.attribute}" '
        f"{change.gap_from_to(best.judgement)}, and {change.price_in_all(best.judgement)}."
    )
    if comparison.study.combine:
        sentence += " That was confirmed on students that the search never used."
    return sentence


def _why_nothing(comparison: Comparison) -> str:
    about, unchanged = f'the gap for "{comparison.attribute}"', comparison.unchanged.judgement
    if not comparison.rows:
        return "none of the methods could run"
    if not unchanged.gap.before.defined or not unchanged.sides:
        return f"{about} cannot be measured ({unchanged.gap.change.reason})"
    if comparison.no_verdict and not unchanged.was_shown:
        return f"the audit has no verdict, because {comparison.no_verdict}"
    if not unchanged.was_shown:
        return f"{about} could itself be chance, so no method can be shown to narrow it"
    if isinstance(winner := comparison.confirmation, Skipped):
        return f"the search's winner could not be confirmed. {winner.reason.removesuffix('.')}"
    if winner:
        return (
            f"the search's winner, {winner.name}, was not confirmed on the students kept back. "
            f"There, {_why_not(comparison, winner)}"
        )
    if (nearest := comparison.ranked[0]).judgement.gap.verdict != "better":
        return f"no method narrows {about} by more than chance explains"
    return (
        f"{nearest.name} comes nearest, and takes {about} "
        f"{change.gap_from_to(nearest.judgement)}, but {_why_not(comparison, nearest)}"
    )


def _why_not(comparison: Comparison, row: Row) -> str:
    shortfall = comparison.shortfall(row) or Shortfall.LUCK
    return change.shortfall_clause(row.judgement, shortfall, comparison.study)


def result(comparison: Comparison, row: Row) -> str:
    """Sum a row up in a few words."""
    if shortfall := comparison.shortfall(row):
        return change.SHORTFALLS[shortfall]
    is_recommended = any(own.recipe.id == row.recipe.id for own in comparison.recommended)
    return "Narrower: recommended" if is_recommended else "Narrower"


def details(comparison: Comparison) -> list[str]:
    sentences, recommended = [], comparison.recommended
    for best in recommended[:1]:
        sentences += [change.price(best.judgement), *change.side_effect_sentences(best.judgement)]
        sentences += best.recipe.cautions
    if others := [row.name for row in recommended[1:]]:
        sentences.append(f"Next best, in an order that may be chance: {listed(others)}.")
    return [*sentences, how_compared(comparison)]


def how_compared(comparison: Comparison) -> str:
    study, unchanged = comparison.study, comparison.unchanged.judgement
    repeated = f", averaged over {study.repeats} repeats" if study.repeats > 1 else ""
    sentences = [f"{len(comparison.rows)} methods and recipes ran on the same folds{repeated}."]
    if unchanged.sides:
        worse, better = (side.people for side in unchanged.sides)
        question = unchanged.measure.wording.question
        sentences.append(f"The gap is in {question}, between {worse} and {better}.")
    if comparison.first_value_only:
        sentences.append("It uses the first plausible value, so it can differ from the audit.")
    if study.combine:
        sentences.append("The table is of two thirds of the students; the rest were kept back.")
    return " ".join([*sentences, *change.unit_note(unchanged)])


def remarks(comparison: Comparison) -> list[str]:
    """Say why methods did not run, and what those that did had to say."""
    said: dict[str, list[str]] = {}
    for attempt in comparison.attempts:
        texts = attempt.notes if isinstance(attempt, Row) else [f"Not run. {attempt.reason}"]
        for text in texts:
            said.setdefault(text, []).append(attempt.name)
    return [f"{', '.join(names)}: {text}" for text, names in said.items()]
