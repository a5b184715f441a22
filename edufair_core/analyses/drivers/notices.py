"""What a reader must know beside the answer: cautions, and how the data were used."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from edufair_core.analyses.drivers.estimating.estimation import PENALTIES, Estimation
from edufair_core.analyses.drivers.observations import NEAR_COPY, Observations, no_value
from edufair_core.analyses.drivers.screening.screening import Screening
from edufair_core.analyses.drivers.sentences import is_clear
from edufair_core.analyses.drivers.terms import FEW, Term, Variable
from edufair_core.analyses.drivers.units import Units
from edufair_core.cohort.groups import MOST_UNBANDED
from edufair_core.errors import quoted
from edufair_core.study.drivers import Drivers

EXPLORATORY = (
    "Exploratory: the factor was picked from a screening of the same students, so the interval is "
    "too hopeful. Confirm it on another cohort."
)
LISTED = (
    "Exploratory: the screening lists this factor. Unless you chose it before seeing the data, the "
    "interval is too hopeful. Confirm it on another cohort."
)
_FEW_CLUSTERS = 30
_MUCH_LOST = 0.1
_CHANCE_AUC = 0.55
_CODE_JUMP = 20


def cautions(found: Estimation, choices: Drivers) -> Iterator[str]:
    yield from _spike(found)
    data, question = found.data, found.question
    if choices.filters:
        yield f"This is only for rows where {' and '.join(map(str, choices.filters))}."
    controls = found.plain.control_columns
    lost = sum(data.left_out.get(no_value(name), 0) for name in controls)
    if lost > _MUCH_LOST * (len(data) + lost):
        yield (
            f"{lost:,} rows were left out for a blank control, and {len(data):,} remain. They may "
            "be different kinds of student. Try again with the option that keeps such rows."
        )
    if copies := [name for name in controls if data.kept_out.get(name) == NEAR_COPY]:
        yield (
            f"The controls include near-copies of the outcome: {quoted(copies)}. If they came "
            f'after "{question.factor}", they hide most of what goes with it.'
        )
    if data.kept_out.get(question.factor) == NEAR_COPY:
        yield f'"{question.factor}" nearly repeats the outcome, and may be another measure of it.'
    if later := [name for name in choices.after if data.table[name].name in controls]:
        yield f"You marked {quoted(later)} as coming after the factor, so do not hold it equal."
    yield from _collinear([name for name in found.dropped if name in question.named_controls])
    if coded := [name for name in controls if _looks_coded(data.variable(name))]:
        yield (
            f"{quoted(coded)} may hold codes, but were read as amounts. If they are codes, make "
            "them categorical, or the students who are compared will not be alike in them."
        )
    yield from _disagreement(found, choices)
    if found.instrument and found.clustering and found.clustering.count < _FEW_CLUSTERS:
        yield f"With only {found.clustering.count} clusters, the 2SLS intervals may be too narrow."
    if found.instrument and data.plausible:
        yield "2SLS uses only the first plausible value, so its intervals are too narrow."
    worst = found.key_sensitivity and found.key_sensitivity.worst
    if worst and any(bound.capped for bound in worst.bounds):
        yield "One imagined influence would explain more than all of the outcome, and is capped."
    yield from found.notices


def _looks_coded(variable: Variable) -> bool:
    """Codes are whole numbers, each shared by many rows, with a jump that amounts seldom have."""
    values = variable.distinct
    if variable.levels is not None or not 2 < len(values) <= len(variable.values) / FEW:
        return False
    steps = np.diff(values)
    return bool((values % 1 == 0).all() and steps.max() >= _CODE_JUMP * np.median(steps))


def _held_in_part(data: Observations, chosen: list[Term]) -> Iterator[str]:
    counts = Counter(term.columns[0] for term in chosen if term.level and not term.marks_blanks)
    if partly := [name for name, n in counts.items() if n < len(data.variable(name).distinct) - 1]:
        yield (
            f"Of {quoted(partly)}, only the chosen values are held equal, and the others count as "
            "one. Force a column in to tell all of its values apart."
        )


def _collinear(names: list[str]) -> Iterator[str]:
    if names:
        yield (
            f"Some or all terms of {quoted(names)} are constant, or collinear with other controls, "
            "and were dropped. That does not change the estimate."
        )


def _spike(found: Estimation) -> Iterator[str]:
    if (spike := found.spike) is None:
        return
    outcome, plain = found.data.outcome, found.plain.of(found.key)
    sentence = (
        f'There is a spike at the floor: {spike.rows:,} rows have "{outcome.name}" = '
        f"{spike.floor:g}, far more than just above it. They may be students who left."
    )
    if plain and spike.fit and (rest := spike.fit.of(found.key)):
        units = Units(outcome, plain.se)
        sentence += (
            f" The plain regression gives {units.estimate(plain.estimate)} with them, and "
            f"{units.estimate(rest.estimate)} without. The second selects on the outcome, so it is "
            "only a check."
        )
    yield sentence


def _disagreement(found: Estimation, choices: Drivers) -> Iterator[str]:
    others = {label for penalty, label in PENALTIES.items() if penalty != choices.penalty}
    other = next((fit for fit in found.ladder if fit.label in others), None)
    plain = found.plain.of(found.key)
    if not (found.selection and other and plain and (beside := other.of(found.key))):
        return
    if is_clear(plain.estimate) != is_clear(beside.estimate):
        units = Units(found.data.outcome, plain.se)
        yield (
            f"The answer depends on the controls: with the {other.label.lower()} ones, the "
            f"plain regression gives {units.estimate(beside.estimate)}."
        )


def estimation_setting(found: Estimation, choices: Drivers) -> Iterator[str]:
    data, question = found.data, found.question
    yield _rows(data, "The estimate")
    if not (choices.fill_blanks or found.filled):
        yield "A row with a blank in any column of the regression is left out."
    if found.filled:
        yield _filled(found.filled, "In the controls")
    if selection := found.selection:
        chosen = found.plain.control_columns
        yield (
            f"Of {len(selection.pool):,} columns, these were chosen to be held equal: "
            f"{quoted(chosen, 20) or 'none'}. The method is post-double-LASSO, with the "
            f"{choices.penalty} penalty."
        )
        yield from _collinear([name for name in found.dropped if name not in selection.forced])
        yield from _held_in_part(data, selection.under(choices.penalty))
        yield from _kept_out(selection.kept_out, "Not offered as controls")
        if NEAR_COPY in selection.kept_out.values():
            yield "A near-copy that was measured before the factor is a good control: force it in."
        if rare := sum(c.students < FEW for c in selection.chosen if c.by[choices.penalty]):
            yield f"Of the chosen terms, {rare} describe fewer than {FEW} students."
    else:
        yield f"The controls were given: {quoted(found.plain.control_columns, 20) or 'none'}."
    factor = data.variable(question.factor)
    codes = factor.levels is None and 2 < len(factor.distinct) <= MOST_UNBANDED
    if codes and (factor.distinct == np.round(factor.distinct)).all():
        yield f'"{factor.name}" is read as an amount. If its values are codes, make it categorical.'
    if data.plausible:
        yield f"The regressions are pooled over {data.plausible.count} plausible values."
    if (clusters := found.clustering) and clusters.replicate_weights:
        yield f"The standard errors use {clusters.replicate_weights} replicate weights."
    elif clusters:
        by = f'"{clusters.column}"' if clusters.column else "student"
        yield f"The standard errors are clustered by {by} ({clusters.count:,} clusters)."
    else:
        yield "The intervals allow for some students' results varying more than others'."


def data_setting(data: Observations) -> Iterator[str]:
    if words := data.outcome.words:
        yield f"The outcome is yes for students {words.positive}, and no for the others."
    if data.weights:
        yield f'Every fit is weighted by "{data.weights.name}".'
    yield from data.notices


def screening_sentences(screening: Screening, choices: Drivers) -> Iterator[str]:
    lists, outcome = len(screening.shown(choices.importance)), screening.data.outcome.name
    union = screening.union(choices.importance)
    steady = [
        name
        for name, places in union.items()
        if len({ranking for ranking, _ in places}) > lists / 2
        and not all(entry.recurs < 0.8 for _, entry in places)
    ]
    aucs = [ranking.auc for ranking in screening.rankings if ranking.method == "permutation"]
    if aucs and max(aucs) < _CHANCE_AUC:
        yield (
            f'The columns predict "{outcome}" hardly better than guessing (AUC {max(aucs):.2f}), '
            "so the rankings may be noise."
        )
    elif steady:
        yield f'The columns that go most steadily with "{outcome}" are {quoted(steady[:5])}.'
    else:
        yield f'No column goes with "{outcome}" steadily: the rankings disagree, or do not last.'
    yield "Screening tries many columns, so treat these as leads to check."


def screening_setting(screening: Screening) -> Iterator[str]:
    data = screening.data
    yield _rows(data, "The screening")
    yield (
        f"It ranks {screening.terms:,} terms made from {len(data.pool):,} columns, with squares "
        f"and any chosen interactions. Terms of fewer than {FEW} rows are left out."
    )
    if screening.blanks:
        yield _filled(screening.blanks, "For screening")
    yield from _kept_out(data.kept_out, "Not screened")


def _rows(data: Observations, what: str) -> str:
    students = f", of {data.students:,} students" if data.students < len(data) else ""
    reasons = "; ".join(f"{count:,} with {reason}" for reason, count in data.left_out.items())
    if not reasons:
        return f"{what} uses all {len(data):,} rows{students}."
    return f"{what} uses {len(data):,} of {len(data.table):,} rows{students}. Left out: {reasons}."


def _filled(blanks: Mapping[str, int], where: str) -> str:
    counts = [f'{count:,} in "{name}"' for name, count in blanks.items()]
    rest = f" and those in {len(counts) - 8:,} more columns" if len(counts) > 8 else ""
    return (
        f"{where}, blanks form a category of their own, and a blank number counts as the median "
        f"too: {', '.join(counts[:8])}{rest}."
    )


def _kept_out(reasons: Mapping[str, str], lead: str) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    if listed := [f"{quoted(names)} ({reason})" for reason, names in by_reason.items()]:
        yield f"{lead}: {'; '.join(listed)}."
