"""Comparisons where groups are drawn by lot: python -m benchmarks.false_recommendations"""

import sys

import numpy as np
from joblib import Parallel, delayed

from benchmarks.real_data import PORTUGUESE
from edufair_core import compare, read_table
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.vocabulary import USES

RUNS = 40


def outcome(run):
    path, study = PORTUGUESE
    table = read_table(path)
    table["lot"] = np.random.default_rng(run).choice(["heads", "tails"], len(table))
    study = study.updated(groups=["lot"], use=list(USES)[run % len(USES)], seed=run)
    found = compare(table, study, jobs=1).results.of(COMPARISON)
    best = min(row.gap.after.value for row in found.rows if row.ran)
    return bool(found.recommended), best < found.gap.value / 2


def main():
    recommended, halved = np.sum(Parallel(-1)(delayed(outcome)(run) for run in range(RUNS)), axis=0)
    print(
        f"Something was recommended in {recommended} of {RUNS} runs (target: at most {RUNS // 10})."
    )
    print(f"The luckiest method seemed to halve the gap in {halved} of them.")
    return bool(recommended > RUNS // 10)


if __name__ == "__main__":
    sys.exit(main())
