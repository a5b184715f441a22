"""Completion in MIDFIELD: python -m benchmarks.midfield_completion"""

import sys

import pandas as pd

from benchmarks.midfield_data import (
    TERMS,
    TOY,
    full_preparation,
    prepared_midfield,
    toy_preparation,
)
from edufair_core import audit
from edufair_core.prepare.transcripts.preparation import changed
from edufair_core.prepare.transcripts.prepared import QUESTIONS

# A plain forest reaches 0.65, so much more means that the outcome has leaked.
MOST_AUC = 0.70


def credits_against_degrees(prepare, spec):
    """How often passed credits give the answer that the table of degrees gives."""
    has_degree = pd.Series(prepare(spec).degrees.row >= 0)
    for credits in (None, 120):
        work = prepare(changed(spec, degree_credits=credits), with_degrees=False)
        completed = work.frame["completed"]
        judged = completed.notna()
        short = work.loads.passed[has_degree] < work.degree_credits
        print(f"\nA degree of {work.degree_credits:g} credits. {work.frame.attrs['notes'][0]}")
        print(
            pd.crosstab(completed.astype("string").fillna("left out"), has_degree.rename("degree"))
        )
        print(f"agreement: {(completed == has_degree)[judged].mean():.1%} of {judged.sum():,}")
        print(f"graduates short of it: {short.sum():,} of {len(short):,} ({short.mean():.1%})")


def shown(estimate):
    return "{value:.3f} ({low:.3f} to {high:.3f})".format(**estimate)


def completion_audit():
    table, study = prepared_midfield()
    print("", *table.attrs["notes"], sep="\n")
    rate = table["completed"].mean()
    print(f"accuracy of the majority: {max(rate, 1 - rate):.3f}")
    print(f"expected accuracy of weighted guessing: {rate**2 + (1 - rate) ** 2:.3f}")
    for model in ("logistic", "random-forest"):
        # The data are public. One student of unknown sex would have the women withheld too.
        own = study.updated(**QUESTIONS["completion"], model=model, cutoff=0.5, min_group_size=1)
        result = audit(table, own).to_dict()
        overall = result["overall"]
        print(
            f"\n{model}:", *(f"{n} {shown(overall[n])}" for n in ("auc", "accuracy", "tpr", "fpr"))
        )
        for attribute in result["attributes"].values():
            for key, group in attribute["groups"].items():
                if group["n"] < 10:
                    continue
                line = f"{key}: n {group['n']:,}, completed {group['outcome_rate']['value']:.3f}"
                line += f", AUC {shown(group['auc'])}"
                if gap := attribute["gaps"].get(key, {}).get("abroca"):
                    line += f", ABROCA {shown(gap)}, chance {gap['chance']:.3f}, {gap['verdict']}"
                print(line, flush=True)
    return overall["auc"]["value"]


if __name__ == "__main__":
    credits_against_degrees(toy_preparation, TOY)
    credits_against_degrees(full_preparation, TERMS)
    sys.exit(completion_audit() > MOST_AUC)
