"""OULAD: the profile alone, with per-skill counts, and with a tracer's knowledge state."""

import sys
import time

import pandas as pd

from benchmarks.real_data import DATA, OULAD
from edufair_core import audit, read_table

UNTIL = 120
ENROLMENT = ["code_module", "code_presentation", "id_student"]


def tables() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each student's first enrolment in the file, and its assessment results."""
    students = read_table(OULAD[0]).drop_duplicates("id_student")
    results, tasks = (
        read_table(DATA / f"oulad/{n}.csv") for n in ("studentAssessment", "assessments")
    )
    log = results.merge(tasks, on="id_assessment").merge(students[ENROLMENT])
    return students, log[["id_student", "date_submitted", "id_assessment", "score"]]


def main() -> None:
    students, log = tables()
    study = OULAD[1].updated(id="id_student", groups=["gender", "disability"], intersect=False)
    print("| Features | Students | AUC | ABROCA, gender | ABROCA, disability | Seconds |")
    for tracer in ("counts", None, *(sys.argv[1:] or ("dkt+", "dkt"))):
        started = time.perf_counter()
        if tracer:
            activity = {
                "order": "date_submitted",
                "pass_mark": 70,
                "until": UNTIL,
                "tracer": tracer,
            }
            result = audit(students, study.updated(activity=activity), activity=log)
            with_a_log = students.iloc[result.original.cohort.rows]
        else:
            result = audit(with_a_log, study)
        found = result.original
        gaps = [f"{a.others[0].gaps['abroca'].estimate.value:.3f}" for a in found.attributes]
        print(
            f"| {tracer or 'profile alone'} | {found.overall.n:,} | "
            f"{found.overall.figures['auc'].value:.4f} | {' | '.join(gaps)} | "
            f"{time.perf_counter() - started:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
