"""Turning an audit into a model that can score new students."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.auditing.result import Audit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping, GroupRule, apply_rules
from edufair_core.cohort.inputs.feature_choice import with_other_columns
from edufair_core.cohort.inputs.sources import Log, Source
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.modelling.encoders.columns import NumberColumn
from edufair_core.modelling.encoders.contract import Encoded
from edufair_core.modelling.encoding import Encodings, tracer_of
from edufair_core.modelling.pipeline import Pipeline
from edufair_core.modelling.saved.blurring import StudentMinimum
from edufair_core.modelling.saved.encoders import SourceReader
from edufair_core.modelling.saved.final_training import FinalTraining
from edufair_core.modelling.saved.model import SavedModel
from edufair_core.modelling.saved.usual_values import UsualValues
from edufair_core.modelling.scores import Scores
from edufair_core.modelling.set_aside import everyone_scored, with_rows_set_aside
from edufair_core.modelling.trainer import inputs_of
from edufair_core.runtime.progress import Progress
from edufair_core.stats.round_numbers import nobodys_cutoff
from edufair_core.study import Study
from edufair_core.vocabulary import LEARNERS

REMEMBERS = (
    "This model can remember some of the students that it was trained on, so it is personal data: "
    "keep it as you keep their table."
)


def remembers_students(audit: Audit) -> bool:
    """Return whether the saved model would be personal data.

    It is if it has trees or trained layers, or if `min_group_size` was lowered.
    """
    cohort, study = audit.cohort, audit.study
    trees = cohort.score_source.is_trained and Recipe.of(study).learner(study) != "logistic"
    traced = cohort.log is not None and tracer_of(study) != "counts"
    lowered = study.min_group_size < Study().min_group_size
    return trees or traced or lowered or Recipe.of(study).slow_step is not None


@dataclass(frozen=True, eq=False)
class FinalFit:
    """The audited recipe as fitted on all rows. With a `refusal`, it must not be saved."""

    model: SavedModel
    refusal: str
    cohort: Cohort
    study: Study
    encodings: Encodings

    @lazy
    def decisions(self) -> tuple[Cohort, Scores]:
        """Every usable row has its score here, and the cut-off that the model holds it to."""
        whole = with_rows_set_aside(self.cohort, self.study)
        rows = np.arange(len(whole))
        inputs = inputs_of(whole, whole.grouping(self.study.debias_for), rows, self.encodings)
        score, own_cutoff = self.model.scores_of(inputs)
        return whole, Scores(rows, score, np.nan_to_num(own_cutoff, nan=self.model.cutoff))


def personal_scores(audit: Audit) -> tuple[Cohort, Scores]:
    """Return the scores that single students are given, with those who were set aside.

    A trained model's are out of fold. Debiased supplied scores follow the rule that is in force.
    """
    if audit.cohort.score_source.is_trained or not audit.scores.folds:
        return everyone_scored(audit.cohort, audit.scores, audit.study)
    return final_fit(audit, Progress()).decisions


def fit_final_model(audit: Audit, progress: Progress) -> SavedModel:
    """Return the audited recipe as a model that can be saved, or raise an `InputError`."""
    if refusal := too_few_to_save(audit):
        raise InputError(refusal)
    if audit.study.fitted is not None and not audit.scores.folds:
        raise InputError("The model was supplied, and has no remedy: there is nothing to save.")
    if (fit := final_fit(audit, progress)).refusal:
        raise InputError(fit.refusal)
    return fit.model


def too_few_to_save(audit: Audit) -> str:
    minimum = StudentMinimum(audit.cohort.student, audit.study.min_group_size)
    if minimum.is_met_by(np.arange(len(audit.cohort))):
        return ""
    return f"A model of under {minimum.least} students would tell of each of them."


def final_fit(audit: Audit, progress: Progress) -> FinalFit:
    """Fit the audited recipe on all rows.

    A trained model keeps the audit's cut-off, which was found on students that it had not seen.
    """
    cohort, study, refusal = audit.cohort, audit.study, too_few_to_save(audit)
    recipe, grouping = Recipe.of(study), cohort.grouping(study.debias_for)
    if recipe.guesses_groups:
        cohort = with_other_columns(cohort, study)
    minimum, train = StudentMinimum(cohort.student, study.min_group_size), np.arange(len(cohort))
    small = [code for code, rows in enumerate(grouping.members()) if not minimum.is_met_by(rows)]
    in_small = np.isin(grouping.codes, small)
    by_group = recipe.needs_group or recipe.post_processor
    if by_group and not refusal and not minimum.is_met_by(train[in_small]):
        # Fitted with a large group, these few would be the difference from its figures in a report.
        train = train[~in_small]
    progress.report("Training on all students")
    training = FinalTraining.of(cohort, study, train, progress)
    pipeline = training.shareable(recipe)
    if recipe.needs_group or pipeline.removal or pipeline.adjustment:
        refusal = refusal or _too_small_a_group(grouping, pipeline, minimum)
    lookups = (
        replace(own, rules=shareable_rules(own.rules, audit, minimum)) for own in pipeline.lookups
    )
    pipeline = replace(pipeline, lookups=tuple(lookups))
    learner = LEARNERS[recipe.learner(study)]
    source = learner if study.trains else cohort.score_source.title(study)
    if study.fitted is not None:
        source += ' (not included: give its output as "score")'
    debiased = f', with "{recipe.name}"' if recipe.steps else ""
    flags = f"those predicted to be among the students {cohort.words.positive}"
    description = f"{source}{debiased}; it flags {flags}."
    cutoff = _final_cutoff(audit, pipeline, training)
    model = saved_model(audit, training, pipeline, description, cutoff)
    if recipe.needs_target_group:
        unnamed = [grouping.keys[code] for code in small]
        named = {key: n for key, n in pipeline.group_numbers.items() if key not in unnamed}
        model = replace(
            model,
            pipeline=replace(pipeline, group_numbers=named),
            group_rules=shareable_rules(grouping.rules, audit, minimum),
            unnamed_group=_number_for(unnamed, grouping, pipeline),
        )
    return FinalFit(model, refusal, cohort, study, training.encodings)


def saved_model(
    audit: Audit, training: FinalTraining, pipeline: Pipeline, description: str, cutoff: float
) -> SavedModel:
    """Return the pipeline with all that it needs to read a table. It names no group yet."""
    cohort, study = training.cohort, audit.study
    return SavedModel(
        description=f"{description} {REMEMBERS}" if remembers_students(audit) else description,
        pipeline=replace(pipeline, group_numbers={}),
        cutoff=cutoff,
        scale=cohort.scale,
        score_column="score" if study.fitted else study.score and cohort.table[study.score].name,
        id_column=cohort.identifier.name if cohort.identifier else None,
        group_rules=(),
        readers=tuple(_reader(s, training.encodings[s.name]) for s in cohort.sources),
        missing=tuple(study.reading.missing),
        usual_values=_usual_values(training, StudentMinimum(cohort.student, study.min_group_size)),
        predicts_marks=audit.of_marks,
    )


def _too_small_a_group(grouping: Grouping, pipeline: Pipeline, minimum: StudentMinimum) -> str:
    numbers = [pipeline.group_numbers.get(key, -1) for key in grouping.keys]
    fitted: Ints = np.array(numbers)[grouping.codes]
    if all(minimum.is_met_by(np.flatnonzero(fitted == number)) for number in set(numbers) - {-1}):
        return ""
    return (
        f'The model would hold figures of a group of "{grouping.name}" with under '
        f"{minimum.least} students. Merge that group with another before saving."
    )


def shareable_rules(
    rules: Sequence[GroupRule], audit: Audit, minimum: StudentMinimum
) -> tuple[GroupRule, ...]:
    return tuple(_without_small_groups(rule, audit, minimum) for rule in rules)


def _without_small_groups(rule: GroupRule, audit: Audit, minimum: StudentMinimum) -> GroupRule:
    codes, keys = apply_rules(audit.cohort.table, [rule])
    codes = codes[audit.cohort.rows]
    large = {
        key for code, key in enumerate(keys) if minimum.is_met_by(np.flatnonzero(codes == code))
    }
    return replace(rule, keys={value: key for value, key in rule.keys.items() if key in large})


def _number_for(unnamed: list[str], grouping: Grouping, pipeline: Pipeline) -> int:
    """Return the number of the group that the small groups were fitted with, or -1.

    As in the audit, small groups are fitted as one, or else go with the largest.
    """
    if not unnamed:
        return -1
    largest = grouping.keys[int(grouping.sizes.argmax())]
    return pipeline.group_numbers.get(unnamed[0], pipeline.group_numbers.get(largest, -1))


def _usual_values(training: FinalTraining, minimum: StudentMinimum) -> tuple[UsualValues, ...]:
    cohort = training.cohort
    numbers = {
        column.name: cohort.features[column.name].to_numpy()
        for column in training.columns
        if isinstance(column, NumberColumn) and column.spread
    }
    scale, score = cohort.scale, training.study.score
    # Probabilities and bands are checked against their scale.
    if score and scale.kind != "probability" and not scale.bands:
        numbers[cohort.table[score].name] = cohort.table[score].numbers[cohort.rows]
    return tuple(
        UsualValues.of(name, values, minimum)
        for name, values in numbers.items()
        if np.nanmin(values) < np.nanmax(values)
    )


def _reader(source: Source, encoded: Encoded) -> SourceReader:
    if isinstance(source, Log):
        unknown_share = round(encoded.unknown_share, 2)
        return SourceReader(
            source.name, encoded.encoder, (), source.spec.model_dump(), unknown_share
        )
    return SourceReader(source.name, encoded.encoder, source.columns)


def _final_cutoff(audit: Audit, pipeline: Pipeline, training: FinalTraining) -> float:
    cohort, study = training.cohort, audit.study
    if study.cutoff is not None:
        return audit.cutoff
    if cohort.score_source.is_trained or pipeline.adjustment is None:
        return _carried_over(audit, pipeline)
    # Each fold adjusts supplied scores in its own way, so their cut-off would miss the capacity.
    score, _ = pipeline.predict(training.inputs(training.train))
    return nobodys_cutoff(Scores(training.train, score).decide(cohort, study)[0], score)


def _carried_over(audit: Audit, pipeline: Pipeline) -> float:
    """Return a cut-off that gives the audit's decisions, and is no student's own score."""
    cutoff = nobodys_cutoff(audit.cutoff, audit.scores.score)
    # A score that many students share must stay on its side of the cut-off.
    for key, shared in pipeline.shared_scores.items():
        if key in audit.scores.ties and audit.scores.ties[key][0] >= audit.cutoff:
            cutoff = min(cutoff, shared)
        elif key in audit.scores.ties:
            cutoff = max(cutoff, float(np.nextafter(shared, 1)))
    return cutoff
