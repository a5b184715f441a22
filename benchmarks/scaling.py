"""Time and memory from 6,500 to 65,000 simulated students, for each step and each debiaser."""

import sys
import tracemalloc
from time import perf_counter

from edufair_core import audit
from edufair_core.analyses.sources.diagnose import diagnose
from edufair_core.data.examples.catalogue import EXAMPLES, PLANTED
from edufair_core.data.examples.school import simulated_school
from edufair_core.data.table import Table
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.scores import CrossFit, baseline_scores
from edufair_core.prepare.handover import build_cohort
from edufair_core.runtime.progress import Progress

SIZES = (6_500, 65_000)
STUDY = EXAMPLES["simulated"].study
MOST_GROWTH, MOST_SECONDS_OF_SEARCH = 12, 5
SEARCHES = ("smote-class", "smote-demo", "smote-joint", "fair-balance")


def steps(rows):
    """A debiaser runs on one fold. Embedding projection takes four columns as its vectors."""
    table = simulated_school(PLANTED, rows)
    cohort = build_cohort(Table(table), STUDY)
    scores, split = baseline_scores(cohort, STUDY, Progress()), study_splits(cohort, STUDY)[:1]
    vectors = {name: f"e{n}" for n, name in enumerate(table.select_dtypes("float"))}
    embedded = build_cohort(Table(table.rename(columns=vectors)), STUDY.updated(embedding="e"))

    def fold(method):
        own = embedded if method == "embedding-projection" else cohort
        return lambda: CrossFit(own, STUDY, split, Progress()).scores(Recipe.of(STUDY, [method]))

    return {
        "audit": lambda: audit(table, STUDY).to_dict(),
        "diagnosis": lambda: diagnose(cohort, cohort.groupings, scores, STUDY, Progress()),
        **{method: fold(method) for method in CATALOGUE if method != "debiased-bert"},
    }


def cost(step):
    """The best of three times, and the peak of what Python and NumPy allocate."""
    seconds = []
    for _ in range(3):
        started = perf_counter()
        step()
        seconds.append(perf_counter() - started)
    tracemalloc.start()
    step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak


if __name__ == "__main__":
    (small, large), missed = map(steps, SIZES), []
    print("| Step | Seconds at 65,000 | Time grows | Memory grows |\n|---|---|---|---|")
    for name in sys.argv[1:] or small:
        (short, little), (long, much) = cost(small[name]), cost(large[name])
        print(f"| {name} | {long:.2f} | {long / short:.1f}× | {much / little:.1f}× |", flush=True)
        slow = long > MOST_SECONDS_OF_SEARCH if name in SEARCHES else long > MOST_GROWTH * short
        missed += [name] * (slow or much > MOST_GROWTH * little)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
