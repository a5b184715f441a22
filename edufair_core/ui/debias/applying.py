"""Applying a remedy with one click, and undoing it with another."""

from dataclasses import dataclass
from typing import Any

from edufair_core.analyses.options.result import Options
from edufair_core.analyses.options.standard import RECIPE_FIELDS, Remedy
from edufair_core.analysis import DEBIASED_MODELS
from edufair_core.debias.recipe import Recipe
from edufair_core.runtime.tasks import Task
from edufair_core.study import Study
from edufair_core.study.steps import Step
from edufair_core.ui.state.session import Workspace


@dataclass(frozen=True, eq=False)
class Taken:
    """An option that was applied, with the options as they were judged before it."""

    options: Options
    remedy: Remedy
    earlier: dict[str, Any]
    """These are the choices that it replaced."""


def _task(work: Workspace, taken: Taken | None = None) -> Task[Taken | None]:
    """It is kept among the results, so it goes when the table or any choice of the audit does."""
    key = work.study.read_by(Step.VERDICTS, Step.DEBIASING)
    return Task("option taken", key, lambda _: taken, quick=True)


def taken(work: Workspace) -> Taken | None:
    return work.finished(_task(work))


def is_applied(work: Workspace, remedy: Remedy) -> bool:
    if remedy.is_recipe:
        return remedy.applied_to(work.study) == work.study
    return (found := taken(work)) is not None and found.remedy is remedy


def take(work: Workspace, options: Options, remedy: Remedy) -> None:
    """Apply an option in place of any other, since each was judged against the same model."""
    if taken(work):
        undo(work)
    before, after = work.study, remedy.applied_to(work.study)
    earlier = {name: value for name, value in before if value != getattr(after, name)}
    _put_in_force(work, after)
    work.run(_task(work, Taken(options, remedy, earlier)))


def undo(work: Workspace) -> None:
    if (found := taken(work)) is None:
        remove_recipe(work)
        return
    keep(work)
    _put_in_force(work, Study(**(dict(work.study) | found.earlier)))


def keep(work: Workspace) -> None:
    """Make the model with the option the one that further options start from."""
    work.drop(_task(work).name)


def apply_recipe(work: Workspace, **changes: Any) -> None:
    keep(work)
    work.change(**changes)
    # Otherwise it would go on acting in a comparison, with no box to untick.
    _put_in_force(work, work.study.updated(recalibrate=Recipe.of(work.study).recalibrate))


def remove_recipe(work: Workspace) -> None:
    keep(work)
    _put_in_force(work, work.study.without(*RECIPE_FIELDS))


def _put_in_force(work: Workspace, study: Study) -> None:
    work.study = study
    for name in ("draft", "balanced columns", "balanced list", "strength"):
        work.view.pop(name, None)
    # A fit that is left from an earlier cut-off would make this recipe look stale at once.
    if not study.debias or any(step.card.uses_cutoff for step in Recipe.of(study).training_steps):
        work.drop(DEBIASED_MODELS)
