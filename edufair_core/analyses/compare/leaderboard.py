"""The rows of a comparison, their order, and which of them are recommended."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edufair_core.analyses.options.standard import FAMILY, STANDARD_METHODS
from edufair_core.auditing.judging.judgement import MOST_RECOMMENDED, Judgement, Shortfall
from edufair_core.auditing.judging.paired import Change
from edufair_core.auditing.judging.preference import preference
from edufair_core.debias.recipe import Recipe
from edufair_core.lazy import lazy
from edufair_core.study import Study
from edufair_core.vocabulary import Learner


@dataclass(frozen=True, eq=False)
class Attempt:
    """A recipe that was tried. `name` says so if it acts for fewer columns than it can."""

    recipe: Recipe
    name: str
    kind: str

    @property
    def stage(self) -> str:
        return self.recipe.cards[0].stage if len(self.recipe.steps) == 1 else "recipe"


@dataclass(frozen=True, eq=False)
class Skipped(Attempt):
    reason: str


@dataclass(frozen=True, eq=False)
class Row(Attempt):
    """What a recipe changed. `abroca` is between the two groups of the judged gap."""

    judgement: Judgement
    abroca: Change
    spill_over: Mapping[str, Change]
    """For each other attribute, this is the change in the gap that its audit leads with."""
    notes: tuple[str, ...]
    share_changed: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """The recipes that were tried on one attribute's gap, in the catalogue's order."""

    study: Study
    unchanged: Row
    """The model as it stands, judged against itself."""
    leads: Mapping[str, str]
    """For each attribute, this is the measure that its gap is told in."""
    attempts: tuple[Row | Skipped, ...] = ()
    no_verdict: str = ""
    """Why the audit of the model as it stands cannot pass, if there is such a reason."""
    first_value_only: bool = False
    """It uses the first plausible value, where the audit pools several."""
    confirmation: Row | Skipped | None = None
    """After a search, this is its winner on the students who were kept back."""
    asked: tuple[str, ...] = ()
    """The methods that the user named, if any."""
    other_learners: Mapping[Learner, "Comparison"] = field(default_factory=dict)
    """The same comparison with each other learner, to show whether results depend on it."""

    @property
    def attribute(self) -> str:
        return self.unchanged.judgement.attribute

    @property
    def lead(self) -> str:
        return self.unchanged.judgement.metric

    @property
    def rows(self) -> list[Row]:
        return [attempt for attempt in self.attempts if isinstance(attempt, Row)]

    def shortfall(self, row: Row) -> Shortfall | None:
        """Return why a row does not qualify. A standard option keeps its own small family."""
        family = FAMILY if row.recipe.id in STANDARD_METHODS else len(self.rows)
        return row.judgement.shortfall(self.study, 1 if row is self.confirmation else family)

    @lazy
    def ranked(self) -> list[Row]:
        return sorted(
            self.rows,
            key=lambda row: preference(row.judgement, self.shortfall(row), row.recipe.group_use),
        )

    @property
    def harmless(self) -> list[Row]:
        """These rows may be built on, with those that are shown to narrow the gap most first."""
        rows = [row for row in self.rows if row.judgement.is_harmless(self.study)]
        return sorted(
            rows, key=lambda r: (r.judgement.gap.verdict != "better", r.judgement.largest_left)
        )

    @property
    def recommended(self) -> list[Row]:
        """After a search, only its winner can be recommended, and only once it is confirmed."""
        rows = [self.confirmation] if self.study.combine else self.ranked
        qualified = [row for row in rows if isinstance(row, Row) and not self.shortfall(row)]
        return qualified[:MOST_RECOMMENDED]
