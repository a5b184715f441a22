"""What models are compared in besides their gaps, and the words for it."""

from abc import ABC, abstractmethod
from typing import ClassVar

from edufair_core.analyses.models.vendors.entrants import Entrant
from edufair_core.auditing.measures.catalogue import AUC, TPR
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.measures.figure_kinds import GroupFigure
from edufair_core.auditing.measures.mark_wording import in_marks
from edufair_core.auditing.measures.marks import QWK, RMSE
from edufair_core.auditing.result import Audit


class Merit(ABC):
    figure: ClassVar[GroupFigure]
    beside: ClassVar[GroupFigure]
    """A second figure for the table."""
    title: ClassVar[str]
    ahead: ClassVar[str]
    """This and `not_behind` follow a model's name."""
    not_behind: ClassVar[str]
    against_yardstick: ClassVar[tuple[str, str]]
    """The yardstick's figure is clearly worse, or clearly better, than that of a named model."""

    def of(self, entrant: Entrant) -> float:
        return entrant.audit.overall.figures[self.figure.key].value

    @abstractmethod
    def told(self, entrant: Entrant) -> str:
        """Give the figure, in words that follow the model's name."""

    @abstractmethod
    def number(self, entrant: Entrant, precise: bool) -> str:
        """Write the figure alone. A `precise` one has further digits."""

    @abstractmethod
    def in_full(self, number: str, audit: Audit) -> str:
        """Say what a `number` stands for, in words that follow the model's name."""

    @abstractmethod
    def terms(self, audit: Audit) -> str:
        """Say what is held equal."""


class StudentsFound(Merit):
    figure, beside, title = TPR, AUC, "Students found"
    ahead, not_behind = "finds more students", "does not clearly find fewer students"
    against_yardstick = "clearly fewer than", "clearly more than"

    def told(self, entrant: Entrant) -> str:
        return f"finds {in_100(self.of(entrant))}"

    def number(self, entrant: Entrant, precise: bool) -> str:
        return f"{100 * self.of(entrant):.{int(precise)}f}"

    def in_full(self, number: str, audit: Audit) -> str:
        return f"finds {number} in 100 students {audit.cohort.words.positive}"

    def terms(self, audit: Audit) -> str:
        return (
            f"Each list flags {in_100(audit.flagged_share)} of the same {audit.overall.n:,} rows."
        )


class Accuracy(Merit):
    figure, beside, title = RMSE, QWK, "Typical error"
    ahead, not_behind = "marks more accurately", "is not clearly less accurate"
    against_yardstick = "clearly worse than", "clearly better than"

    def told(self, entrant: Entrant) -> str:
        return self.in_full(self.number(entrant, precise=False), entrant.audit)

    def number(self, entrant: Entrant, precise: bool) -> str:
        return f"{self.of(entrant):.4g}" if precise else in_marks(entrant.audit, self.of(entrant))

    def in_full(self, number: str, audit: Audit) -> str:
        return f"is typically {number} points out"

    def terms(self, audit: Audit) -> str:
        return f"Each marks the same {audit.overall.n:,} rows."
