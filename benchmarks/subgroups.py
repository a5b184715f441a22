"""False alarms, power and speed of the search for subgroups: python -m benchmarks.subgroups

The part `peers` needs two packages that EduFair does not use. Install them apart from it:

    python -m pip install --no-deps --target peers aif360==0.6.1 sliceline==0.3.0
    PYTHONPATH=peers python -m benchmarks.subgroups --part peers
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from statistics import median
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.honesty import MOST_ALARMS, header, row
from benchmarks.real_data import OULAD, THREE_SCORES
from benchmarks.subgroup_data import GROUPS, PLANTED, WITHOUT_A_GAP, Case
from edufair_core.analyses.subgroups import Mistake, search_subgroups

# The peers get fewer shuffles than EduFair's 999, which favours them in the timing.
PEER_SHUFFLES = 199
LEAST_SPEED_UP, MOST_OULAD_SECONDS = 20, 2
OULAD_COLUMNS = ["gender", "disability", "age_band", "highest_education", "region", "imd_band"]


def timed(work):
    start = process_time()
    result = work()
    return result, process_time() - start


def false_alarms(options):
    header("Case", "A subgroup is named")
    for index, case in enumerate(WITHOUT_A_GAP):
        seeds = range(index * options.runs, (index + 1) * options.runs)
        share = np.mean([bool(case.search(seed).found) for seed in seeds])
        row(case.name, f"{share:.1%}")
        if share > MOST_ALARMS:
            yield case.name


def power_in_clusters(options):
    """There is no target here. It shows what few clusters cost."""
    counts = (0, 6, 12, 30, 150)
    header("Planted", *(f"{count or 'No'} clusters" for count in counts))
    cases = {
        "Three conditions, +30 points, groups of students": Case(planted=3, excess=0.3),
        "One condition, +20 points, groups of whole clusters": Case(
            planted=1, excess=0.2, segregation=GROUPS["groups of whole clusters"]
        ),
    }
    for name, case in cases.items():
        shares = []
        for count in counts:
            searches = [replace(case, clusters=count).search(seed) for seed in range(100)]
            shares.append(np.mean([_worst(search) == case.where for search in searches]))
        row(name, *(f"{share:.0%}" for share in shares))
    return []


def _worst(search):
    return search.found[0].where if search.found else None


def bias_scan(table, suffered, penalty):
    """Return AIF360's best subgroup and its score. It may allow several values of a column."""
    from aif360.detectors import bias_scan

    subset, score = bias_scan(
        table, pd.Series(suffered, dtype=int), None, 1, overpredicted=False, penalty=penalty
    )
    asked = {name: own for name, own in subset.items() if len(own) < table[name].nunique()}
    return {name: own[0] if len(own) == 1 else own for name, own in asked.items()}, score


def sliceline(table, suffered, alpha):
    """Return sliceline's best subgroup and its score."""
    from sliceline.slicefinder import Slicefinder

    finder = Slicefinder(alpha=alpha, k=1, max_l=3, min_sup=10, verbose=False)
    finder.fit(table.to_numpy(), suffered.astype(float))
    if not len(finder.top_slices_):
        return {}, 0.0
    codes = zip(table, finder.top_slices_[0], strict=True)
    where = {name: code for name, code in codes if code is not None}
    return where, finder.top_slices_statistics_[0]["slice_score"]


# The first setting of each is its default.
PEERS = {
    **{f"Bias scan, penalty {p:g}": partial(bias_scan, penalty=p) for p in (1e-17, 1, 2)},
    **{f"sliceline, alpha {a}": partial(sliceline, alpha=a) for a in (0.6, 0.9, 0.95, 0.98, 0.99)},
}


def _tables(case, runs):
    for seed in range(runs):
        columns, (mistake,), _ = case.draw(np.random.default_rng([case.planted, seed]))
        yield pd.DataFrame(columns), mistake.suffered


def _scored(name_one, runs):
    """Give the share of false alarms, then of planted subgroups that were named exactly."""
    shares = [np.mean([name_one(*own) is not None for own in _tables(Case(), runs)])]
    for case in PLANTED:
        shares.append(np.mean([name_one(*own) == case.where for own in _tables(case, runs)]))
    return shares


def _edufair(table, suffered):
    columns = {name: table[name].to_numpy() for name in table}
    return _worst(search_subgroups(columns, [Mistake("", np.ones_like(suffered), suffered)]))


def _with_cut_off(scan, table, suffered):
    """Return the scan as a test at the 5% level. Tables of one design share its cut-off."""
    rng = np.random.default_rng(0)
    scores = [scan(table, rng.permutation(suffered))[1] for _ in range(PEER_SHUFFLES)]
    cut_off = np.quantile(scores, 0.95, method="weibull")

    def name_one(table, suffered):
        where, score = scan(table, suffered)
        return where if score > cut_off else None

    return name_one


def _median_seconds(work):
    return median(timed(partial(work, *own))[1] for own in _tables(PLANTED[-1], 9))


def peers(options):
    if not (find_spec("aif360") and find_spec("sliceline")):
        print(f"\nThe peers are not installed, and were skipped.\n\n{__doc__}")
        return
    header(
        *("Method", "False alarms", *(case.name for case in PLANTED), "Mean"),
        *("One scan", "With its cut-off", "Times EduFair's"),
    )

    def show(name, shares, *times):
        row(name, *(f"{share:.1%}" for share in (*shares, np.mean(shares[1:]))), *times)

    ours, our_seconds = _scored(_edufair, options.peer_runs), _median_seconds(_edufair)
    show("EduFair", ours, "–", f"{our_seconds:.3f} s", "1")
    for name, scan in PEERS.items():
        once = _median_seconds(scan)
        test, seconds = timed(partial(_with_cut_off, scan, *next(_tables(Case(), 1))))
        theirs, seconds = _scored(test, options.peer_runs), seconds + once
        show(name, theirs, f"{once:.3f} s", f"{seconds:.1f} s", f"{seconds / our_seconds:,.0f}")
        for case, own, other in zip(PLANTED, ours[1:], theirs[1:], strict=True):
            if other > own:
                yield f"{case.name} against {name}"
        if seconds < LEAST_SPEED_UP * our_seconds:
            yield f"speed against {name}"


def oulad_search():
    """Return the values of the six columns, and the search of both mistakes ready to run."""
    table = pd.read_csv(OULAD[0])
    values = {name: pd.factorize(table[name], use_na_sentinel=False) for name in OULAD_COLUMNS}
    failing = table["final_result"].isin(OULAD[1].positive).to_numpy()
    flagged = pd.read_parquet(THREE_SCORES)["vendor_a"].to_numpy() >= 0.5
    return {name: own[1] for name, own in values.items()}, partial(
        search_subgroups,
        {name: own[0] for name, own in values.items()},
        [Mistake("missed", failing, ~flagged), Mistake("wrongly flagged", ~failing, flagged)],
        student=table["id_student"].to_numpy(),
    )


def speed(options):
    header("Table", "Candidates", "Found", "Time")
    values, work = oulad_search()
    oulad, seconds = work(), median(timed(work)[1] for _ in range(5))
    row("OULAD, six columns", f"{oulad.candidates:,}", str(len(oulad.found)), f"{seconds:.2f} s")
    if seconds > MOST_OULAD_SECONDS:
        yield "OULAD"

    plain = Case(
        "A million simulated rows, six columns of 80, 2, 3, 4, 5 and 10 values",
        students=1_000_000,
        values=(80, 2, 3, 4, 5, 10),
        planted=2,
        excess=0.1,
    )
    designed = replace(
        plain,
        name="The same with weights, repeated students, 20,000 clusters and two mistakes",
        students=800_000,
        rows_each=1.25,
        weight_spread=0.7,
        clusters=20_000,
        segregation=(1, 0, 0, 0, 0, 0.5),
        two_mistakes=True,
    )
    for case in (plain, designed):
        columns, mistakes, design = case.draw(np.random.default_rng(0))
        search, seconds = timed(partial(search_subgroups, columns, mistakes, **design))
        row(case.name, f"{search.candidates:,}", str(len(search.found)), f"{seconds:.1f} s")

    worst = oulad.found[0]
    who = " and ".join(f"{name} {values[name][code]}" for name, code in worst.where.items())
    print(
        f"\nServed worst in OULAD: {who}. Of {worst.n} students, {worst.rate.value:.0%} are "
        f"{worst.metric}, against {worst.others.value:.0%} of the others."
    )


PARTS = {part.__name__: part for part in (false_alarms, power_in_clusters, peers, speed)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--peer-runs", type=int, default=200)
    options = parser.parse_args()
    missed = []
    with threadpool_limits(1):
        for part in options.part or PARTS:
            missed += PARTS[part](options)
    print(f"\nTargets missed: {'; '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
