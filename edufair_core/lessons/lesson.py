"""What a lesson is: a question, its controls, and an answer for each setting of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any, Literal

from edufair_core.auditing.sentences.pairs import HEADLINES
from edufair_core.document.charts import Chart
from edufair_core.runtime.memo import Memo

# Shared by all visitors: a lesson takes no input but its own options, and its data are simulated.
_ANSWERS = Memo(most=200)
# A room's new answers come sooner, and take less memory, one at a time than all at once.
_TURN = Lock()


@dataclass(frozen=True)
class Control:
    """`options` go from the words shown to the value meant. A button steps through them.

    In a choice, the words after a colon are a note under the option.
    """

    label: str
    kind: Literal["slider", "choice", "button"]
    options: Mapping[str, Any]
    default: str


@dataclass(frozen=True, eq=False)
class Answer:
    lead: str
    details: tuple[str, ...]
    charts: tuple[Chart | None, ...]

    @property
    def unsettled(self) -> bool:
        return any(HEADLINES["inconclusive"] in detail for detail in self.details)


@dataclass(frozen=True, eq=False)
class Lesson:
    """`work_out` takes a value for each control. The takeaway holds whatever they are."""

    id: str
    title: str
    question: str
    scene: str
    controls: tuple[Control, ...]
    work_out: Callable[..., Answer]
    takeaway: str

    def answer(self, *chosen: str) -> Answer:
        values = [c.options[option] for c, option in zip(self.controls, chosen, strict=True)]

        def in_turn() -> Answer:
            with _TURN:
                return self.work_out(*values)

        return _ANSWERS.get((self.id, chosen), in_turn)
