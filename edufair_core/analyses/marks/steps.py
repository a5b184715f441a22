"""The steps of an audit of marks, as tasks of the one `Analysis`."""

from functools import partial

from edufair_core.analyses.marks.audit import judge_marks, measure_marks
from edufair_core.analyses.marks.pass_mark import audit_pass_mark
from edufair_core.analyses.marks.scores import baseline_marks, chosen_remedy, fitted_marks
from edufair_core.analysis import Analysis
from edufair_core.auditing.result import Audit
from edufair_core.auditing.verdicts.no_verdict import why_unsound
from edufair_core.errors import InputError
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.tasks import Task
from edufair_core.study import Study
from edufair_core.study.steps import Step


def _plain_study(analysis: Analysis) -> Study:
    return analysis.audited_study.without("debias", "debias_settings")


def _scoring(analysis: Analysis) -> Task[Scores]:
    work = partial(baseline_marks, analysis.cohort, _plain_study(analysis).without("debias_for"))
    return Task("scores", analysis.scores_key, work)


def mark_audit(analysis: Analysis) -> Audit:
    """Return the audit of the model as it stands."""
    return _audit(analysis, "", _scoring(analysis))


def remedied_audit(analysis: Analysis) -> Audit | None:
    """Return the audit after the study's remedy, if it has one."""
    if not (remedy := chosen_remedy(analysis.cohort, analysis.study)):
        return None
    if reason := why_unsound(mark_audit(analysis)):
        raise InputError(f"No remedy can be applied, because {reason}. Settle that first.")
    return audit_with(analysis, remedy)


def audit_with(analysis: Analysis, remedy: str, role: str = "applied ") -> Audit:
    """Return the audit after a remedy for the study's `debias_for`, on the model's own folds.

    The fit is shared by all `role`s, each of which keeps its own verdicts.
    """
    cohort, study = analysis.cohort, _plain_study(analysis)
    baseline = analysis.run(_scoring(analysis))
    key = baseline, study.read_by(Step.GROUPS), cohort.grouping(study.debias_for).name
    work = partial(fitted_marks, cohort, study, remedy, baseline=baseline)
    return _audit(analysis, f"{role}{remedy} ", Task(f"{remedy} scores", key, work))


def pass_mark_audit(analysis: Analysis, audit: Audit, name: str = "pass mark") -> Audit | None:
    if audit.study.pass_mark is None or why_unsound(audit):
        return None
    return analysis.run(Task(name, audit, partial(audit_pass_mark, audit)))


def _audit(analysis: Analysis, prefix: str, scoring: Task[Scores]) -> Audit:
    cohort, study, scores = analysis.cohort, _plain_study(analysis), analysis.run(scoring)
    key = scores, study.read_by(Step.RANKING)
    work = partial(measure_marks, cohort, scores, study)
    measured = analysis.run(Task(f"{prefix}ranking", key, work))
    key_of_verdicts = measured, study
    return analysis.run(
        Task(f"{prefix}audit", key_of_verdicts, lambda _: judge_marks(measured, study), quick=True)
    )
