"""False alarms, coverage and power of the audit: python -m benchmarks.honesty"""

import argparse
import sys

from joblib import Parallel, delayed

from benchmarks.simulation import CASES, simulate

# Coverage over fewer data sets than this is too noisy to report.
LEAST_JUDGED = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    outcomes = Parallel(options.jobs, return_as="generator")(
        delayed(simulate)(case, options.runs, options.resamples, seed)
        for seed, case in enumerate(CASES)
    )
    print(
        "| Case | p ≤ 0.05 | Verdict: gap | Chance ÷ true median | Covers ABROCA "
        "| AUC difference | FNR difference | FPR difference | Selection ratio |"
    )
    print("|---" * 9 + "|")
    missed = []
    for case, outcome in zip(CASES, outcomes, strict=True):
        shares = [hit / n if n >= LEAST_JUDGED else None for hit, n in outcome.coverage.values()]
        cells = [
            case.name,
            f"{outcome.significant:.1%}",
            f"{outcome.gap_verdicts:.1%}",
            "–" if case.has_gap else f"{outcome.chance_over_median:.2f}",
            *("–" if share is None else f"{share:.1%}" for share in shares),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
        too_many_alarms = not case.has_gap and outcome.significant > 0.075
        too_weak = case.name.endswith("0.66, 500 each") and outcome.gap_verdicts < 0.9
        if too_many_alarms or too_weak or any(s is not None and s < 0.9 for s in shares):
            missed.append(case.name)
    print(f"\nTargets missed: {'; '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
