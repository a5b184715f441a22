"""The question that three-stage inference answers."""

from typing import Annotated, Literal, Self

from frozendict import frozendict
from pydantic import Field

from edufair_core.study.choices import Choices
from edufair_core.study.columns import Names
from edufair_core.study.fields import ByName, Several, Text
from edufair_core.study.steps import Step

Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
Importance = Literal["permutation", "gini"]
Penalty = Literal["plug-in", "cross-validated"]


class RowFilter(Choices):
    """A condition, such as age < 20, that a row must meet to be kept."""

    column: Annotated[Text, Names.COLUMN]
    op: Comparison
    value: Text

    def __str__(self) -> str:
        return f'"{self.column}" {self.op} {self.value}'


class Drivers(Choices):
    """The choices of a Drivers analysis. docs/drivers.md describes each field."""

    outcome: Annotated[Text | None, Step.OBSERVATIONS, Names.COLUMN] = None
    positive: Annotated[Several[Text], Step.OBSERVATIONS] = ()
    categorical: Annotated[Several[Text], Step.OBSERVATIONS, Names.COLUMN] = ()

    screen: Annotated[bool, Step.REPORT] = True
    pass_mark: Annotated[float | None, Step.SCREENING] = None
    bands: Annotated[Several[float], Step.SCREENING] = Field((), max_length=9)
    interactions: Annotated[Several[tuple[Text, Text]], Step.SCREENING, Names.COLUMN] = ()
    subsamples: Annotated[int, Step.SCREENING] = Field(10, ge=0, le=100)
    importance: Annotated[Importance, Step.REPORT] = "permutation"

    factor: Annotated[Text | None, Step.ESTIMATE, Names.COLUMN] = None
    level: Annotated[Text | None, Step.ESTIMATE] = None
    references: Annotated[ByName[Text], Step.ESTIMATE, Names.COLUMN] = frozendict()
    exploratory: Annotated[bool | None, Step.REPORT] = None
    """If it is left open, a factor that the screening lists counts as picked from it."""

    controls: Annotated[Several[Several[Text]] | None, Step.ESTIMATE, Names.COLUMN] = None
    """The controls to add at each step. If this is None, EduFair chooses them."""
    candidates: Annotated[Several[Text], Step.ESTIMATE, Names.COLUMN] = ()
    force: Annotated[Several[Text], Step.ESTIMATE, Names.COLUMN] = ()
    bar: Annotated[Several[Text], Step.ESTIMATE, Names.COLUMN] = ()
    after: Annotated[Several[Text], Step.ESTIMATE, Names.COLUMN] = ()
    penalty: Annotated[Penalty, Step.ESTIMATE] = "plug-in"

    filters: Annotated[Several[RowFilter], Step.ESTIMATE] = ()
    fill_blanks: Annotated[bool, Step.ESTIMATE] = False
    cluster: Annotated[Text | None, Step.ESTIMATE, Names.COLUMN] = None
    instrument: Annotated[Text | None, Step.ESTIMATE, Names.COLUMN] = None

    @property
    def given_controls(self) -> list[str]:
        return list(dict.fromkeys(name for step in self.controls or () for name in step))

    def without_column(self, name: str) -> Self:
        """Return a copy without the filters and interactions that use this column."""
        filters = [own for own in self.filters if own.column != name]
        interactions = [pair for pair in self.interactions if name not in pair]
        return type(self)(**dict(self) | {"filters": filters, "interactions": interactions})
