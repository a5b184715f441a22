"""What an audit needs to know about a prepared table, which may have come back from a file."""

from collections.abc import Iterable
from typing import Any

from edufair_core.arrays import Bools
from edufair_core.data.roles.suggestion import suggest_study
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import matching_name
from edufair_core.prepare.transcripts.features import CREDITS, GRADE
from edufair_core.study import Study
from edufair_core.study.transcripts import Transcripts

COMPLETED, MAJOR = "completed", "major"
LEFT_OUT, DEFINITION = "left_out_because", "completed_definition"
_OWN = {COMPLETED: "an outcome", MAJOR: "an outcome", LEFT_OUT: "a note", DEFINITION: "a note"}

QUESTIONS: dict[str, dict[str, Any]] = {
    "dropout": {"outcome": COMPLETED, "positive": ("0",), "outcome_name": "dropped out"},
    "completion": {"outcome": COMPLETED, "positive": ("1",), "outcome_name": "completed a degree"},
    "major": {"outcome": MAJOR, "positive": (), "outcome_name": None},
}


def is_reserved(name: str) -> bool:
    return name in _OWN or name.startswith((CREDITS, GRADE))


def departments(names: Iterable[str]) -> list[str]:
    present = dict.fromkeys(names)
    found = (name.removeprefix(CREDITS) for name in present if name.startswith(CREDITS))
    return [department for department in found if GRADE + department in present]


def is_prepared(names: Iterable[str]) -> bool:
    present = set(names)
    marked = {COMPLETED, MAJOR} <= present or bool({LEFT_OUT, DEFINITION} & present)
    return marked and bool(departments(present))


def student_column(table: Table) -> str | None:
    """A prepared table has one row for each student, whatever else repeats in it."""
    if not is_prepared(table.columns):
        return None
    first = next(iter(table.columns.values()))
    unique = first.distinct == len(table) and not is_reserved(first.name)
    return first.name if unique else None


def columns_by_department(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Return each department's column of credits, and then that of its grade."""
    return {name: (CREDITS + name, GRADE + name) for name in departments(names)}


def feature_columns(names: Iterable[str]) -> list[str]:
    found = departments(names)
    return [prefix + department for prefix in (CREDITS, GRADE) for department in found]


def kept_out(names: Iterable[str], spec: Transcripts | None = None) -> dict[str, str]:
    """Return the columns that are no features unless the user names them, with the reasons.

    No name shows whether a student table's column was known at entry, so none is trusted.
    """
    if not is_prepared(names := list(names)):
        return {}
    safe = {*feature_columns(names), *(spec.known_at_entry if spec else ())} - _OWN.keys()
    return {name: _OWN.get(name, "not first-year courses") for name in names if name not in safe}


def later_columns(names: Iterable[str]) -> dict[str, str]:
    """Return the names of a prepared table's outcomes and notes, and what each is."""
    present = set(names)
    return {name: _OWN[name] for name in _OWN if name in present} if is_prepared(present) else {}


def notes_without_outcomes(table: Table) -> list[str]:
    """Return the table's notes for a report, without the counts of outcomes.

    The report's own totals could be subtracted from those to tell of a few students.
    """
    attrs = table.frame.attrs
    return [note for note in attrs.get("notes", ()) if note != attrs.get("outcome_counts")]


def left_out(table: Table, outcome: str | None) -> dict[str, Bools]:
    """Return the rows without this outcome, by reason. Any other table or outcome has none."""
    names = table.columns
    if outcome not in (COMPLETED, MAJOR) or not {outcome, LEFT_OUT} <= names.keys():
        return {}
    found, blank = table[LEFT_OUT].categories, table[outcome].categories.codes < 0
    reasons = {reason: blank & (found.codes == code) for code, reason in enumerate(found.values)}
    if outcome == MAJOR and COMPLETED in names:
        reasons["dropped out, so no major"] = blank & (table[COMPLETED].numbers == 0)
    return reasons


def definition_notices(table: Table) -> list[str]:
    """Return the definition that a prepared file carries, unless the table's notes give it."""
    if DEFINITION not in table.columns:
        return []
    notes = table.frame.attrs.get("notes", ())
    return [text for text in table[DEFINITION].spellings[:3] if text not in notes]


def study_for(table: Table, spec: Transcripts, earlier: Study | None = None) -> Study:
    """Return a study of a prepared table. An `earlier` one's choices stay if their columns do."""
    names, features = table.columns, feature_columns(table.columns)
    known = [matching_name(name, names) or name for name in spec.known_at_entry]
    spec = spec.model_copy(update={"known_at_entry": tuple(known)})
    others = [name for name in names if not is_reserved(name) and name != spec.student]
    study = earlier or Study(**QUESTIONS["dropout"])
    own = {*features, *spec.known_at_entry} & names.keys()
    groups = [name for name in study.groups if name in names]
    if not groups and others:
        groups = list(suggest_study(Table(table.frame[others])).groups)
    if groups != list(study.groups):
        study = study.without("references", "debias_for")
    gone = [f for f in ("score", "weight") if getattr(study, f) not in (None, *names)]
    kept = {
        field: {name: value for name, value in getattr(study, field).items() if name in names}
        for field in ("names", "cut_points", "types")
    }
    # "credits_ID" is a department's credits, whatever its name suggests.
    kept["types"] |= {name: "number" for name in features if names[name].named_as_id}
    return study.without(*gone).updated(
        **kept,
        transcripts=spec,
        id=spec.student,
        groups=groups,
        features=[name for name in study.features if name in names],
        exclude=[name for name in study.exclude if name in own],
    )
