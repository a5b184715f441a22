"""Cross-fitting many recipes, here and on workers. A failure stops only its own recipe."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd
from loky import cpu_count

from edufair_core.cohort.cohort import Cohort
from edufair_core.data.table import Table
from edufair_core.debias.base import ColumnDebiaser
from edufair_core.debias.cards import Slot
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.columns import ColumnEncoder
from edufair_core.modelling.folds import Split
from edufair_core.modelling.room import fits_at_once
from edufair_core.modelling.scores import CrossFit, Scores
from edufair_core.runtime import blas
from edufair_core.runtime.memo import Memo
from edufair_core.runtime.progress import CancelledError, Progress
from edufair_core.runtime.workers import Workers, cluster, local_workers
from edufair_core.study import Study

Result = list[Scores] | str
"""The scores of each repeat, or why there are none."""

# Workers take seconds to start, which a small logistic comparison does not repay.
_ROWS_FOR_WORKERS = 1000
_MOST_DEFAULT_WORKERS = 8
_SLOW_SLOTS = {Slot.RESAMPLER, Slot.FITTING}


class Place(NamedTuple):
    """Says which of the recipes a worker's result is for, and which repeat."""

    recipe: int
    repeat: int


class Fits:
    """One `CrossFit` for each repeat. The first reuses the models behind the `audited` scores."""

    def __init__(
        self,
        cohort: Cohort,
        study: Study,
        repeats: Sequence[Sequence[Split]],
        progress: Progress,
        audited: Scores | None = None,
    ) -> None:
        self.cohort, self.study, self.repeats = cohort, study, repeats
        self._fits = [
            CrossFit(cohort, _seeded(study, index), splits, progress, None if index else audited)
            for index, splits in enumerate(repeats)
        ]

    @property
    def encoder(self) -> ColumnEncoder:
        """The first fold's encoder, which says how wide the features are."""
        return self._fits[0].plain[self.repeats[0][0]].encoder

    def scores(self, recipe: Recipe, repeats: slice = slice(None)) -> list[Scores]:
        return [replace(fit.scores(recipe), folds=(), encodings=()) for fit in self._fits[repeats]]

    def attempt(self, recipe: Recipe, repeats: slice = slice(None)) -> Result:
        try:
            return self.scores(recipe, repeats)
        except CancelledError:
            raise
        except Exception as error:
            return _reason(error)

    def attempt_at(self, recipe: Recipe, place: Place) -> tuple[Place, Result]:
        return place, self.attempt(recipe, slice(place.repeat, place.repeat + 1))


def _reason(error: BaseException) -> str:
    """Only EduFair's own messages are passed on: a library's can quote a student's value."""
    if isinstance(error, InputError):
        return str(error)
    return f"It failed on these data ({type(error).__name__})."


class Runner(ExitStack):
    """Its workers start when they are first needed, and serve the whole comparison."""

    def __init__(
        self, jobs: int | None, scheduler: str | None, meanwhile: Callable[[], object] | None = None
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"The number of jobs must be 1 or more, and is {jobs}.")
        super().__init__()
        self._jobs, self._meanwhile = jobs, meanwhile
        self._workers: Workers | None = None
        self._takes_part = False
        self._send = self.enter_context(cluster(scheduler)) if scheduler else None

    def run(
        self, fits: Fits, recipes: Sequence[Recipe], progress: Progress
    ) -> Generator[tuple[Recipe, Result], None, None]:
        """Results as they finish. Post-processors stay here, where the plain model is at hand."""
        remote = [
            recipe
            for recipe in recipes
            if recipe.training_steps
            # Workers have no table, from which such a post-processor reads its columns.
            and not isinstance(recipe.post_processor, ColumnDebiaser)
            and not (recipe.slow_step or recipe.obstacle(fits.cohort, fits.study))
        ]
        repeats = range(len(fits.repeats))
        processes = self._processes(fits, len(remote) * len(repeats))
        if processes < 2 and not (self._send or self._workers):
            remote = []
        local = ((recipe, fits.attempt(recipe)) for recipe in recipes if recipe not in remote)
        if not remote:
            yield from local
            return
        progress.wait_for_room()
        remote = _quick_and_slow_in_turn(remote)
        tasks = [(own, Place(n, repeat)) for n, own in enumerate(remote) for repeat in repeats]
        found: dict[int, dict[int, Result]] = {}
        workers, there = self._started(fits, processes), partial(_attempt, fits.study)
        here = fits.attempt_at if self._takes_part else None
        results = workers.results(there, tasks, progress, here)
        yield from local
        if self._meanwhile:
            self._meanwhile()
            self._meanwhile = None
        for (number, repeat), result in results:
            found.setdefault(number, {})[repeat] = result
            if len(found[number]) == len(repeats):
                yield remote[number], _joined([own for _, own in sorted(found.pop(number).items())])

    def _processes(self, fits: Fits, tasks: int) -> int:
        rows = len(fits.cohort) * len(fits.repeats)
        small = tasks < 4 or (rows < _ROWS_FOR_WORKERS and fits.study.learner == "logistic")
        if self._jobs or small:
            return min(tasks, self._jobs or 1)
        room = fits_at_once(fits.encoder, len(fits.repeats[0][0].train), fits.study.learner)
        return min(tasks, room, cpu_count(), _MOST_DEFAULT_WORKERS)

    def _started(self, fits: Fits, processes: int) -> Workers:
        if self._workers is None:
            # The table, and with it the students' identifiers, stays here.
            slim = replace(fits.cohort, table=Table(pd.DataFrame()), identifier=None)
            data = _Data(slim, fits.repeats)
            if self._send:
                self._workers = self._send(data)
            else:
                # One more worker would spend longer on its imports than it saves on logistic fits.
                self._takes_part = self._jobs is None and fits.study.learner == "logistic"
                count = processes - self._takes_part
                self._workers = self.enter_context(local_workers(count, data))
        return self._workers


@dataclass(frozen=True, eq=False)
class _Data:
    cohort: Cohort
    repeats: Sequence[Sequence[Split]]
    fits: Memo = field(default_factory=lambda: Memo(1))
    """A worker keeps its `Fits` here, so that recipes share each fold's features."""


def _quick_and_slow_in_turn(recipes: Sequence[Recipe]) -> list[Recipe]:
    """Order the recipes so that rows are judged while others are fitted, and workers end together.

    Methods that resample or take charge of the fitting are the slow ones. The latter go first.
    """
    slow = [recipe for recipe in recipes if _SLOW_SLOTS & {card.slot for card in recipe.cards}]
    pairs = zip_longest((recipe for recipe in recipes if recipe not in slow), reversed(slow))
    return [recipe for pair in pairs for recipe in pair if recipe]


def _joined(repeats: Sequence[Result]) -> Result:
    reasons = (own for own in repeats if isinstance(own, str))
    return next(reasons, None) or [own[0] for own in repeats if not isinstance(own, str)]


def _attempt(study: Study, data: _Data, recipe: Recipe, place: Place) -> tuple[Place, Result]:
    fits = data.fits.get(study.learner, lambda: Fits(data.cohort, study, data.repeats, Progress()))
    with blas.one_thread():
        return fits.attempt_at(recipe, place)


def _seeded(study: Study, repeat: int) -> Study:
    return study.updated(seed=(study.seed + repeat) % 2**31)
