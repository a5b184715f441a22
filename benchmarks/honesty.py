"""False alarms, coverage and power of the audit: python -m benchmarks.honesty"""

import argparse
import sys

from joblib import Parallel, delayed

from benchmarks import school_data, simulation
from benchmarks.real_data import HSB, PISA_2003
from edufair_core import Study, read_table
from edufair_core.vocabulary import USES

# Coverage over fewer data sets than this is too noisy to report.
LEAST_JUDGED = 100
MOST_ALARMS, LEAST_COVERAGE, LEAST_POWER = 0.075, 0.9, 0.85


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def two_groups(options, parallel):
    outcomes = parallel(
        delayed(simulation.simulate)(case, options.runs, options.resamples, seed)
        for seed, case in enumerate(simulation.CASES)
    )
    header(
        *(
            "Case",
            "p ≤ 0.05",
            "Verdict: gap",
            "Headline: gap",
            "Chance ÷ true median",
            "Covers ABROCA",
        ),
        *("AUC difference", "FNR difference", "FPR difference", "Selection ratio"),
    )
    for case, outcome in zip(simulation.CASES, outcomes, strict=True):
        shares = [hit / n if n >= LEAST_JUDGED else None for hit, n in outcome.coverage.values()]
        row(
            case.name,
            f"{outcome.significant:.1%}",
            f"{outcome.gap_verdicts:.1%}",
            f"{outcome.gap_headlines:.1%}" if case.has_gap or case.alike else "–",
            "–" if case.has_gap else f"{outcome.chance_over_median:.2f}",
            *("–" if share is None else f"{share:.1%}" for share in shares),
        )
        alarms = max(outcome.significant, outcome.gap_headlines if case.alike else 0)
        too_many_alarms = not case.has_gap and alarms > MOST_ALARMS
        too_weak = case.name.endswith("0.66, 500 each") and outcome.gap_verdicts <= LEAST_POWER
        if too_many_alarms or too_weak or any(s is not None and s < LEAST_COVERAGE for s in shares):
            yield case.name


def headlines(options, parallel):
    outcomes = parallel(
        delayed(school_data.simulate)(case, options.runs, options.resamples, seed)
        for seed, case in enumerate(school_data.CASES)
    )
    header(
        *("Case", *(f"Gap: {use}" for use in USES), "ABROCA alone", "Covers ABROCA"),
        *("FNR difference", "FPR difference", "Selection ratio"),
    )
    for case, (alarms, coverage) in zip(school_data.CASES, outcomes, strict=True):
        row(case.name, *(f"{share:.1%}" for share in (*alarms.values(), *coverage.values())))
        if max(alarms.values()) > MOST_ALARMS or min(coverage.values()) < LEAST_COVERAGE:
            yield case.name


def strata(options, parallel):
    cases = school_data.MODULE_CASES
    shares = parallel(
        delayed(school_data.simulate_modules)(name, options.runs // 2, use, seed)
        for seed, name in enumerate(cases)
        for use in USES
    )
    header("Case", *(f"Reported: {use}" for use in USES))
    for name, (*_, planted) in cases.items():
        found = [next(shares) for _ in USES]
        row(name, *(f"{share:.1%}" for share in found))
        if min(found) < 0.9 if planted else max(found) > MOST_ALARMS:
            yield name


def real_schools(options, parallel):
    pisa = read_table(PISA_2003)
    cases = {
        "High School and Beyond": (read_table(HSB), "School", Study(outcome="MathAch", below=8)),
        "Germany in PISA 2003": (
            pisa[pisa["country"] == "DEU"],
            "school_id",
            Study(outcome="math", below=420, features=["escs", "read"]),
        ),
    }
    counts = parallel(
        delayed(school_data.schools_by_lot)(table, column, study.updated(use=use), 100)
        for table, column, study in cases.values()
        for use in USES
    )
    header("Schools dealt by lot", *(f"Gaps in 100: {use}" for use in USES))
    for name in cases:
        found = [next(counts) for _ in USES]
        row(name, *map(str, found))
        if max(found) > 8:
            yield name


PARTS = {part.__name__: part for part in (two_groups, headlines, strata, real_schools)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--resamples", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    missed = []
    for part in options.part or PARTS:
        missed += PARTS[part](options, Parallel(options.jobs, return_as="generator"))
    print(f"\nTargets missed: {'; '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
