"""An estimate in plain words. Only a strong instrument earns words of cause and effect."""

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
_TIMES = {1: "as strong as", 2: "twice as strong as", 3: "three times as strong as"}


def is_clear(estimate: Estimate) -> bool:
    return estimate.low > 0 or estimate.high < 0


def answer_sentences(found: Estimation, study: Study) -> list[str]:
    """The answer, and then what supports it."""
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
        """The two values that are compared, unless the factor is an amount."""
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
        return f'each extra 1 in "{self.factor}"'

    @property
    def _measure(self) -> str:
        words = self.outcome.words
        return (
            f"the share of students {words.positive}"
            if words
            else f'the average "{self.outcome.name}"'
        )

    @property
    def _points(self) -> str:
        return " percentage points" if self.outcome.words else ""

    @property
    def _among(self) -> str:
        controls = self.found.plain.control_columns
        if len(controls) > 1:
            return f"With {len(controls)} other columns held equal"
        return f'With "{controls[0]}" held equal' if controls else "With nothing held equal"

    def plain(self) -> Iterator[str]:
        estimate, units = self.answer.estimate, self.units
        sensitivity = self.found.key_sensitivity
        if not is_clear(estimate):
            across = f'along "{self.factor}"'
            if self.sides:
                across = f'between "{self.factor}" {self.sides[0]} and {self.sides[1]}'
            yield (
                f"{self._among}, {self._measure} shows no clear difference {across}: the estimate "
                f"is {units.number(estimate.value)}{self._points} (95% interval "
                f"{units.interval(estimate)}), which chance alone could give."
            )
            if sensitivity and (worst := sensitivity.worst):
                shift = abs(worst.bounds[0].estimate.value - estimate.value)
                yield (
                    "That does not show that there is none. Something unmeasured as strong as "
                    f'"{worst.column}", the most damaging benchmark, could move the estimate by '
                    f"{units.number(shift)}{self._points} either way."
                )
        else:
            where = f"for {self._step}"
            if self.sides:
                where = f'where "{self.factor}" is {self.sides[0]} than where it is {self.sides[1]}'
            near, far = sorted(abs(end) for end in (estimate.low, estimate.high))
            fragility = f"; {self._fragility(sensitivity)}" if sensitivity else ""
            yield (
                f"{self._among}, {self._measure} is {units.number(abs(estimate.value))}"
                f"{self._points} {'higher' if estimate.value > 0 else 'lower'} {where} (95% "
                f"interval {units.number(near)} to {units.number(far)}){fragility}."
            )
            if sensitivity:
                yield self._robustness(sensitivity)
        yield from self._raw()
        if not isnan(joint := self.found.plain.joint_p):
            differ = "differ beyond chance" if joint < ALPHA else "do not clearly differ"
            yield (
                f"That is one of several comparisons. Taken together, the levels of "
                f'"{self.factor}" {differ} ({p_text(joint)}).'
            )
        if self.found.selection and (held := self.found.plain.control_columns):
            yield self._held(held)
        yield (
            f'This is an association. It does not say what would happen if "{self.factor}" were '
            "different."
        )

    def _held(self, columns: Sequence[str]) -> str:
        advice = "marked as such" if self.found.selection else "removed"
        return (
            f'Held equal: {quoted(columns, 12)}. Any of them that comes after "{self.factor}" '
            f"hides part of the answer, and should be {advice}."
        )

    def _fragility(self, sensitivity: Sensitivity) -> str:
        if not sensitivity.benchmarks:
            return (
                f"something unmeasured that explains {percent(sensitivity.robustness_value)} of "
                "both the factor and the outcome could erase it"
            )
        last = sensitivity.benchmarks[-1]
        unbounded = (
            f'this may be fragile, since the factor is so closely tied to "{last.column}" that '
            "something unmeasured of that strength has no bound"
        )
        if sensitivity.worst is None:
            return unbounded
        column, bound = _telling(sensitivity)
        rival = f'something unmeasured {_TIMES[bound.multiple]} "{column}"'
        match sensitivity.fate(bound):
            case "reversed":
                return f"this is fragile, since {rival} could erase it"
            case "unclear":
                return f"this is fragile, since {rival} could leave it within chance"
        left = self.units.number(abs(bound.estimate.value)) + self._points
        return f"{rival} could shrink it to {left}, but not erase it" if last.bounds else unbounded

    def _robustness(self, sensitivity: Sensitivity) -> str:
        sentence = (
            "To bring it to zero, something unmeasured would have to explain "
            f"{percent(sensitivity.robustness_value)} of the remaining variation in both "
            f'"{self.factor}" and "{self.outcome.name}" (the robustness value).'
        )
        if worst := sensitivity.worst:
            sentence += f' Of the controls, "{worst.column}" is the most damaging benchmark.'
        return sentence

    def _raw(self) -> Iterator[str]:
        found = self.found
        raw, adjusted = found.ladder[0].of(found.key), self.answer
        if raw is None or not found.plain.control_columns:
            return
        if not self.sides:
            yield f"With nothing held equal, the slope is {self._both(raw)}."
            return
        yield f"The raw gap is {self._both(raw)}, and the adjusted gap is {self._both(adjusted)}."
        if self.factor in self.study.groups:
            yield (
                "The adjusted gap compares students who are alike in the controls. Those may "
                "carry part of a disadvantage themselves, so a smaller gap does not rule one out."
            )

    def _both(self, own: Coefficient) -> str:
        units = self.units
        return f"{units.number(own.estimate.value)}{self._points} ({units.interval(own.estimate)})"

    def instrumented(self, instrument: Instrumented) -> Iterator[str]:
        name, units = instrument.name, self.units
        accepted = f"{units.ranges(instrument.anderson_rubin.intervals)}{self._points}"
        strength = f"its strength is F = {instrument.effective_f:,.1f}"
        if instrument.weak:
            why = "its first stage is within chance"
            if instrument.effective_f < WEAK_BELOW:
                why = f"{strength}, where {WEAK_BELOW} is needed"
            yield (
                f'The instrument "{name}" is weak ({why}), so '
                f'it cannot tell how "{self.factor}" bears on "{self.outcome.name}": the data fit '
                f"{accepted} (Anderson-Rubin 95% set)."
            )
        elif instrument.contradicted:
            yield (
                f'The levels of the instrument "{name}" give answers that disagree beyond chance, '
                f'so it cannot tell how "{self.factor}" bears on "{self.outcome.name}": the data '
                f"fit {accepted} (Anderson-Rubin 95% set)."
            )
        else:
            yield (
                f'If "{name}" is as good as random and reaches "{self.outcome.name}" only through '
                f'"{self.factor}", which no test can confirm, the effect of {self._step} on '
                f"{self._measure} is {units.number(self.answer.estimate.value)}{self._points} "
                f"(95% interval {units.interval(self.answer.estimate)})"
                f"{'' if is_clear(self.answer.estimate) else ', which may be none'}."
            )
            yield (
                f"The instrument is not weak ({strength}), and the Anderson-Rubin 95% set "
                f"holds {accepted}. The estimate is for the students whom the instrument moves."
            )
        if held := self.found.plain.control_columns:
            yield self._held(held)
        if not instrument.sound:
            yield (
                f"The 2SLS figure, {self._both(self.answer)}, and its interval cannot be relied on."
            )
        if plain := self.found.plain.of(self.found.key):
            self.units = Units(self.outcome, plain.se)
            yield f"The plain regression, which is only an association, gives {self._both(plain)}."


def _telling(sensitivity: Sensitivity) -> tuple[str, Bound]:
    """The weakest confounder that undoes the estimate, or else the one that shrinks it most."""
    every = [(own.column, bound) for own in sensitivity.benchmarks for bound in own.bounds]
    if undoing := [pair for pair in every if sensitivity.fate(pair[1]) != "kept"]:
        return min(undoing, key=lambda pair: pair[1].multiple)
    return min(every, key=lambda pair: abs(pair[1].estimate.value))
