"""Changing choices that affect others, so that switching back loses nothing."""

from typing import Any

import numpy as np

from edufair_core.cohort.cohort import Cohort
from edufair_core.data.roles.suggestion import suggest_positive, suggest_study
from edufair_core.errors import InputError
from edufair_core.modelling.fitted.opening import model_file
from edufair_core.ui.shell import undo
from edufair_core.ui.state import steps
from edufair_core.ui.state.session import Question, Rule, Source, Upload, Workspace
from edufair_core.vocabulary import LEARNERS, MODEL_FILE, Learner, OutcomeType

NO_RULE: dict[str, Any] = {
    "positive": (),
    "below": None,
    "at_least": None,
    "outcome_type": None,
    "second_rater": None,
    "mark_scale": (),
    "mark_tolerance": None,
}
_PLAIN_SCORE: dict[str, Any] = {
    "score_order": (),
    "reverse_score": False,
    "confirm_direction": False,
    "cutoff": None,
    "rescale": None,
}
_MOST_VALUES_OF_A_CATEGORY = 5


def mark_as_guesses(work: Workspace) -> None:
    """Mark the outcome, groups and scores as guesses. Call this after suggesting a study."""
    study = work.study
    answers: dict[Question, object] = {
        "outcome": study.outcome or study.resilience,
        "groups": study.groups,
        "scores": study.score,
    }
    work.guessed = frozenset(question for question, answer in answers.items() if answer)
    work.asked_rule = _usual_rule(work)


def may_be_mark(work: Workspace, name: str) -> bool:
    return work.table.type_of(name, work.study.types) == "number" and work.table[name].distinct > 2


def _usual_rule(work: Workspace) -> Rule | None:
    name, score = work.study.outcome, work.table.find(work.study.score or "")
    # Beside a column of predicted marks there is no pass mark to wait for.
    if name and may_be_mark(work, name) and score and np.nanmax(score.numbers, initial=0) > 1:
        return None
    if name and may_be_mark(work, name) and work.table[name].distinct > _MOST_VALUES_OF_A_CATEGORY:
        return "below"
    return "positive"


def outcome_column(work: Workspace, name: str | None) -> None:
    work.set_aside(("rule of", work.study.outcome), *NO_RULE)
    work.aside["asked of", work.study.outcome] = {"rule": work.rule}
    if ("rule of", name) in work.aside:
        work.change(outcome=name, **work.aside["rule of", name])
        work.asked_rule = work.aside["asked of", name]["rule"]
        return
    guess = suggest_positive(work.table[name]) if name else {}
    work.change(outcome=name, **(NO_RULE | guess))
    work.asked_rule = _usual_rule(work)
    if guess:
        work.guessed |= {"outcome"}


def other_rule(work: Workspace, rule: Rule | None, kind: OutcomeType | None = None) -> None:
    """Switch to another kind of outcome. "below" is any pass mark, and a `kind` needs no rule."""
    name, leaving = work.study.outcome, "below" if work.rule == "at_least" else work.rule
    left = leaving or ("number" if work.predicts_marks else "classes")
    work.set_aside(("kind of", name, left), *NO_RULE)
    work.change(**work.aside.get(("kind of", name, rule or kind), NO_RULE) | {"outcome_type": kind})
    work.asked_rule = rule
    work.guessed -= {"outcome"}


def fill_rule(work: Workspace, rule: Rule, value: object) -> None:
    """Set the positive values or the pass mark. If it is left empty, the audit waits."""
    work.change(**(NO_RULE | {rule: value}))
    work.asked_rule = rule
    work.guessed -= {"outcome"}


def resilience(work: Workspace, on: bool) -> None:
    first_time: dict[str, Any] = {"resilience": {} if on else None}
    leaving = ("outcome", *NO_RULE) if on else ("resilience",)
    work.set_aside(("resilience", not on), *leaving)
    work.change(**(first_time | work.aside.get(("resilience", on), {})))


def score_column(work: Workspace, name: str | None) -> None:
    """Audit this column's scores. With None, the column is still to be chosen."""
    _leave_score(work)
    if name in (former := former_scores(work)):
        learn_from(work, name)
    elif name is not None:
        # One that has only made way for another column was a mistake.
        for column in set(former) - {suggest_study(work.table).score}:
            learn_from(work, column)
    work.awaits_scores = name is None
    _enter_score(work, name)


def supplied_scores(work: Workspace, supplied: bool) -> None:
    if supplied:
        work.set_aside("learner", "model")
        score_column(work, work.view.get("last score"))
        return
    work.view["last score"] = work.study.score
    _leave_score(work)
    work.awaits_scores = False
    _enter_score(work, None)
    work.change(**work.aside.get("learner", {}))


def audit_column_instead(work: Workspace, name: str) -> None:
    """Turn from a trained model to the scores in this column."""
    score_source(work, "column")
    score_column(work, name)


def score_source(work: Workspace, source: Source) -> None:
    """Switch the source by way of a trained model, whose own choices are set aside and restored."""
    if work.score_source == "fitted":
        work.set_aside("fitted model", "fitted", *_PLAIN_SCORE)
        _enter_score(work, None)
        work.change(fitted=None, **work.aside.get("learner", {}))
    elif work.score_source == "column":
        supplied_scores(work, False)
    if source == "column":
        supplied_scores(work, True)
    elif source == "fitted":
        work.set_aside("learner", "model")
        _leave_score(work)
        own = work.aside.get("fitted model", _PLAIN_SCORE | {"fitted": {}})
        work.change(**(own | ({"cutoff": None} if work.study.flag_share else {})))


def model_upload(work: Workspace, content: bytes, name: str) -> None:
    """Audit this model. A file that is refused at first sight leaves the old one in place."""
    model_file(name, content)
    if (old := work.files.get(MODEL_FILE)) and old.content != content:
        undo.offer(f'"{name}" has replaced the model "{old.name}".')
        work.change(trained_on_these=None, confirm_direction=False)
    work.replace_table(work.table)
    work.files = work.files | {MODEL_FILE: Upload(name, content)}


def add_rival_model(work: Workspace, content: bytes, name: str) -> None:
    """Compare this model too. It fills a place that a loaded study has left open, if any."""
    model_file(name, content)
    files, audited = work.rival_files, work.study.fitted and work.files.get(MODEL_FILE)
    for same in (own for own in (audited, *files) if own and own.content == content):
        raise InputError(f'"{name}" is the same file as "{same.name}", which is compared already.')
    if len(files) == len(work.study.rival_models):
        work.change(rival_models=[*work.study.rival_models, {}])
    work.extras.rival_models = (*files, Upload(name, content))
    work.drop_all()


def remove_rival_model(work: Workspace, place: int) -> None:
    files, choices = work.rival_files, work.study.rival_models
    work.extras.rival_models = (*files[:place], *files[place + 1 :])
    work.change(rival_models=[*choices[:place], *choices[place + 1 :]])
    work.drop_all()


def adopt_learner(work: Workspace, learner: Learner, flag_share: float | None) -> None:
    """Train this learner. If it replaces a column's scores, it flags the same share of students."""
    if not work.study.trains:
        score = work.study.score
        replaced = f'the scores in "{score}"' if score else "the fitted model"
        undo.offer(f"{LEARNERS[learner]} has replaced {replaced}.")
        score_source(work, "trained")
        work.change(flag_share=flag_share)
    work.change(model=learner)


def former_scores(work: Workspace) -> list[str]:
    """Return the columns that are left out only because they have served as a model's scores."""
    return [name for name in work.view.get("former scores", ()) if name in work.study.exclude]


def learn_from(work: Workspace, name: str) -> None:
    work.view["former scores"] = [other for other in former_scores(work) if other != name]
    work.change(exclude=[other for other in work.study.exclude if other != name])


def is_no_score(work: Workspace, name: str) -> None:
    """Let a model learn from a column that has served as scores, or that looks like them."""
    learn_from(work, name)
    work.change(not_scores=[*work.study.not_scores, name])


def _leave_score(work: Workspace) -> None:
    """Set the score column's choices aside, and keep it out of a new model's features.

    A column that was neither suggested nor audited was picked by mistake, and is not excluded.
    """
    name = work.study.score
    work.set_aside(("score", name), *_PLAIN_SCORE)
    if name is None or name in work.study.exclude:
        return
    if name == suggest_study(work.table).score or steps.has_audited(work, name):
        work.view["former scores"] = [*former_scores(work), name]
        work.change(exclude=[*work.study.exclude, name])


def _enter_score(work: Workspace, name: str | None) -> None:
    own = work.aside.get(("score", name), _PLAIN_SCORE)
    # A capacity holds for any score, and a cut-off would displace it.
    work.change(score=name, **(own | ({"cutoff": None} if work.study.flag_share else {})))


def attributes(work: Workspace, **changes: Any) -> None:
    """Change the sensitive columns, or switch their intersection on or off."""
    study = work.study.updated(**changes)
    names = [*study.groups]
    if study.intersect:
        names.append(" × ".join(study.groups))
    references = {**work.aside.get("references", {}), **study.references}
    work.aside["references"] = references
    work.change(
        **changes,
        references={name: group for name, group in references.items() if name in names},
        debias_for=study.debias_for if study.debias_for in names else None,
    )


def regroup(work: Workspace, **changes: Any) -> None:
    """Change names, bands or types. A reference follows its students if they stay together."""
    references = work.study.references
    before = _cohort(work) if references else None
    work.aside.pop("references", None)
    work.change(**changes, references={})
    if before and (after := _cohort(work)):
        found = {name: _successor(before, after, name) for name in references}
        references = {name: key for name, key in found.items() if key is not None}
    work.change(references=references)


def is_barred_by_reference(work: Workspace) -> bool:
    """Return whether a refused study would run but for a reference group that is gone."""
    if not work.study.references:
        return False
    trial = work.copy()
    trial.change(references={})
    return _cohort(trial) is not None


def _cohort(work: Workspace) -> Cohort | None:
    try:
        return steps.analysis(work).cohort
    except InputError:
        return None


def _successor(before: Cohort, after: Cohort, name: str) -> str | None:
    old, new = ({g.name: g for g in cohort.groupings}.get(name) for cohort in (before, after))
    if old is None or new is None:
        return None
    members = np.isin(after.rows, before.rows[old.codes == old.reference])
    codes = np.unique(new.codes[members])
    return new.keys[codes[0]] if len(codes) == 1 else None
