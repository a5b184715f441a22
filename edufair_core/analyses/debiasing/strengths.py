"""The balanced list at every strength, from one set of fitted models."""

from collections.abc import Sequence
from dataclasses import dataclass

from edufair_core.analysis import Analysis
from edufair_core.arrays import Bools
from edufair_core.debias.after.balanced_list import BalancedList
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.study import Study

STRENGTHS = tuple(step / 10 for step in range(11))


@dataclass(frozen=True, eq=False)
class ListAtStrength:
    """The out-of-fold scores at one strength, and who is `flagged` among their rows."""

    strength: float
    by_draw: Sequence[Scores]
    """There are scores for each plausible value of the outcome."""
    flagged: Bools

    @property
    def scores(self) -> Scores:
        return self.by_draw[0]


def with_strength(study: Study, strength: float) -> Study:
    """Return the study with the balanced list at this strength.

    A recipe that has the balanced list is kept, and any other is replaced by it.
    """
    name, settings = BalancedList.card.id, study.debias_settings
    return study.updated(
        debias=study.debias if name in study.debias else [name],
        debias_settings={**settings, name: {**settings.get(name, {}), "strength": strength}},
    )


def strengths_task(
    analysis: Analysis, strengths: Sequence[float] = STRENGTHS
) -> Task[list[ListAtStrength]]:
    """Return the task that traces the trade-off. It leaves the applied recipe's results alone."""
    study, cohorts = with_strength(analysis.audited_study, 1), analysis.cohorts
    cohort = cohorts[0]
    fitting = analysis.with_study(study).debias_fitting
    at_hand = analysis.keeper.finished(fitting)

    def trace(progress: Progress) -> list[ListAtStrength]:
        pairs, points = list(zip(cohorts, at_hand or fitting.do(progress), strict=True)), []
        for strength in strengths:
            recipe = Recipe.of(with_strength(study, strength))
            scores = [folds.scores(recipe, own.rule(study), progress) for own, folds in pairs]
            points.append(ListAtStrength(strength, scores, scores[0].decide(cohort, study)[1]))
        return points

    return Task("strengths", (fitting.key, cohort.rule(study), tuple(strengths)), trace)
