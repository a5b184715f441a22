"""An estimate in plain words. Only a strong instrument earns words of cause and effect."""

import re
from collections.abc import Iterator, Sequence
from math import isnan

from edufair_core.analyses.drivers.estimating.estimation import Estimation
from edufair_core.analyses.drivers.estimating.instrument import WEAK_BELOW, Instrumented
from edufair_core.analyses.drivers.estimating.regression import Coefficient
from edufair_core.analyses.drivers.estimating.sensitivity import Bound, Sensitivity
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.terms import FEW, students_behind
from edufair_core.analyses.drivers.units import Units, p_text, percent
from edufair_core.data import pisa
from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import quoted
from edufair_core.stats.uncertainty.estimate import ALPHA, Estimate
from edufair_core.study import Study

_LEAST_OF_EACH_OUTCOME = 5
# Column names that can be put in the singular by dropping their "s".
_COUNTED = {
    *("absences", "attempts", "clicks", "courses", "credits", "days", "failures", "hours"),
    *("logins", "posts", "retakes", "siblings", "visits", "weeks", "years"),
}
_IS_A_MARK = re.compile(r"(?<![a-z])(grade|mark|score|gpa|g\d)s?(?![a-z])", re.IGNORECASE)
_TIMES = {1: "as strong as", 2: "twice as strong as", 3: "three times as strong as"}


def is_clear(estimate: Estimate) -> bool:
    return estimate.low > 0 or estimate.high < 0


def answer_sentences(found: Estimation, study: Study) -> list[str]:
    """Return the answer, and then what supports it."""
    factor, answer = found.question.factor, found.answer
    if answer is None:
        return [
            f'The estimate for "{factor}" is withheld: it would tell of a level with fewer than '
            f"{study.min_group_size} students, or with the same outcome throughout."
        ]
    if answer.students < FEW:
        return [
            f'There are too few students to tell how "{factor}" goes with '
            f'"{found.data.outcome.name}": one side of the comparison has {answer.students}.'
        ]
    if found.data.outcome.words and _rarer_outcome(found.data) < _LEAST_OF_EACH_OUTCOME:
        return [
            f'There are too few students to tell how "{factor}" goes with '
            f'"{found.data.outcome.name}": one of its two outcomes has fewer than '
            f"{_LEAST_OF_EACH_OUTCOME}."
        ]
    words = _Wording(found, study, answer)
    return list(words.instrumented(found.instrument) if found.instrument else words.plain())


def _rarer_outcome(data: Observations) -> int:
    return students_behind(data.y, data.student)


class _Wording:
    def __init__(self, found: Estimation, study: Study, answer: Coefficient) -> None:
        self.found, self.study, self.answer = found, study, answer
        self.factor, self.outcome = found.question.factor, found.data.outcome
        self.units = Units(self.outcome, answer.se)
        self.sides = self._sides()

    def _sides(self) -> tuple[str, str] | None:
        """Return the two values that are compared, unless the factor is an amount."""
        values = (self.found.key.level or "", self.found.reference or "")
        if not all(values):
            numbers = self.found.data.variable(self.factor).distinct
            if len(numbers) != 2 or numbers[1] - numbers[0] != 1:
                return None
            values = (spell_number(numbers[1]), spell_number(numbers[0]))
        names = {**pisa.group_names(self.factor), **self.study.names.get(self.factor, {})}
        first, second = (f"{v} ({names[v]})" if v in names else v for v in values)
        return first, second

    @property
    def _step(self) -> str:
        if self.sides:
            return f'having "{self.factor}" {self.sides[0]} rather than {self.sides[1]}'
        if (name := self.factor.lower()) in _COUNTED:
            return f"each further {name.removesuffix('s')}"
        return f'each further 1 in "{self.factor}"'

    def _change(self, value: float) -> str:
        """Put a slope as more or less of the outcome, as in "0.06 fewer points in G3"."""
        size = self.units.number(abs(value))
        counted, amount = ("more", "more") if value > 0 else ("fewer", "less")
        if words := self.outcome.words:
            return f"{size} {counted} students in 100 {words.positive}"
        if _IS_A_MARK.search(self.outcome.name):
            return f'{size} {counted} points in "{self.outcome.name}"'
        return f'{size} {amount} in "{self.outcome.name}"'

    @property
    def _points(self) -> str:
        return " percentage points" if self.outcome.words else ""

    @property
    def _among(self) -> str:
        alike = self.found.plain.control_columns
        if len(alike) > 1:
            return "Among similar students"
        return f'Among students alike in "{alike[0]}"' if alike else "With nothing held equal"

    def plain(self) -> Iterator[str]:
        yield from self._clear() if is_clear(self.answer.estimate) else self._unclear()
        yield from self._raw()
        if not isnan(joint := self.found.plain.joint_p):
            differ = "differ beyond chance" if joint < ALPHA else "do not clearly differ"
            yield (
                f"That is one of several comparisons. Taken together, the values of "
                f'"{self.factor}" {differ} ({p_text(joint)}).'
            )
        if held := self.found.plain.control_columns:
            yield self._held(held)
        yield (
            f'The two go together, but that does not say what would happen if "{self.factor}" '
            "were different."
        )

    def _clear(self) -> Iterator[str]:
        estimate, sensitivity = self.answer.estimate, self.found.key_sensitivity
        near, far = map(
            self.units.number, sorted(abs(end) for end in (estimate.low, estimate.high))
        )
        warning, reason = self._fragility(sensitivity) if sensitivity else ("", "")
        yield (
            f"{self._among}, {self._step} goes with {self._change(estimate.value)} (95% interval "
            f"{near} to {far}){f', but that {warning}' if warning else ''}."
        )
        if reason:
            yield reason
        if sensitivity:
            yield self._robustness(sensitivity)

    def _unclear(self) -> Iterator[str]:
        estimate, sensitivity = self.answer.estimate, self.found.key_sensitivity
        yield f'{self._among}, {self._step} goes with no clear difference in "{self.outcome.name}".'
        yield (
            f"The best guess is {self._change(estimate.value)}, which chance alone could give "
            f"(95% interval {self.units.interval(estimate)})."
        )
        if sensitivity and (worst := sensitivity.worst):
            shift = self.units.number(abs(worst.bounds[0].estimate.value - estimate.value))
            yield (
                "There may still be a difference. Something unmeasured as strong as "
                f'"{worst.column}" could move the figure by {shift}{self._points} either way.'
            )

    def _held(self, columns: Sequence[str]) -> str:
        advice = "mark it as such" if self.found.selection else "remove it"
        return (
            f"The students who are compared are alike in {quoted(columns, 12)}. If one of those "
            f'comes after "{self.factor}", it hides part of the answer, so {advice}.'
        )

    def _fragility(self, sensitivity: Sensitivity) -> tuple[str, str]:
        """Return a warning to follow "but that", and a sentence on what could undo the answer."""
        if not sensitivity.benchmarks:
            return "", ""
        last = sensitivity.benchmarks[-1]
        unbounded = (
            "may be fragile",
            f'"{self.factor}" is so closely tied to "{last.column}" that nobody can say what '
            "something unmeasured of that strength would do.",
        )
        if sensitivity.worst is None:
            return unbounded
        column, bound = _telling(sensitivity)
        rival = f'Something unmeasured {_TIMES[bound.multiple]} "{column}"'
        match sensitivity.fate(bound):
            case "reversed":
                return "is fragile", f"{rival} could erase it."
            case "unclear":
                return "is fragile", f"{rival} could leave it within chance."
        if not last.bounds:
            return unbounded
        left = self.units.number(abs(bound.estimate.value)) + self._points
        return "", f"{rival} could shrink it to {left}, but not erase it."

    def _robustness(self, sensitivity: Sensitivity) -> str:
        return (
            "To erase it, something unmeasured would have to explain "
            f"{percent(sensitivity.robustness_value)} of what is left unexplained in both "
            f'"{self.factor}" and "{self.outcome.name}".'
        )

    def _raw(self) -> Iterator[str]:
        found = self.found
        raw = found.ladder[0].of(found.key)
        if raw is None or not found.plain.control_columns:
            return
        yield f"With nothing held equal, it is {self._change(raw.estimate.value)}."
        if self.sides and self.factor in self.study.groups:
            yield (
                "What is held equal may itself carry part of a disadvantage, so a smaller gap "
                "among similar students does not rule one out."
            )

    def _both(self, own: Coefficient) -> str:
        units = self.units
        return f"{units.number(own.estimate.value)}{self._points} ({units.interval(own.estimate)})"

    def instrumented(self, instrument: Instrumented) -> Iterator[str]:
        name, units = instrument.name, self.units
        accepted = f"{units.ranges(instrument.anderson_rubin.intervals)}{self._points}"
        strength = f"F = {instrument.effective_f:,.1f}"
        cannot_tell = f'so it cannot tell how "{self.factor}" bears on "{self.outcome.name}".'
        fitting = f"The data fit {accepted} (the Anderson-Rubin 95% set)."
        if instrument.weak:
            why = "Its link to the factor could be chance"
            if instrument.effective_f < WEAK_BELOW:
                why = f"Its strength is {strength}, where {WEAK_BELOW} is needed"
            yield f'The instrument "{name}" is weak, {cannot_tell}'
            yield f"{why}. {fitting}"
        elif instrument.contradicted:
            yield f'The values of the instrument "{name}" give answers that disagree, {cannot_tell}'
            yield f"They disagree by more than chance. {fitting}"
        else:
            yield (
                f'If "{name}" is as good as random and reaches "{self.outcome.name}" only through '
                f'"{self.factor}", which no test can confirm, the effect of {self._step} is '
                f"{self._change(self.answer.estimate.value)} "
                f"(95% interval {units.interval(self.answer.estimate)})"
                f"{'' if is_clear(self.answer.estimate) else ', which may be none'}."
            )
            yield (
                f"The instrument is strong enough ({strength}). {fitting} "
                "The figure is for the students whom the instrument moves."
            )
        if held := self.found.plain.control_columns:
            yield self._held(held)
        if not instrument.sound:
            yield (
                f"Do not rely on the figure that the instrument gives, {self._both(self.answer)}."
            )
        if plain := self.found.plain.of(self.found.key):
            self.units = Units(self.outcome, plain.se)
            change = self._change(plain.estimate.value)
            yield f"Without the instrument, {self._step} goes with {change}."


def _telling(sensitivity: Sensitivity) -> tuple[str, Bound]:
    """Find the weakest confounder that undoes the estimate, or else the one that does most."""
    every = [(own.column, bound) for own in sensitivity.benchmarks for bound in own.bounds]
    if undoing := [pair for pair in every if sensitivity.fate(pair[1]) != "kept"]:
        return min(undoing, key=lambda pair: pair[1].multiple)
    return min(every, key=lambda pair: abs(pair[1].estimate.value))
