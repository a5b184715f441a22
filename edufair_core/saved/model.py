"""`SavedModel`: the study's model fitted on all students, with what it needs to read a table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools
from edufair_core.auditing.result import Audit
from edufair_core.cohort.features import feature_frame
from edufair_core.cohort.groups import Grouping, GroupRule, apply_rules
from edufair_core.cohort.rows import usable_rows
from edufair_core.cohort.sources import Log, Source
from edufair_core.cohort.students import lottery_tickets
from edufair_core.cohort.supplied import Scale, scores_on
from edufair_core.debias.recipe import Recipe
from edufair_core.encoders.columns import CategoryColumn, ColumnEncoder, NumberColumn
from edufair_core.encoders.first_phase import Encoded
from edufair_core.encoders.pretrained import Pretrained
from edufair_core.errors import InputError, quoted
from edufair_core.progress import Progress
from edufair_core.saved.first_phase import Reader
from edufair_core.scoring.pipeline import Inputs, Pipeline
from edufair_core.scoring.scores import flags
from edufair_core.scoring.trainer import Training
from edufair_core.study import Study
from edufair_core.tables.missing_codes import without_codes
from edufair_core.tables.table import Table
from edufair_core.tables.tidying import unique_names
from edufair_core.terms import LEARNERS

# In standard deviations of the training rows.
_FAR = 5
_A_CLASS = 10


@dataclass(frozen=True, eq=False)
class Predictions:
    """One line per input row. This is personal data."""

    table: pd.DataFrame
    notices: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return f"{self.table['flagged'].sum():,} of {len(self.table):,} rows are flagged."


@dataclass(frozen=True, eq=False)
class SavedModel:
    description: str
    pipeline: Pipeline
    cutoff: float
    scale: Scale
    score_column: str | None
    id_column: str | None
    group_rules: tuple[GroupRule, ...]
    """Empty unless the model needs a student's group."""
    readers: tuple[Reader, ...] = ()
    missing: tuple[str, ...] = ()
    """The codes for a missing value that the training table used."""

    @property
    def reads_log(self) -> bool:
        return any(reader.activity for reader in self.readers)

    @property
    def pretrained(self) -> Pretrained | None:
        encoders = (reader.encoder for reader in self.readers)
        return next((found for found in encoders if isinstance(found, Pretrained)), None)

    def predict(
        self,
        frame: pd.DataFrame,
        activity: pd.DataFrame | None = None,
        until: str | None = None,
        progress: Progress | None = None,
    ) -> Predictions:
        """`until` takes the place of the moment up to which the log was used in training."""
        if activity is not None and not self.reads_log:
            raise InputError("The model was trained without an activity log. Leave it out.")
        frame = without_codes(frame, self.missing)
        activity = None if activity is None else without_codes(activity, self.missing)
        table, encoder = Table(frame).along_with(activity=activity), self.pipeline.encoder
        self._check_columns(table)
        rows, notices = np.arange(len(table)), list(frame.attrs.get("notes", ()))
        features, supplied = pd.DataFrame(), None
        if encoder is not None:
            features = _features(table, encoder, notices)
        elif self.score_column is not None:
            supplied = scores_on(table[self.score_column], self.scale)
        identifier = table.columns.get(self.id_column or "")
        group, keys = apply_rules(table, self.group_rules)
        vectors, unscored = {}, dict[str, Bools]()
        for reader in self.readers:
            source, encoded = reader.read(table, identifier, until, progress or Progress())
            vectors[reader.name] = encoded.vectors
            notices += [*(source.notices if isinstance(source, Log) else ()), *encoded.notices]
            unscored |= _unreadable(source, encoded, encoder)
        if supplied is not None:
            unscored[f'no "{self.score_column}"'] = np.isnan(supplied)
        inputs = Inputs(
            features, supplied, group, keys, lambda: lottery_tickets(identifier, rows), vectors
        )
        if self.group_rules and (unseen := int((self.pipeline.groups(inputs) < 0).sum())):
            notices.append(
                f"{unseen:,} rows are in a group of {quoted(r.column for r in self.group_rules)} "
                "that the model did not see. They pass through unadjusted."
            )
        score, own_cutoff = self.pipeline.predict(inputs)
        scored, reasons = usable_rows(len(table), unscored)
        blank = ~np.isin(rows, scored)
        notices += [f"{count:,} rows get no decision: {why}." for why, count in reasons.items()]
        flagged = pd.Series(flags(score, own_cutoff, self.cutoff), dtype="Int64").mask(blank)
        result = pd.DataFrame(
            {"row": rows + 1, "score": np.where(blank, np.nan, score), "flagged": flagged}
        )
        if identifier:
            result[unique_names([*result.columns, identifier.name])[-1]] = identifier.texts
        return Predictions(result, tuple(notices))

    def _check_columns(self, table: Table) -> None:
        encoder = self.pipeline.encoder
        needed = [column.name for column in encoder.columns] if encoder else [self.score_column]
        needed += [rule.column for rule in self.group_rules]
        needed += [name for reader in self.readers for name in reader.columns]
        needed += [self.id_column] * self.reads_log
        if missing := [name for name in dict.fromkeys(needed) if name not in table.columns]:
            raise InputError(
                f"The table lacks {quoted(missing)}, which the model needs. Add or rename these "
                "columns to match the table that it was trained on."
            )


def _unreadable(
    source: Source, encoded: Encoded, encoder: ColumnEncoder | None
) -> dict[str, Bools]:
    """The rows that training would have left out, or never met the like of."""
    if isinstance(source, Log):
        return source.unusable
    met_blanks = encoder and any(v.flags_blanks for v in encoder.vectors if v.name == source.name)
    return {} if met_blanks else {f'no "{source.name}"': np.isnan(encoded.vectors[:, 0])}


def _features(table: Table, encoder: ColumnEncoder, notices: list[str]) -> pd.DataFrame:
    types = {
        c.name: "category" if isinstance(c, CategoryColumn) else "number" for c in encoder.columns
    }
    for name in (name for name, kind in types.items() if kind == "number"):
        column = table[name]
        if column.words.any() and not column.mostly_numbers:
            raise InputError(
                f'"{name}" held numbers when the model was trained, and now holds words such as '
                f'"{column.texts[column.words][0]}". Write it as it was.'
            )
        if blanks := int((~np.isfinite(column.numbers)).sum()):
            notices.append(f'{blanks:,} rows have no number in "{name}"; a typical one stands in.')
    features = feature_frame(table, Study(types=types), list(types), np.arange(len(table)))
    for encoded in encoder.columns:
        if isinstance(encoded, NumberColumn):
            notices += _check_units(encoded, features[encoded.name].dropna())
        else:
            values = features[encoded.name]
            if len(new := values[(encoded.places(values) < 0) & values.notna()]):
                notices.append(
                    f'In "{encoded.name}", {len(new):,} rows have a value that is new or was too '
                    f"rare to learn from ({quoted(new.unique(), 4)}). It counts as none of the "
                    "known."
                )
    return features


def _check_units(known: NumberColumn, values: "pd.Series[float]") -> list[str]:
    """A few rows can be unusual; a whole class that far out has been recorded in another way."""
    typical, yes_or_no = values.median(), {*values, known.median} <= {0, 1}
    if yes_or_no or not known.spread or not abs(typical - known.mean) > _FAR * known.spread:
        return []
    found = f'"{known.name}" is typically {typical:g} here, but was {known.median:g} in training.'
    if len(values) >= _A_CLASS:
        raise InputError(f"{found} Give it in the same units, or train the model again.")
    return [f"{found} Check its units."]


def _check_group_sizes(audit: Audit, grouping: Grouping, pipeline: Pipeline) -> None:
    least = audit.study.min_group_size
    fitted = np.array([pipeline.group_numbers.get(key, -1) for key in grouping.keys])[
        grouping.codes
    ]
    students = pd.Series(audit.cohort.student)[fitted >= 0].groupby(fitted[fitted >= 0]).nunique()
    if students.min() < least:
        raise InputError(
            f'The model would hold figures of a group of "{grouping.name}" with under {least} '
            "students. Merge that group with another before saving."
        )


def fit_final_model(audit: Audit, progress: Progress) -> SavedModel:
    """The audited recipe on all rows. The cut-off is the audit's, found on unseen students."""
    cohort, study = audit.cohort, audit.study
    recipe = Recipe.of(study)
    progress.report("Training on all students")
    training = Training(cohort, study, recipe.training_steps, np.arange(len(cohort)), progress)
    pipeline, _ = training.finished(recipe)
    if recipe.needs_group or pipeline.removal:
        _check_group_sizes(audit, training.grouping, pipeline)
    source = f'The scores in "{study.score}"' if study.score else LEARNERS[study.learner]
    debiased = f", with {recipe.name}" if recipe.steps else ""
    return SavedModel(
        description=f"{source}{debiased}; it flags students {cohort.words.positive}.",
        pipeline=pipeline if recipe.needs_group else replace(pipeline, group_numbers={}),
        cutoff=_carried_over(audit, pipeline) if study.cutoff is None else audit.cutoff,
        scale=cohort.scale,
        score_column=study.score and cohort.table[study.score].name,
        id_column=cohort.identifier.name if cohort.identifier else None,
        group_rules=training.grouping.rules if recipe.needs_group else (),
        readers=tuple(_reader(s, training.encodings[s.name]) for s in cohort.sources),
        missing=tuple(study.reading.missing),
    )


def _reader(source: Source, encoded: Encoded) -> Reader:
    if isinstance(source, Log):
        return Reader(
            source.name, encoded.encoder, (), source.spec.model_dump(), encoded.unknown_share
        )
    return Reader(source.name, encoded.encoder, source.columns)


def _carried_over(audit: Audit, pipeline: Pipeline) -> float:
    """The audit's decisions from a number that is no student's own score."""
    cutoff, score = audit.cutoff, audit.scores.score
    if len(below := score[score < cutoff]):
        cutoff = float(cutoff + below.max()) / 2
    # A score that many students share must stay on its side of the cut-off.
    for key, shared in pipeline.shared_scores.items():
        if key in audit.scores.ties and audit.scores.ties[key][0] >= audit.cutoff:
            cutoff = min(cutoff, shared)
        elif key in audit.scores.ties:
            cutoff = max(cutoff, float(np.nextafter(shared, 1)))
    return cutoff
