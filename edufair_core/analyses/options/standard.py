"""The standard options. They are fixed beforehand, so chance is allowed for among these alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from edufair_core.analyses.debiasing.strengths import with_strength
from edufair_core.auditing.judging.judge import Aim
from edufair_core.auditing.measures.catalogue import MAIN_GAPS, WRONG_FLAG_GAP
from edufair_core.debias.after.balanced_list import BalancedList
from edufair_core.debias.recipe import Recipe
from edufair_core.study import Study
from edufair_core.vocabulary import LEARNERS, GroupUse, Learner

STANDARD_METHODS = ("module-cutoffs", "balanced-list")
# Leaving out a column, another learner, more capacity, module cut-offs and two balanced lists.
FAMILY = 6
RECIPE_FIELDS = ("debias", "debias_for", "debias_settings", "recalibrate")

_MORE_CAPACITY = 1.25
_MOST_CAPACITY = 0.9


@dataclass(frozen=True, eq=False)
class Remedy:
    """`changes` to the study apply it. `family` counts the remedies that it was picked from."""

    id: str
    name: str
    about: str
    changes: Mapping[str, Any]
    group_use: GroupUse = "none"
    family: int = FAMILY
    cautions: tuple[str, ...] = ()
    still_reads: tuple[str, ...] = ()
    """The model has these sensitive columns among its inputs, whatever the remedy uses."""

    @property
    def is_recipe(self) -> bool:
        """A recipe is set against the audited model. Any other remedy takes that model's place."""
        return "debias" in self.changes

    @property
    def is_balanced_list(self) -> bool:
        return BalancedList.card.id in self.changes.get("debias", ())

    def applied_to(self, study: Study) -> Study:
        return study.without(*RECIPE_FIELDS).updated(**self.changes)

    def at_strength(self, strength: float) -> "Remedy":
        """Return this balanced list at another strength."""
        if strength == 1:
            return self
        settings = with_strength(Study(**self.changes), strength).debias_settings
        return replace(self, changes={**self.changes, "debias_settings": settings})


def strength_applied(remedy: Remedy, study: Study) -> float | None:
    """Return the strength at which the study applies this balanced list, if it does."""
    strength = float(study.debias_settings.get(BalancedList.card.id, {}).get("strength", 1))
    is_applied = with_strength(remedy.applied_to(study), 1) == with_strength(study, 1)
    return strength if is_applied and BalancedList.card.id in study.debias else None


def remedy_name(recipe: Recipe, study: Study) -> str:
    """Name a recipe so that no two variants of a standard option share a name."""
    method, parts = recipe.post_processor, [recipe.name]
    if method is None or method.card.id not in STANDARD_METHODS:
        return recipe.name
    if (goal := method.settings["equalise"]) != "by use":
        parts.append(f"for {goal}")
    if isinstance(method, BalancedList):
        if method.described().needs_group:
            parts.append("with known groups")
        if study.debias_for is not None and len(study.groups) > 1:
            parts.append(f"({study.debias_for} only)")
        if (strength := method.number("strength")) < 1:
            parts.append(f"at {strength:.0%} strength")
    return " ".join(parts)


def standard_remedies(aim: Aim, column: str | None) -> Iterator[Remedy]:
    """Yield those that can bear on this gap. `column` is the one that makes most of it."""
    cohort = aim.audit.cohort
    inputs = cohort.features.columns if cohort.score_source.is_trained else ()
    read = [own.name for own in cohort.groupings if own.name in inputs]
    for remedy in _remedies(aim, column):
        left_out = remedy.changes.get("exclude", ())
        yield replace(remedy, still_reads=tuple(name for name in read if name not in left_out))


def _remedies(aim: Aim, column: str | None) -> Iterator[Remedy]:
    audit = aim.audit
    is_trained, at_cutoff = audit.cohort.score_source.is_trained, MAIN_GAPS[aim.metric].needs_cutoff
    if column is not None:
        yield Remedy(
            "leave-out",
            f'Leaving out "{column}"',
            "Train again without the column that makes most of the gap.",
            {"exclude": (*audit.study.exclude, column)},
            # Any column could have been the one picked, so each counts as a remedy that was tried.
            family=FAMILY - 1 + len(audit.cohort.features.columns),
        )
    if is_trained:
        yield _another_learner(audit.study.learner)
    if not at_cutoff:
        # No cut-off changes a ranking, so a method that changes the training stands in for them.
        if is_trained:
            about = "Train again, with weights that make the group say nothing of the outcome."
            yield _method(aim, "independence", about, {}, aim.attribute.name)
        return
    share = ceil(round(100 * _MORE_CAPACITY * audit.flagged_share, 6)) / 100
    if 0 < share <= _MOST_CAPACITY and aim.metric != WRONG_FLAG_GAP.key:
        yield Remedy(
            "more-capacity",
            f"Flagging {share:.0%} of students",
            "Act on about a quarter more students.",
            {"flag_share": share},
        )
    about = "Give each module, course or school its own cut-off."
    yield _method(aim, "module-cutoffs", about, _goal(aim), None)
    yield balanced_list(aim, "inferred")
    yield balanced_list(aim, "known")


def balanced_list(aim: Aim, groups: str) -> Remedy:
    """It balances all sensitive columns, unless the gap lies only in their intersection."""
    about = "Reorder the list, with groups guessed from the other columns."
    settings = _goal(aim)
    if groups == "known":
        about, settings = "Give each group its own cut-off.", settings | {"groups": groups}
    target = aim.attribute.name if aim.attribute.crossed else None
    return _method(aim, "balanced-list", about, settings, target)


def _goal(aim: Aim) -> dict[str, str]:
    """Until the use is decided, methods make misses equal, which may not be where the gap is."""
    differs = aim.audit.study.use == "undecided" and aim.metric == WRONG_FLAG_GAP.key
    return {"equalise": "wrong flags"} if differs else {}


def _method(
    aim: Aim, method: str, about: str, settings: Mapping[str, str], target: str | None
) -> Remedy:
    changes: dict[str, Any] = {"debias": (method,)}
    if target:
        changes["debias_for"] = target
    if settings:
        changes["debias_settings"] = {method: settings}
    study = aim.audit.study.without(*RECIPE_FIELDS).updated(**changes)
    recipe = Recipe.of(study)
    return Remedy(
        f"{method}-known" if "groups" in settings else method,
        remedy_name(recipe, study),
        about,
        changes,
        recipe.group_use,
        cautions=tuple(recipe.cautions),
    )


def _another_learner(learner: Learner) -> Remedy:
    other: Learner = "lightgbm" if learner == "logistic" else "logistic"
    kind = "boosted trees" if other == "lightgbm" else "a simpler model"
    return Remedy(
        "another-learner",
        f"Switching to {LEARNERS[other]}",
        f"Train {kind} instead, on the same columns.",
        {"model": other},
    )
