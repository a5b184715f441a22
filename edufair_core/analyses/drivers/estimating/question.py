"""The choices of an estimate, checked against the table: each column in its one role."""

from dataclasses import dataclass

from edufair_core.analyses.drivers.observations import Observations, check_outcome_varies
from edufair_core.analyses.drivers.terms import FEW, TermMatrix, Variable, joined, students_behind
from edufair_core.cohort.design.clustering import Clustering, cluster_codes
from edufair_core.errors import InputError
from edufair_core.study.drivers import Drivers

LEAST_CLUSTERS = 5
MOST_FACTOR_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Question:
    """Names are as the table has them. `steps` is None if the controls are to be chosen."""

    factor: str
    instrument: str | None
    cluster: str | None
    """It is "" for no clusters, and None for those that the observations have."""
    references: dict[str, str]
    steps: list[list[str]] | None
    forced: list[str]
    pool: list[str]
    kept_out: dict[str, str]

    @property
    def named_controls(self) -> list[str]:
        return self.forced if self.steps is None else [name for own in self.steps for name in own]

    def terms(self, data: Observations, name: str) -> TermMatrix:
        return data.variable(name).against(self.references.get(name), data.student)

    def factor_terms(self, data: Observations) -> TermMatrix:
        check_outcome_varies(data)
        _check_factor(data.variable(self.factor), len(data), self.instrument)
        return self.terms(data, self.factor)

    def instrument_terms(self, data: Observations) -> TermMatrix:
        """A rare level has next to no residuals, and so would pass for a strong instrument."""
        if self.instrument is None:
            return joined([], len(data))
        variable = data.variable(self.instrument)
        if len(variable.distinct) < 2:
            raise InputError(f'The instrument "{variable.name}" is constant in the rows in use.')
        if min(students_behind(own, data.student) for own in variable.in_full().x.T) < FEW:
            raise InputError(
                f'The instrument "{variable.name}" sets fewer than {FEW} students apart in one of '
                "its values, which is too few to judge its strength. Merge it, or filter it out."
            )
        return self.terms(data, self.instrument)

    def clusters(self, data: Observations) -> Clustering | None:
        """Return the clusters that are named or found, or else any students with several rows."""
        if self.cluster:
            return _enough(_named_clusters(data, self.cluster))
        found, left_open = data.clustering, self.cluster is None
        if left_open and found and found.column != self.factor and found.count >= LEAST_CLUSTERS:
            return found
        return _enough(_students_as_clusters(data)) if data.students < len(data) else None


def _named_clusters(data: Observations, name: str) -> Clustering:
    found = data.clustering
    if found and found.column == name and not found.replicate_weights:
        return found
    if data.table[name] is data.identifier:
        return _students_as_clusters(data)
    return Clustering(name, cluster_codes([data.table[name]], data.rows, data.student))


def _students_as_clusters(data: Observations) -> Clustering:
    return Clustering(data.identifier.name if data.identifier else None, data.student)


def _enough(clusters: Clustering) -> Clustering:
    if clusters.count < LEAST_CLUSTERS:
        raise InputError(
            f'"{clusters.column}" has only {clusters.count} clusters, and clustered errors need at '
            f"least {LEAST_CLUSTERS}. Use it as a control instead."
        )
    return clusters


def ask(data: Observations, choices: Drivers) -> Question:
    def spelled(*names: str | None) -> list[str]:
        return [data.table[name].name for name in names if name]

    if choices.factor is None:
        raise InputError("Choose the factor: the column whose part you want to estimate.")
    given = spelled(*choices.given_controls)
    if choices.controls is not None and choices.force:
        raise InputError("Either give the controls outright or force some in, not both.")
    roles: dict[str, str] = {}
    for role, names in {
        "the outcome": [data.outcome.name],
        "the factor": spelled(choices.factor),
        "the instrument": spelled(choices.instrument),
        "a control": given + spelled(*choices.force),
    }.items():
        for name in names:
            if roles.setdefault(name, role) != role:
                raise InputError(f'"{name}" cannot be both {roles[name]} and {role}.')
    barred = dict.fromkeys(spelled(*choices.bar), "barred by you")
    barred |= dict.fromkeys(spelled(*choices.after), "marked as coming after the factor")
    for name in spelled(*choices.force):
        if name in barred:
            raise InputError(f'"{name}" is both forced in and {barred[name]}. Undo one of them.')

    kept_out = {n: why for n, why in {**data.kept_out, **barred}.items() if n not in roles}
    offered = spelled(*choices.candidates) or data.pool
    steps, fresh = [], dict.fromkeys(given, True)
    for step in choices.controls or ():
        if names := [name for name in spelled(*step) if fresh.pop(name, False)]:
            steps.append(names)
    return Question(
        factor=spelled(choices.factor)[0],
        instrument=next(iter(spelled(choices.instrument)), None),
        cluster=next(iter(spelled(choices.cluster)), choices.cluster),
        references={data.table[name].name: level for name, level in choices.references.items()},
        steps=None if choices.controls is None else steps,
        forced=spelled(*choices.force),
        pool=[name for name in offered if name not in roles and name not in kept_out],
        kept_out=kept_out,
    )


def usable_rows(data: Observations, question: Question, choices: Drivers) -> Observations:
    for row_filter in choices.filters:
        data = data.meeting(row_filter)
    controls = [] if choices.fill_blanks else question.named_controls
    for name in filter(None, (question.factor, question.instrument, *controls)):
        data = data.having(name)
    if question.cluster:
        blank = data.table[question.cluster].categories.codes[data.rows] < 0
        data = data.without(f'no cluster in "{question.cluster}"', blank)
    return data


def _check_factor(factor: Variable, rows: int, instrument: str | None) -> None:
    values = len(factor.distinct)
    if values < 2:
        raise InputError(
            f'The factor "{factor.name}" is constant: it has the same value in all {rows:,} rows '
            "in use, so there is nothing to compare. Choose another factor, or relax the filters."
        )
    if factor.levels and values > MOST_FACTOR_LEVELS:
        raise InputError(
            f'The factor "{factor.name}" has {values} categories, and the limit is '
            f"{MOST_FACTOR_LEVELS}. Merge some, or filter the rows."
        )
    if factor.levels and values > 2 and instrument:
        raise InputError(
            "With an instrument, the factor must be a number or have two categories. "
            f'"{factor.name}" has {values}.'
        )
