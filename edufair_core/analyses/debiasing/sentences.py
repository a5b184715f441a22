"""An applied recipe in plain words."""

from dataclasses import replace

from edufair_core.analyses.options.standard import remedy_name
from edufair_core.auditing.change import AttributeChange, BeforeAfter
from edufair_core.auditing.measures.catalogue import AUC, GAPS
from edufair_core.auditing.result import VERDICTS
from edufair_core.auditing.sentences import change
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.debias.base import ColumnDebiaser
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import quoted


def target_of(result: BeforeAfter) -> AttributeChange:
    """Return the attribute that the recipe acts for, or the most urgent if it has no single one."""
    study = result.after.study
    if study.debias_for is None and isinstance(Recipe.of(study).post_processor, ColumnDebiaser):
        return result.attribute(leading_attribute(result.before).name)
    return result.attribute(result.after.cohort.grouping(study.debias_for).name)


def name_of(result: BeforeAfter) -> str:
    return remedy_name(Recipe.of(result.after.study), result.after.study)


def applied(result: BeforeAfter) -> str:
    study = result.after.study
    recipe = Recipe.of(study)
    return f"{recipe.name} was applied for {quoted(recipe.targets(result.after.cohort, study))}."


def verdict_then(result: BeforeAfter, attribute: AttributeChange) -> str:
    after = result.after.attribute(attribute.name)
    verdict = VERDICTS[after.verdict].lower()
    if after.verdict == "gap":
        verdict = f"a gap in {GAPS[after.lead].wording.short}"
    return f'The verdict for "{attribute.name}" is then: {verdict}.'


def cost(result: BeforeAfter) -> list[str]:
    """Give the price in students, and what else changes for the whole cohort."""
    if result.after.scores.same_as(result.before.scores):
        return ["The method changed nothing: every student has the same score as before."]
    judgement = target_of(result).judgement
    unit = "students" if judgement.counts_students else "rows"
    rows = f"{len(result.before.flagged):,} {unit}"
    changed = f"The decision changes for {result.decisions_changed:,} of {rows}"
    if (auc := judgement.auc).change.defined and auc.change.value:
        changed += (
            f", and AUC goes from {AUC.number(auc.before.value)} to {AUC.number(auc.after.value)}"
        )
    return [change.price(judgement), *change.reallocation_sentences(judgement), f"{changed}."]


def harms(result: BeforeAfter) -> list[str]:
    """Tell of the harms for the target first, and then of any for the other attributes."""
    target = target_of(result)
    found = change.harm_sentences(target.judgement)
    for other in (own for own in result.attributes if own is not target):
        # The target's judgement has the gaps that open for any attribute.
        found += change.harm_sentences(replace(other.judgement, opened=()))
    return list(dict.fromkeys(found))


def side_effects(result: BeforeAfter) -> list[str]:
    found = change.side_effect_sentences(target_of(result).judgement)
    if len(result.attributes) == 1:
        found.append("Only one sensitive column is audited, so gaps for others cannot be checked.")
    if not harms(result):
        found.append("It is not shown to level down, or to open a gap that a verdict rests on.")
    return found
