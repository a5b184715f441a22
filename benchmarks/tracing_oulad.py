"""OULAD: the profile alone, with per-skill counts, and with a tracer's knowledge state."""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.real_data import DATA, OULAD
from edufair_core import audit, read_table
from edufair_core.analyses.first_phase.section import FIRST_PHASE
from edufair_core.modelling.learners import fit_learner
from edufair_core.modelling.trainer import inputs_of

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


def auc_with(found, part):
    """The same folds and first phase, with the profile and only a part of the log's features."""
    cohort, score = found.cohort, np.empty(len(found.cohort))
    for (split, pipeline), encodings in zip(
        found.scores.folds, found.scores.encodings, strict=True
    ):
        x = pipeline.encode(
            inputs_of(cohort, cohort.groupings[0], np.arange(len(cohort)), encodings)
        )
        (span,) = pipeline.encoder.vector_spans
        x = np.hstack([x[:, : span.start], part(x[:, span], (span.stop - span.start) // 2)])
        model = fit_learner(
            "logistic",
            x[split.train],
            cohort.outcome.positive[split.train],
            cohort.weight[split.train],
            0,
        )
        score[split.test] = model.predict(x[split.test])
    return roc_auc_score(cohort.outcome.positive, score)


def main():
    students, log = tables()
    study = OULAD[1].updated(id="id_student", groups=["gender", "disability"], intersect=False)
    activity = {"order": "date_submitted", "pass_mark": 70, "until": UNTIL}
    counts, traced = (
        audit(students, study.updated(activity=activity | {"tracer": tracer}), activity=log)
        for tracer in ("counts", "dkt+")
    )
    whole = {own: own.main.original.overall.figures["auc"].value for own in (counts, traced)}
    rows = {
        "nothing": auc_with(counts.main.original, lambda x, half: x[:, :0]),
        "overall count and success rate": auc_with(
            counts.main.original, lambda x, half: x[:, [half - 1, -1]]
        ),
        "`counts`: those, and each skill's": whole[counts],
        "the knowledge state of DKT+ alone": auc_with(
            traced.main.original, lambda x, half: x[:, : half - 1]
        ),
        "`dkt+`: the state with the counts of answers": whole[traced],
    }
    print(
        f"{len(traced.main.original.cohort):,} students",
        *traced.results.of(FIRST_PHASE).sentences,
        sep="\n",
    )
    print("| Beside the profile | AUC |\n|---|---|")
    print(*(f"| {name} | {auc:.3f} |" for name, auc in rows.items()), sep="\n")
    return whole[traced] < whole[counts] - 0.01


if __name__ == "__main__":
    sys.exit(main())
