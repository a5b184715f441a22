"""Cross-fitting many recipes, here and in worker processes. A failure stops only its own recipe."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import Any

import pandas as pd
from loky import ProcessPoolExecutor, cpu_count

from edufair_core.cohort.build import Cohort
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.progress import CancelledError, Progress
from edufair_core.scoring.folds import Split
from edufair_core.scoring.scores import CrossFit, Scores
from edufair_core.study import Study
from edufair_core.tables.columns import Table

Result = list[Scores] | str
"""The scores of each repeat, or why there are none."""

# Workers take seconds to start, which a small logistic comparison does not repay.
_ROWS_FOR_WORKERS = 1000
_MOST_DEFAULT_WORKERS = 8
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Fits:
    """One `CrossFit` for each repeat."""

    def __init__(
        self, cohort: Cohort, study: Study, repeats: Sequence[Sequence[Split]], progress: Progress
    ) -> None:
        self.cohort, self.study, self.repeats = cohort, study, repeats
        self._fits = [
            CrossFit(cohort, study.updated(seed=(study.seed + index) % 2**31), splits, progress)
            for index, splits in enumerate(repeats)
        ]

    def scores(self, recipe: Recipe) -> list[Scores]:
        return [replace(fit.scores(recipe), folds=(), encodings=()) for fit in self._fits]

    def attempt(self, recipe: Recipe) -> Result:
        try:
            return self.scores(recipe)
        except CancelledError:
            raise
        except Exception as error:
            return _reason(error)


def _reason(error: BaseException) -> str:
    """Only EduFair's own messages are passed on: a library's can quote a student's value."""
    if isinstance(error, InputError):
        return str(error)
    return f"It failed on these data ({type(error).__name__})."


def run(
    fits: Fits, recipes: Sequence[Recipe], jobs: int | None, progress: Progress
) -> Generator[tuple[Recipe, Result], None, None]:
    """Results as they finish. Post-processors stay here, where the plain model is at hand."""
    cohort = fits.cohort
    remote = [
        r
        for r in recipes
        if r.training_steps and not r.slow_step and not r.obstacle(cohort, fits.study)
    ]
    if jobs is None:
        small = (
            len(cohort) * len(fits.repeats) < _ROWS_FOR_WORKERS and fits.study.learner == "logistic"
        )
        jobs = 1 if small or len(remote) < 4 else min(cpu_count(), _MOST_DEFAULT_WORKERS)
    if min(jobs, len(remote)) < 2:
        remote = []
    yield from ((recipe, fits.attempt(recipe)) for recipe in recipes if recipe not in remote)
    if not remote:
        return

    # A pool of its own, unlike joblib's shared one, can be killed without harming another visitor.
    # The rows travel through pipes, never through files, and the table stays here.
    slim = replace(cohort, table=Table(pd.DataFrame()), identifier=None)
    pool = ProcessPoolExecutor(min(jobs, len(remote)), env=_ONE_THREAD)
    try:
        pending: dict[Future[Any], Recipe] = {
            pool.submit(_attempt, slim, fits.study, fits.repeats, recipe): recipe
            for recipe in remote
        }
        while pending:
            progress.check()
            for done in wait(pending, timeout=0.2, return_when=FIRST_COMPLETED).done:
                error = done.exception()
                yield pending.pop(done), _reason(error) if error else done.result()
    finally:
        pool.shutdown(kill_workers=True)


def _attempt(
    cohort: Cohort, study: Study, repeats: Sequence[Sequence[Split]], recipe: Recipe
) -> Result:
    return Fits(cohort, study, repeats, Progress()).attempt(recipe)
