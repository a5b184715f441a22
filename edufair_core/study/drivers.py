"""The question that three-stage inference answers."""

from typing import Literal

from frozendict import frozendict
from pydantic import Field

from edufair_core.study.choices import Choices
from edufair_core.study.fields import ByName, Several, Text

Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
Importance = Literal["permutation", "gini"]
Penalty = Literal["plug-in", "cross-validated"]


class RowFilter(Choices):
    """The rows to keep."""

    column: Text
    op: Comparison
    value: Text

    def __str__(self) -> str:
        return f'"{self.column}" {self.op} {self.value}'


class Drivers(Choices):
    """docs/drivers.md describes each field."""

    outcome: Text | None = None
    positive: Several[Text] = ()
    categorical: Several[Text] = ()

    screen: bool = True
    pass_mark: float | None = None
    bands: Several[float] = Field((), max_length=9)
    interactions: Several[tuple[Text, Text]] = ()
    subsamples: int = Field(10, ge=0, le=100)
    importance: Importance = "permutation"

    factor: Text | None = None
    level: Text | None = None
    references: ByName[Text] = frozendict()
    exploratory: bool | None = None
    """If it is left open, a factor that the screening lists counts as picked from it."""

    controls: Several[Several[Text]] | None = None
    """Given outright, each entry being one step of the ladder. None has them chosen."""
    candidates: Several[Text] = ()
    force: Several[Text] = ()
    bar: Several[Text] = ()
    after: Several[Text] = ()
    penalty: Penalty = "plug-in"

    filters: Several[RowFilter] = ()
    fill_blanks: bool = False
    cluster: Text | None = None
    instrument: Text | None = None

    @property
    def given_controls(self) -> list[str]:
        return list(dict.fromkeys(name for step in self.controls or () for name in step))

    @property
    def columns(self) -> list[str]:
        """Every column that is named."""
        named = [self.outcome, self.factor, self.cluster, self.instrument, *self.categorical]
        named += [*self.given_controls, *self.candidates, *self.force, *self.bar, *self.after]
        named += [*self.references, *(row_filter.column for row_filter in self.filters)]
        named += [name for pair in self.interactions for name in pair]
        return [name for name in named if name]
