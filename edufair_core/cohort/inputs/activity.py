"""An activity log, joined to the student table and put in time order."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.inputs.sources import Log
from edufair_core.cohort.rows import usable_rows
from edufair_core.data.columns import Column
from edufair_core.data.identifiers import match_ids
from edufair_core.data.roles.matching import name_words
from edufair_core.data.roles.names import PERSON_WORDS
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import unique_names
from edufair_core.data.values.times import holds_dates, last_moment, moments
from edufair_core.errors import InputError, counted, quoted, suggestion
from edufair_core.study.activity import Activity

ROLES = {
    "student": "the student",
    "order": "the order or time",
    "skill": "the skill or item",
    "correct": "whether the answer was correct, or its score",
}
# For each role, the words of a likely name: the earlier, the likelier.
_WORDS = {
    "student": (PERSON_WORDS | {"studentid", "userid"},),
    "order": (
        {"order", "timestamp"},
        {"date", "day", "time", "submitted", "answered", "step", "week"},
    ),
    "skill": ({"skill", "kc", "topic"}, {"item", "problem", "question", "assessment", "exercise"}),
    "correct": ({"correct"}, {"score", "mark", "grade", "result", "outcome"}),
}
_MISLEADING = {"max", "maximum", "possible", "due", "taken", "spent", "duration", "count", "total"}
_RIGHT = ("1", "true", "yes", "y", "correct", "right", "pass")
_WRONG = ("0", "false", "no", "n", "incorrect", "wrong", "fail")


def suggested(log: Table, spec: Activity) -> Activity:
    """Return `spec` with its open columns filled in, where the log's names are clear enough."""
    found = {role: name for role in ROLES if (name := getattr(spec, role))}
    for role in (role for role in ROLES if role not in found):
        free = [name for name in log.columns if name not in found.values()]
        free = [name for name in free if not name_words(name) & _MISLEADING]
        tiers = ([name for name in free if name_words(name) & words] for words in _WORDS[role])
        # Between two likely columns, a guess could let the future in.
        if len(likely := next(filter(None, tiers), [])) == 1:
            found[role] = likely[0]
    return spec.model_copy(update=found)


def read_log(table: Table, log: Table, identifier: Column, spec: Activity) -> Log:
    student, order, skill, answer = _columns(log, spec)
    time, correct = moments(order), _correct(answer, spec.pass_mark)
    of_row, of_event = _join(identifier, student)
    if (repeated := pd.Series(of_row).duplicated().to_numpy() & (of_row >= 0)).any():
        raise InputError(
            f'Data row {repeated.argmax() + 1} repeats an earlier "{identifier.name}", so both '
            "would get the same log, and a later enrolment could give an earlier one away. Keep "
            "one row for each student, or join by an identifier of the enrolment."
        )
    until = np.inf if spec.until is None else last_moment(spec.until, order)
    strangers = len(np.unique(student.exact_codes[(of_event < 0) & ~student.missing]))
    dropped = {
        f'no "{student.name}"': student.missing,
        f"of {strangers:,} students who are not in the table": of_event < 0,
        f'no "{order.name}"': np.isnan(time),
        f"after {spec.until}": time > until,
        f'no "{skill.name}"': skill.categories.codes < 0,
        f'no "{answer.name}"': np.isnan(correct),
    }
    kept, counts = usable_rows(len(log), dropped)
    reasons = counted(counts)
    if not len(kept):
        raise InputError(f"No event of the activity log can be used: {reasons}.")
    who, when, what = of_event[kept], time[kept], skill.categories.codes[kept]
    right = correct[kept] > 0
    in_order, tied = _time_order(identifier.spellings, who, when, what, right)
    present, starts = np.unique(who[in_order], return_index=True)
    sequence = pd.Index(present).get_indexer(pd.Index(of_row))
    unusable = _gone(table, spec, order, until)
    period = f" up to {spec.until}" if spec.until else ""
    unusable[f"no activity in the log{period}"] = sequence < 0
    mark = "" if spec.pass_mark is None else f" of {spec.pass_mark:g} or more"
    left_out = f" Left out: {reasons}." if reasons else ""
    notices = [
        f"{len(kept):,} of the activity log's {len(log):,} events are used, in the order of "
        f'"{order.name}", with "{skill.name}" as the skill and "{answer.name}"{mark} as correct.'
        + left_out
    ]
    if tied:
        notices.append(
            f"{tied:,} events share their time with another of the same student. They are ordered "
            "by skill and then by lot, whatever their order in the file."
        )
    return Log(
        spec,
        skill.categories.values,
        what[in_order],
        right[in_order],
        np.append(starts, len(kept)),
        sequence,
        unusable,
        tuple(notices),
        name=unique_names([*table.columns, "Activity log"])[-1],
        columns=(table[spec.left].name,) if spec.left else (),
    )


def _columns(log: Table, spec: Activity) -> list[Column]:
    found: list[Column] = []
    for role, meaning in ROLES.items():
        if (name := getattr(spec, role)) is None:
            raise InputError(
                f"Say which column of the activity log holds {meaning}. It has "
                f"{quoted(log.columns)}."
            )
        if log.find(name) is None:
            hint = suggestion(name, log.columns)
            raise InputError(f'The activity log has no column "{name}". {hint}')
        if log[name] in found:
            raise InputError(f'"{name}" has two roles in the activity log. Give each its own.')
        found.append(log[name])
    return found


def _correct(column: Column, pass_mark: float | None) -> Floats:
    """Return 1 for each correct answer, 0 for a wrong one and NaN for a blank."""
    if pass_mark is None:
        right = column.categories.holds(_RIGHT)
        odd = ~(right | column.categories.holds(_WRONG) | column.missing)
        remedy = "Give a pass mark, or write 1 for correct and 0 for wrong."
    else:
        right, odd = column.numbers >= pass_mark, column.words
        remedy = "With a pass mark, it must hold numbers."
    if odd.any():
        raise InputError(
            f'"{column.name}" is "{column.texts[odd][0]}" in data row {odd.argmax() + 1} of the '
            f"activity log. {remedy}"
        )
    if len(np.unique(right[~column.missing])) == 1 and pass_mark is not None:
        low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
        raise InputError(
            f'A pass mark of {pass_mark:g} parts no answers: "{column.name}" runs from {low:g} to '
            f"{high:g}."
        )
    return np.where(column.missing, np.nan, right)


def _join(identifier: Column, student: Column) -> tuple[Ints, Ints]:
    """Return the student code of each table row and of each event, with -1 for none."""
    titles = ("activity log", "table")
    place = match_ids(student.spellings, identifier.spellings, titles, typed=True)
    of_event = np.append(place, -1)[student.exact_codes]
    if (of_event < 0).all():
        raise InputError(
            f'No "{student.name}" of the activity log is an "{identifier.name}" of the table. '
            "Choose the columns that hold the same identifiers."
        )
    return np.where(identifier.missing, -1, identifier.exact_codes), of_event


def _time_order(
    names: "pd.Series[str]", who: Ints, when: Floats, what: Ints, right: Bools
) -> tuple[Ints, int]:
    """Return the order of the events, and how many share a student and a time.

    Ties go by skill and then by lot. Sorting them by answer would teach a tracer that pattern.
    """
    name = pd.util.hash_array(names.to_numpy(dtype=object))[who]
    events = pd.DataFrame({"name": name, "when": when, "right": right})
    events["copy"] = events.groupby([who, when, what, right]).cumcount()
    lot = pd.util.hash_pandas_object(events, index=False).to_numpy()
    return np.lexsort((lot, what, when, who)), int(events.duplicated(["name", "when"], False).sum())


def _gone(table: Table, spec: Activity, order: Column, until: float) -> dict[str, Bools]:
    """Return the rows of students who left before the prediction is made, under that reason."""
    if not spec.left or spec.until is None:
        return {}
    left = table[spec.left]
    if holds_dates(left) != holds_dates(order) and not left.missing.all():
        raise InputError(f'"{left.name}" and "{order.name}" must both be dates or both be numbers.')
    return {f"had left by {spec.until}": moments(left) <= until}
