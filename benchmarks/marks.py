"""Predicted marks: false alarms and power in simulation, speed, and the ELLIPSE essays."""

import resource
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.real_data import ESSAYS
from edufair_core import Study, audit, read_table
from edufair_core.analyses.marks.audit import judge_marks, measure_marks
from edufair_core.analyses.marks.scores import baseline_marks
from edufair_core.analyses.marks.sentences import has_level_gap
from edufair_core.analysis import Analysis
from edufair_core.runtime.progress import Progress

STUDY = Study(outcome="mark", score="machine", groups=["g"], id="", cluster="")
RUNS = 1000
MOST_ALARMS, LEAST_POWER = 0.075, 0.9
# Two raters with errors of this size agree at r = 0.81.
_RATER_NOISE = np.sqrt(1 / 0.81 - 1)
Case = Callable[[np.random.Generator], pd.DataFrame]


def simulated_marks(
    rng: np.random.Generator, sizes: tuple[int, ...], ahead: float = 0.0
) -> pd.DataFrame:
    """A rater and a scorer each see ability through noise. The first group is `ahead` in it."""
    group = np.repeat(list("abcdefgh")[: len(sizes)], sizes)
    ability = rng.normal(size=len(group)) + ahead * (group == "a")
    mark, machine = 10 + ability + _RATER_NOISE * rng.normal(size=(2, len(group)))
    return pd.DataFrame({"g": group, "mark": mark, "machine": machine})


def unequal_spreads(rng: np.random.Generator) -> pd.DataFrame:
    table = simulated_marks(rng, (50, 450))
    errors = (table.machine - table.mark) * np.where(table.g == "a", 2, 1)
    return table.assign(machine=table.mark + errors)


def coarse(rng: np.random.Generator, sizes: tuple[int, ...]) -> pd.DataFrame:
    table = simulated_marks(rng, sizes)
    return table.assign(**{name: table[name].round().clip(9, 12) for name in ("mark", "machine")})


def in_schools(rng: np.random.Generator) -> pd.DataFrame:
    """Twelve unequal schools differ in their mix of groups, and in how strictly they mark each."""
    table = simulated_marks(rng, (600,))
    school = rng.choice(12, len(table), p=rng.dirichlet(np.full(12, 4)))
    second = rng.random(len(table)) < rng.uniform(0.2, 0.8, 12)[school]
    strictness = rng.normal(0, 0.2, 12)[school] + rng.normal(0, 0.1, (12, 2))[school, second * 1]
    return table.assign(g=np.where(second, "b", "a"), school=school, mark=table.mark + strictness)


def shifted(rng: np.random.Generator) -> pd.DataFrame:
    table = simulated_marks(rng, (300, 300))
    return table.assign(machine=table.machine - 0.25 * table.mark.std() * (table.g == "a"))


UNBIASED: dict[str, Case] = {
    "200 and 800, half a standard deviation apart": lambda r: simulated_marks(r, (200, 800), -0.5),
    "four whole marks, 100 and 300": lambda rng: coarse(rng, (100, 300)),
    "four whole marks, 12 and 200": lambda rng: coarse(rng, (12, 200)),
    "groups of 15, 30, 60 and 200": lambda rng: simulated_marks(rng, (15, 30, 60, 200)),
    "twelve schools": in_schools,
}


def gap_shares(case: Case, runs: int) -> tuple[float, float]:
    """Return how often the verdict is "gap", and how often there is one in mean error."""
    found = []
    for seed in range(runs):
        table = case(np.random.default_rng(seed))
        # Numbers are read several times faster than words.
        table["g"] = pd.factorize(table.g)[0]
        study = STUDY.updated(cluster="school") if "school" in table else STUDY
        cohort, progress = Analysis.of_frame(table, study).cohort, Progress()
        measured = measure_marks(cohort, baseline_marks(cohort, study, progress), study, progress)
        (attribute,) = judge_marks(measured, study).attributes
        found.append((attribute.verdict == "gap", has_level_gap(attribute)))
    any_gap, in_mean_error = np.mean(found, axis=0).tolist()
    return any_gap, in_mean_error


def simulations(runs: int) -> bool:
    shares = {name: gap_shares(case, runs) for name, case in UNBIASED.items()}
    spreads, power = gap_shares(unequal_spreads, runs), gap_shares(shifted, runs)
    others = {"50 with twice the errors of 450": spreads, "a shift of 0.25": power}
    for name, (any_gap, in_mean_error) in (shares | others).items():
        print(f"{name}: a gap in {any_gap:.1%}, one in mean error in {in_mean_error:.1%}")
    alarms = max(spreads[1], *(any_gap for any_gap, _ in shares.values()))
    return alarms <= MOST_ALARMS and power[1] >= LEAST_POWER


def speed(rows: int) -> float:
    """Return the CPU seconds from a table to its JSON, with two columns and their intersection."""
    rng = np.random.default_rng(0)
    table = simulated_marks(rng, (rows // 2, rows // 2)).assign(h=rng.choice([*"wxyz"], rows))
    start = time.process_time()
    audit(table, Study(outcome="mark", score="machine", groups=["g", "h"])).to_json()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{rows:,} students: {seconds:.2f} CPU s, peak {peak:.2f} GB")
    return seconds


def essays() -> None:
    path, study = ESSAYS
    result = audit(read_table(path), study.without("at_least"), explain=True, options=True)
    overall = result.to_dict()["overall"]
    print(*result.findings, sep="\n")
    print({key: overall[key] for key in ("qwk", "rmse", "exact_agreement", "adjacent_agreement")})


if __name__ == "__main__":
    speed(1000)
    in_time = [speed(100_000) <= 1, speed(1_000_000) <= 10]
    honest = simulations(RUNS)
    if ESSAYS[0].exists():
        essays()
    sys.exit(not (honest and all(in_time)))
