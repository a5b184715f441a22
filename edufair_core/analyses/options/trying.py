"""Trying each standard remedy on the audit's own folds."""

from dataclasses import replace

import numpy as np

from edufair_core.analyses.explain.explainer import explainer_of
from edufair_core.analyses.explain.explanation import Pushes, explained_rows
from edufair_core.analyses.explain.lead_gap.split import split_lead_gap
from edufair_core.analyses.options import sentences
from edufair_core.analyses.options.result import Options, Trial
from edufair_core.analyses.options.standard import RECIPE_FIELDS, Remedy, standard_remedies
from edufair_core.analysis import Analysis
from edufair_core.auditing.judging.figures import Draw, draws_of
from edufair_core.auditing.judging.judge import Aim, RemedyJudge
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.headline import by_urgency, leading_attribute
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.scores import CrossFit, baseline_scores
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import InPlace, Task
from edufair_core.study import Study
from edufair_core.study.steps import Step


def attributes_with_gaps(audit: Audit) -> list[str]:
    return [attribute.name for attribute in by_urgency(audit) if attribute.verdict == "gap"]


def options_task(analysis: Analysis, attribute: str | None = None) -> Task[Options]:
    """Return the task for one attribute's gap. Applying a recipe leaves its result as it is.

    By default that is the attribute that the study debiases for, if it has a gap, and otherwise
    the one that the audit leads with.
    """
    audit, study = analysis.audit, analysis.audited_study
    name = attribute or study.debias_for
    if name is None or name not in attributes_with_gaps(audit):
        name = leading_attribute(audit).name

    def work(progress: Progress) -> Options:
        return _options(analysis, audit, name, progress)

    return Task(f"options for {name}", study.read_by(Step.VERDICTS), work)


def _options(analysis: Analysis, audit: Audit, name: str, progress: Progress) -> Options:
    metric = audit.attribute(name).lead
    if reason := sentences.why_no_options(audit, name):
        return Options(name, metric, why_none=reason[0], what_would_help=reason[1])
    judge = RemedyJudge(audit)
    aim = judge.aim(name)
    if aim.why_unmeasured:
        why, what = sentences.WITHHELD
        return Options(name, metric, why_none=why, what_would_help=what)
    progress.report("Looking for the column that makes the gap")
    remedies = list(standard_remedies(aim, _column_behind(audit, aim, progress.inner())))
    scorer, trials, not_run = _Scorer(analysis, audit, progress.inner()), [], {}
    for done, remedy in enumerate(remedies):
        progress.report(f"Trying option {done + 1} of {len(remedies)}", done, len(remedies))
        study = remedy.applied_to(audit.study).without("group_use")
        try:
            after = judge.figures(scorer.draws(remedy, study), study)
        except InputError as error:
            not_run[remedy] = str(error)
            continue
        if np.array_equal(after.flagged, judge.before.flagged):
            not_run[remedy] = "It would change nobody's flag."
        else:
            trials.append(Trial(remedy, judge.judge(aim, after)))
    return Options(name, aim.metric, tuple(trials), not_run)


def _column_behind(audit: Audit, aim: Aim, progress: Progress) -> str | None:
    """Return the column with the largest part in the gap, if the model can do without it."""
    cohort, study = audit.cohort, audit.study.without(*RECIPE_FIELDS)
    if not cohort.score_source.is_trained or len(cohort.feature_names) < 2:
        return None
    explainer = explainer_of(cohort, audit.scores, study, progress)
    rows, weight = explained_rows(explainer, cohort.outcome.labels, study)
    try:
        pushes = Pushes(explainer, rows, weight, explainer.parts(rows, progress))
    except InputError:
        return None
    split = split_lead_gap(pushes, audit, aim.attribute.worst, study.min_group_size)
    parts = split.parts.items() if split else ()
    widening = (name for name, part in parts if split and split.share(part) > 0)
    return next((name for name in widening if name in cohort.features), None)


class _Scorer:
    """Gives each remedy the scores that applying it would give. Recipes share what they can."""

    def __init__(self, analysis: Analysis, audit: Audit, progress: Progress) -> None:
        self._analysis, self._audited, self._progress = analysis, draws_of(audit), progress
        self._study = audit.study
        self._fits: dict[str | None, list[CrossFit]] = {}

    def draws(self, remedy: Remedy, study: Study) -> list[Draw]:
        if remedy.is_recipe:
            recipe, cohorts = Recipe.of(study), [cohort for cohort, _ in self._audited]
            return list(zip(cohorts, (f.scores(recipe) for f in self._on(study)), strict=True))
        if study.read_by(Step.SCORES) == self._study.read_by(Step.SCORES):
            return self._audited
        if study.read_by(Step.COHORT) == self._study.read_by(Step.COHORT):
            return [(own, baseline_scores(own, study, self._progress)) for own, _ in self._audited]
        changed = replace(self._analysis, study=study, keeper=InPlace(self._progress))
        draws = list(zip(changed.cohorts, changed.run(changed.scoring), strict=True))
        (old, was), (new, now) = self._audited[0], draws[0]
        if not np.array_equal(old.rows[was.rows], new.rows[now.rows]):
            raise InputError("It would be tested on other students, so it cannot be compared.")
        return draws

    def _on(self, study: Study) -> list[CrossFit]:
        if study.debias_for not in self._fits:
            self._fits[study.debias_for] = [
                CrossFit(cohort, study, study_splits(cohort, study), self._progress, scores)
                for cohort, scores in self._audited
            ]
        return self._fits[study.debias_for]
