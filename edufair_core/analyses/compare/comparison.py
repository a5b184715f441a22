"""A whole comparison: singles, then recipes built from them, then a confirmation."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from edufair_core.analyses.compare.combining import combined_recipes
from edufair_core.analyses.compare.leaderboard import Attempt, Comparison, Row, Skipped
from edufair_core.analyses.compare.runner import Fits, Result, Runner
from edufair_core.analyses.options.standard import remedy_name
from edufair_core.analysis import Analysis
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.judging.judge import Aim, RemedyJudge
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.cohort.cohort import Cohort
from edufair_core.debias.base import EncoderDebiaser
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.modelling.folds import FOLDS, Split, splits_of, study_splits
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.study import Study
from edufair_core.study.steps import Step
from edufair_core.vocabulary import LEARNERS

# One student in three is kept from a search, to confirm its winner.
_CONFIRMATION_PARTS = 3


class _Bench:
    """The model as it stands on some splits, against which recipes are judged."""

    def __init__(
        self,
        cohort: Cohort,
        study: Study,
        repeats: Sequence[Sequence[Split]],
        progress: Progress,
        search: "_Bench | None" = None,
        audited: Scores | None = None,
    ) -> None:
        """To confirm a `search`, it keeps to that one's gap and strata."""
        self.fits = Fits(cohort, study, repeats, progress.inner(), audited)
        self._scores = self.fits.scores(Recipe())
        if search:
            study = study.updated(within=[own.column for own in search.aim.attribute.within])
        audit = decide(cohort, rank(cohort, self._scores[0], study, progress), study)
        self._judge = RemedyJudge(audit, [(cohort, own) for own in self._scores])
        target = cohort.grouping(study.debias_for).name
        self.aim: Aim = self._judge.aim(target, search.aim if search else None)
        self._other_aims = [self._judge.aim(a.name) for a in audit.attributes if a.name != target]

    def opening(self) -> Comparison:
        """Return the comparison before any recipe has been tried."""
        unchanged = self._row(Attempt(Recipe(), "The model as it stands", ""), self._scores, ())
        leads = {aim.attribute.name: aim.metric for aim in (self.aim, *self._other_aims)}
        no_verdict = why_no_verdict(self._judge.audit)
        return Comparison(self.fits.study, unchanged, leads, no_verdict=no_verdict)

    def attempt(self, recipe: Recipe, result: Result, kind: str) -> Row | Skipped:
        attempt = Attempt(recipe, remedy_name(recipe, self.fits.study), kind)
        if isinstance(result, str):
            return Skipped(**vars(attempt), reason=result)
        notes = result[0].notes
        if result[0].same_as(self._scores[0]):
            notes = ("It changed nothing.", *notes)
        return self._row(attempt, result, notes)

    def _row(self, attempt: Attempt, repeats: Sequence[Scores], notes: tuple[str, ...]) -> Row:
        judge = self._judge
        after = judge.figures([(self.fits.cohort, own) for own in repeats], self.fits.study)
        return Row(
            **vars(attempt),
            judgement=judge.judge(self.aim, after),
            abroca=judge.change(self.aim, "abroca", after),
            spill_over={
                aim.attribute.name: judge.change(aim, aim.metric, after) for aim in self._other_aims
            },
            notes=notes,
            share_changed=float(np.mean(after.flagged != judge.before.flagged)),
        )


def comparison_task(
    analysis: Analysis,
    methods: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    on_row: Callable[[Comparison], object] | None = None,
    meanwhile: Callable[[], object] | None = None,
) -> Task[Comparison]:
    """`methods` default to the usual ones. `on_row`, or else the progress, gets the rows so far.

    `meanwhile` is other work for this process, to be done while it would wait for workers.
    """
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
    is_pooled = len(analysis.cohorts) > 1

    def compare(progress: Progress) -> Comparison:
        show, at_hand = on_row or progress.show, analysis.keeper.finished(scoring)
        with Runner(jobs, scheduler, meanwhile) as runner:
            under = partial(_compare, cohort, recipes, runner, progress)
            own = under(study, show, at_hand[0] if at_hand else None)
            others = {
                learner: under(study.updated(model=learner), lambda _: None, None)
                for learner in study.learners
                if learner != study.learner and study.trains
            }
        return replace(own, asked=tuple(methods), other_learners=others, first_value_only=is_pooled)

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
    opening = bench.opening()
    attempts: list[Row | Skipped] = []
    name = f"{LEARNERS[study.learner]}: " if study.learners else ""

    def so_far() -> Comparison:
        return replace(opening, attempts=tuple(attempts))

    def extended(kinds: Mapping[Recipe, str]) -> Comparison:
        total = len(attempts) + len(kinds)
        results = runner.run(bench.fits, list(kinds), progress)
        with closing(results):
            for recipe, scores in results:
                attempts.append(bench.attempt(recipe, scores, kinds[recipe]))
                # Whatever order they finish in, they are listed in the same one.
                attempts.sort(key=lambda own: [*recipes.values(), *kinds].index(own.recipe))
                on_row(so_far())
                progress.report(f"{name}{len(attempts)} of {total} finished", len(attempts), total)
        return so_far()

    result = extended(
        {r: "single" if len(r.steps) == 1 else "your recipe" for r in recipes.values()}
    )
    if kept_back is None:
        return result
    built = combined_recipes(result.harmless, study)
    result = extended({recipe: kind for kind, recipe in built.items() if recipe.id not in recipes})
    winner = next((row for row in result.ranked if row in result.harmless), None)
    if winner is None or winner.judgement.size_after >= winner.judgement.size_before:
        return result
    progress.report("Confirming the winner on students kept back", 1)
    check = _Bench(cohort, study, [[kept_back]], progress, bench)
    confirmation = check.attempt(winner.recipe, check.fits.attempt(winner.recipe), winner.kind)
    return replace(result, confirmation=confirmation)


def usual_methods(cohort: Cohort, study: Study) -> list[str]:
    """List the methods to compare. A first phase's need one, and slow ones must be asked for."""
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
    """Return the splits of each repeat and, for a search, its students against the rest."""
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
