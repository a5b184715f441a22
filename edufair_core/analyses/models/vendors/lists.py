"""An audit of each rival's scores, and of a plain logistic model, at one capacity."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.auditing.pooling import decide_pooled
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit
from edufair_core.auditing.verdicts.no_verdict import all_or_none_flagged, runs_backwards
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.feature_choice import has_other_columns, with_other_columns
from edufair_core.cohort.inputs.rivals import read_rival, rival_columns
from edufair_core.cohort.inputs.score_source import ScoreColumn, TrainedLearner
from edufair_core.data.columns import Column
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.scores import CrossFit, Scores
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study
from edufair_core.vocabulary import LEARNERS

YARDSTICK = "Plain logistic model"


@dataclass(frozen=True, eq=False)
class Entrant:
    """One model in the comparison. The yardstick is measured like the rest, but cannot win."""

    id: str
    name: str
    audit: Audit
    is_yardstick: bool = False
    turned: bool = False
    """Whether its scores clearly ran the wrong way, and were read the other way round."""

    @property
    def found(self) -> float:
        return self.audit.overall.figures["tpr"].value

    @property
    def drew_lots(self) -> bool:
        """Whether equal scores had to share the last places on its list."""
        score, flagged = self.audit.scores.score, self.audit.flagged
        return bool(score[flagged].min() == score[~flagged].max())


def why_not_comparable(audit: Audit) -> str:
    """Return why no other list can be set against this audit's. It is empty if one can."""
    waiting = "Comparing scores needs outcomes, so it must wait until they are known."
    if obstacle := audit.cohort.outcome.obstacle("Comparing scores", waiting):
        return obstacle
    if who := all_or_none_flagged(audit):
        return f"At this cut-off {who} is flagged, so no lists can be compared. Choose another."
    return ""


def entrants(own: Audit, progress: Progress) -> tuple[list[Entrant], dict[str, str]]:
    """Return the audited model, its rivals and the yardstick, and why the last could not run."""
    study, table = own.study, own.cohort.table
    found = [Entrant(study.score or study.learner, study.score or LEARNERS[study.learner], own)]
    if study.score is not None and _is_backwards(own):
        found = [_from_column(own, table[study.score], progress)]
    rivals = rival_columns(table, study)
    for index, column in enumerate(rivals):
        progress.report(f"Auditing {column.name}", index, len(rivals) + 1)
        found.append(_from_column(own, column, progress.inner()))
    if own.cohort.score_source.is_trained and study.learner == "logistic":
        return found, {}
    progress.report("Training a plain logistic model", len(rivals), len(rivals) + 1)
    try:
        return [*found, _yardstick(own, progress.inner())], {}
    except InputError as error:
        return found, {YARDSTICK: str(error)}


def _is_backwards(audit: Audit) -> bool:
    return runs_backwards(audit) and not audit.study.confirm_direction


def _from_column(own: Audit, column: Column, progress: Progress) -> Entrant:
    def audited(reverse: bool) -> Audit:
        study = own.study.updated(score=column.name, reverse_score=reverse)
        values, scale = read_rival(column, study)

        def scored(cohort: Cohort) -> tuple[Cohort, Scores]:
            source, rows = ScoreColumn(scale, values[cohort.rows]), own.scores.rows
            return replace(cohort, score_source=source), Scores(rows, source.scores[rows])

        return _at_capacity(own, study, scored, progress)

    audit = audited(own.study.reverse_score)
    if _is_backwards(audit):
        return Entrant(column.name, column.name, audited(not own.study.reverse_score), turned=True)
    return Entrant(column.name, column.name, audit)


def _yardstick(own: Audit, progress: Progress) -> Entrant:
    study = own.study.updated(model="logistic", validation="folds", flag_share=own.flagged_share)

    def scored(cohort: Cohort) -> tuple[Cohort, Scores]:
        if not has_other_columns(cohort, own.study):
            raise InputError("The table has no other columns for it to learn from.")
        try:
            cohort = replace(with_other_columns(cohort, own.study), score_source=TrainedLearner())
        except InputError:
            raise InputError("Every other column gives the outcome away.") from None
        splits = [split for split, _ in own.scores.folds] or study_splits(cohort, study)
        return cohort, CrossFit(cohort, study, splits, progress).scores(Recipe())

    taken = "logistic" in (own.study.score, *own.study.rivals)
    audit = _at_capacity(own, study, scored, progress)
    return Entrant("plain logistic" if taken else "logistic", YARDSTICK, audit, is_yardstick=True)


def _at_capacity(
    own: Audit, study: Study, scored: Callable[[Cohort], tuple[Cohort, Scores]], progress: Progress
) -> Audit:
    """Audit other scores of the same rows, with as many flagged as the `own` audit flags."""
    study, cohorts, rankings = study.updated(flag_share=own.flagged_share), [], []
    for draw in own.draws or [own]:
        cohort, scores = scored(draw.cohort)
        weight = cohort.weight[scores.rows]
        listed = _top(scores.score, weight, float(weight[draw.flagged].sum()), study.seed)
        scores = replace(scores, own_cutoff=np.where(listed, -np.inf, np.inf))
        cohorts.append(cohort)
        rankings.append(rank(cohort, scores, study, progress))
    return decide_pooled(cohorts, rankings, study)


def _top(score: Floats, weight: Floats, places: float, seed: int) -> Bools:
    """Mark the highest scores until the places are filled. Equal scores go in an order by lot."""
    order = np.lexsort((np.random.default_rng(seed).random(len(score)), -score))
    last = int(np.abs(weight[order].cumsum()[:-1] - places).argmin())
    listed = np.zeros(len(score), dtype=bool)
    listed[order[: last + 1]] = True
    return listed
