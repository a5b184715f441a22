"""A whole comparison: singles, then recipes built from them, then a confirmation."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from edufair_core.analyses.compare.combining import combined_recipes
from edufair_core.analyses.compare.leaderboard import Comparison, Row, Trial, rows_of, with_interval
from edufair_core.analyses.compare.measuring import ScoreMeasurer
from edufair_core.analyses.compare.runner import Fits, Result, Runner
from edufair_core.analysis import Analysis
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.disclosure.groupings import COMBINED, shareable_groupings
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import AttributeAudit
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.opened_gaps import StrataGaps
from edufair_core.cohort.cohort import Cohort
from edufair_core.debias.base import EncoderDebiaser
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.modelling.folds import FOLDS, Split, splits_of, study_splits
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.stats.uncertainty.estimate import ALPHA
from edufair_core.study import Study
from edufair_core.study.steps import Step
from edufair_core.vocabulary import LEARNERS

# One student in three is kept from a search, to confirm its winner.
_CONFIRMATION_PARTS = 3


class _Bench:
    """The model as it stands on some splits, against which recipes are measured."""

    def __init__(
        self,
        cohort: Cohort,
        study: Study,
        repeats: Sequence[Sequence[Split]],
        progress: Progress,
        search: "_Bench | None" = None,
        audited: Scores | None = None,
    ) -> None:
        """To confirm a `search`, it keeps to that one's measure and strata."""
        self.fits = Fits(cohort, study, repeats, progress.inner(), audited)
        target = cohort.grouping(study.debias_for).name
        # Measured on groups that may be published, so that the page and the report agree.
        groupings = shareable_groupings(cohort, study.min_group_size)
        self.groupings = sorted(groupings, key=lambda grouping: grouping.name != target)
        self.scores: list[Scores] = self.fits.scores(Recipe())
        if search:
            study = study.updated(within=[own.column for own in search.attribute.within])
        shared = replace(cohort, groupings=groupings)
        audit = decide(shared, rank(shared, self.scores[0], study, progress, only=target), study)
        self.attribute: AttributeAudit = audit.attributes[0]
        self.lead: str = search.lead if search else self.attribute.lead
        self.no_verdict = why_no_verdict(audit)
        strata_gaps = StrataGaps.of(audit, self.attribute)
        self._measurer = ScoreMeasurer(
            cohort, self.groupings, self.scores[0], study, self.lead, strata_gaps
        )
        self.baseline = self._measurer.measure(self.scores)

    @property
    def gap_shown(self) -> bool:
        if self.attribute.verdict == "gap":
            return True
        gaps = (group.gaps[self.lead] for group in self.attribute.others)
        return not self.no_verdict and any(gap.adjusted_p_value <= ALPHA for gap in gaps)

    def trial(self, recipe: Recipe, result: Result, kind: str) -> Trial:
        if isinstance(result, str):
            return Trial(recipe, reason=result, kind=kind)
        notes = result[0].notes
        if result[0].same_as(self.scores[0]):
            notes = ("It changed nothing.", *notes)
        return Trial(recipe, self._measurer.measure(result), notes=notes, kind=kind)


def comparison_task(
    analysis: Analysis,
    methods: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    on_row: Callable[[Comparison], object] | None = None,
) -> Task[Comparison]:
    """`methods` default to the usual ones. `on_row`, or else the progress, gets the rows so far."""
    cohort, study, scoring = analysis.cohort, analysis.audited_study, analysis.scoring
    cohort.outcome.require(
        "Every debiaser",
        "Comparing debiasers needs outcomes, so it must wait until they are known.",
    )
    if cohort.scale.kind == "decision":
        raise InputError("A yes/no decision has no scores or cut-off for a debiaser to adjust.")
    singles = [Recipe.of(study, [method]) for method in methods or usual_methods(cohort, study)]
    singles.sort(key=lambda recipe: (len(recipe.steps), list(CATALOGUE).index(recipe.cards[0].id)))
    recipes = {recipe.id: recipe for recipe in (*singles, Recipe.of(study)) if recipe.steps}

    def compare(progress: Progress) -> Comparison:
        show, at_hand = on_row or progress.show, analysis.keeper.finished(scoring)
        with Runner(jobs, scheduler) as runner:
            under = partial(_compare, cohort, recipes, runner, progress)
            own = under(study, show, at_hand[0] if at_hand else None)
            others = {
                learner: under(study.updated(model=learner), lambda _: None, None)
                for learner in study.learners
                if learner != study.learner and not study.score
            }
        return replace(own, asked=tuple(methods), other_learners=others)

    return Task("comparison", (study.read_by(Step.COMPARISON), tuple(methods)), compare)


def _compare(
    cohort: Cohort,
    recipes: Mapping[str, Recipe],
    runner: Runner,
    progress: Progress,
    study: Study,
    on_row: Callable[[Comparison], object],
    audited: Scores | None,
) -> Comparison:
    progress.report("Training the model as it stands")
    repeats, kept_back = _plan(cohort, study)
    bench = _Bench(cohort, study, repeats, progress, audited=audited)
    target = bench.groupings[0]
    result = Comparison(
        attribute=target.name,
        lead=bench.lead,
        repeats=study.repeats,
        gap_shown=bench.gap_shown,
        no_verdict=bench.no_verdict,
        auc=with_interval(bench.baseline.auc),
        accuracy=with_interval(bench.baseline.accuracy),
        abroca=with_interval(bench.baseline.abroca),
        gap=with_interval(bench.baseline.gaps[target.name]),
        rows=(),
        max_auc_loss=study.max_auc_loss,
        searched=study.combine,
        pooled=COMBINED in target.keys,
    )
    trials: list[Trial] = []
    name = f"{LEARNERS[study.learner]}: " * bool(study.learners)

    def so_far() -> Comparison:
        return replace(result, rows=rows_of(bench.baseline, trials, result.gap_shown))

    def extended(kinds: Mapping[Recipe, str]) -> Comparison:
        total = len(trials) + len(kinds)
        results = runner.run(bench.fits, list(kinds), progress)
        # Idle BLAS threads spin, and would take the cores from the workers.
        with threadpool_limits(1, "blas"), closing(results):
            for recipe, scores in results:
                trials.append(bench.trial(recipe, scores, kinds[recipe]))
                # Whatever order they finish in, they are listed in the same one.
                trials.sort(key=lambda trial: [*recipes.values(), *kinds].index(trial.recipe))
                on_row(so_far())
                progress.report(f"{name}{len(trials)} of {total} finished", len(trials), total)
        return so_far()

    result = extended(
        {r: "single" if len(r.steps) == 1 else "your recipe" for r in recipes.values()}
    )
    if kept_back is None:
        return result
    built = combined_recipes(result.ranked, study)
    result = extended({recipe: kind for kind, recipe in built.items() if recipe.id not in recipes})
    if not result.ranked or result.ranked[0].gap.change.value >= 0:
        return result
    progress.report("Confirming the winner on students kept back", 1)
    return replace(result, confirmation=_confirm(bench, kept_back, result, progress))


def usual_methods(cohort: Cohort, study: Study) -> list[str]:
    """Those for a first phase join only if there is one, and the slow ones only when asked."""
    return [
        name
        for name, method in CATALOGUE.items()
        if (
            study.slow_methods
            if issubclass(method, EncoderDebiaser)
            else cohort.sources or method.card.stage != "first"
        )
    ]


def _plan(cohort: Cohort, study: Study) -> tuple[list[list[Split]], Split | None]:
    """The splits of each repeat; and, for a search, its students against those kept back."""
    usual = study_splits(cohort, study)
    rows, kept_back = np.arange(len(cohort)), None
    if study.combine:
        kept_back = splits_of(cohort, rows, _CONFIRMATION_PARTS, study.seed)[0]
    # Repeats must score the same students, which a hold-out would not.
    used = FOLDS if study.repeats > 1 else len(usual)
    repeats = [
        splits_of(cohort, kept_back.train if kept_back else rows, FOLDS, study.seed + index)[:used]
        for index in range(study.repeats)
    ]
    return repeats, kept_back


def _confirm(searched: _Bench, kept_back: Split, search: Comparison, progress: Progress) -> Row:
    bench = _Bench(searched.fits.cohort, searched.fits.study, [[kept_back]], progress, searched)
    winner = search.ranked[0].trial
    trial = bench.trial(winner.recipe, bench.fits.attempt(winner.recipe), winner.kind)
    return rows_of(bench.baseline, [trial], search.gap_shown)[0]
