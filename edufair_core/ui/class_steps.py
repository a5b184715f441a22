"""The steps of an audit of many classes, keyed like those of any other."""

from functools import partial
from typing import cast

from edufair_core.classes.audit import ClassAudit, decide_classes, rank_classes
from edufair_core.classes.explanation import ClassExplanation, explain_classes
from edufair_core.classes.models import ClassModels, compare_class_models
from edufair_core.classes.scores import class_scores
from edufair_core.ui import steps
from edufair_core.ui.jobs import Job, await_result
from edufair_core.ui.session import Workspace


def audit(work: Workspace) -> ClassAudit:
    built, study = steps.cohort(work), steps.audited(work).without("debias")
    scores = work.result(
        "class scores", steps.scores_key(study, built), partial(class_scores, built, study)
    )
    rankings = work.result(
        "class ranking", steps.ranking_key(study), partial(rank_classes, built, scores, study)
    )
    return work.result(
        "class audit", study, lambda _: decide_classes(built, scores, rankings, study)
    )


def start_models(work: Workspace) -> Job[ClassModels]:
    found, work.extras.models_compared = audit(work), True
    return work.job("class models", found.scores, partial(compare_class_models, found))


def models(work: Workspace) -> ClassModels:
    return await_result(start_models(work), partial(work.drop, "class models"))


def explanation(work: Workspace) -> ClassExplanation:
    found = audit(work)
    return work.result("class shap", (found.cohort, found.scores), partial(explain_classes, found))


def finished_models(work: Workspace, found: ClassAudit) -> ClassModels | None:
    return cast(ClassModels | None, work.finished("class models", found.scores))
