"""The six learners as regressors, on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.marks.audit import judge_marks, measure_marks
from edufair_core.analyses.marks.charts import intervals_chart
from edufair_core.analyses.marks.scores import fitted_marks
from edufair_core.analyses.marks.steps import mark_audit
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.disclosure.protection import protect
from edufair_core.auditing.measures.mark_wording import in_marks
from edufair_core.auditing.measures.marks import QWK, RMSE
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.data.values.tidying import unique_names
from edufair_core.document.blocks import Paragraph, Table
from edufair_core.document.charts import Interval, IntervalChart
from edufair_core.document.json import Json, estimate_json
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.vocabulary import REGRESSORS, Learner


@dataclass(frozen=True, eq=False)
class MarkModels:
    audits: Mapping[Learner, Audit]
    """The most accurate first."""

    @property
    def sentence(self) -> str:
        (best, first), *_, (_, last) = self.audits.items()
        least, most = (in_marks(own, own.overall.figures[RMSE.key].value) for own in (first, last))
        return (
            f"{REGRESSORS[best]} has the smallest typical error, {least} points; the largest is "
            f"{most}. A small lead could be chance."
        )

    @property
    def chart(self) -> IntervalChart | None:
        rows = [
            Interval(REGRESSORS[own], audit.overall.figures[RMSE.key], [*REGRESSORS].index(own))
            for own, audit in self.audits.items()
        ]
        return intervals_chart("The typical error of each", "Points", rows, None, "")

    @property
    def table(self) -> pd.DataFrame:
        lines = [
            (
                REGRESSORS[learner],
                *(figure.text(audit.overall.figures[figure.key]) for figure in (RMSE, QWK)),
                *(VERDICTS[own.verdict] for own in audit.attributes if not own.crossed),
            )
            for learner, audit in self.audits.items()
        ]
        names = [a.name for a in next(iter(self.audits.values())).attributes if not a.crossed]
        return pd.DataFrame(lines, columns=unique_names(["Model", RMSE.name, QWK.name, *names]))

    def to_dict(self) -> Json:
        rows = [
            {
                "id": learner,
                "name": REGRESSORS[learner],
                **{own.key: estimate_json(audit.overall.figures[own.key]) for own in (RMSE, QWK)},
                "verdicts": {own.name: own.verdict for own in audit.attributes},
            }
            for learner, audit in self.audits.items()
        ]
        return {"models": {"best": rows[0]["id"], "rows": rows}}


def _compare(audit: Audit, progress: Progress) -> MarkModels:
    cohort, audits = audit.cohort, {audit.study.learner: audit}
    if not cohort.score_source.is_trained:
        raise InputError(
            "To compare these marks, add a rival's column or model. To compare the six learners, "
            "have a model trained here."
        )
    for learner in (learner for learner in REGRESSORS if learner not in audits):
        progress.report(f"Training {REGRESSORS[learner]}", len(audits), len(REGRESSORS))
        study, inner = audit.study.updated(model=learner), progress.inner()
        scores = fitted_marks(cohort, study, "", inner)
        audits[learner] = judge_marks(measure_marks(cohort, scores, study, inner), study)
    ranked = sorted(audits.items(), key=lambda item: item[1].overall.figures[RMSE.key].value)
    return MarkModels(dict(ranked))


def _task(analysis: Analysis) -> Task[MarkModels]:
    audit = mark_audit(analysis)
    return Task("models", (audit.scores, audit.study), partial(_compare, audit))


def _section(whole: MarkModels, protected: Protected) -> Section:
    audits = {name: protect(audit, protected.hidden) for name, audit in whole.audits.items()}
    found = replace(whole, audits=audits)
    return Section(
        "models",
        found.to_dict,
        lambda: [Paragraph(found.sentence), Table.of(found.table)],
        [found.sentence],
        run=Run("models", repeats_audit=True),
        printed=lambda: [[found.sentence], found.table],
    )


MARK_MODELS = Topic(_section, _task, "models")
