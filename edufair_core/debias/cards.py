"""What a user needs to know about a debiaser, and what they can set."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from edufair_core.errors import InputError, quoted
from edufair_core.vocabulary import GroupUse, Learner

Stage = Literal["first", "pre", "in", "post"]
STAGES: dict[Stage, str] = {
    "first": "First phase",
    "pre": "Before training",
    "in": "During training",
    "post": "After training",
}

Source = Literal[
    "embedding",
    "class_imbalance",
    "representation",
    "local_stereotype",
    "global_stereotype",
    "label",
    "proxy",
    "model",
    "scores",
]
SOURCES: dict[Source, str] = {
    "embedding": "Embedding bias",
    "class_imbalance": "Class imbalance",
    "representation": "Representation",
    "local_stereotype": "Local stereotypical bias",
    "global_stereotype": "Global stereotypical bias",
    "label": "Label bias",
    "proxy": "Proxies",
    "model": "The model's errors",
    "scores": "The model's scores",
}


class Slot(IntEnum):
    """The order in which methods act. A recipe has at most one method in each slot.

    Labels come before rows: once those are balanced, there would be nothing left to correct.
    """

    ENCODER = 1
    VECTORS = 2
    LABELS = 3
    RESAMPLER = 4
    WEIGHTS = 5
    FEATURES = 6
    FITTING = 7
    SCORES = 8


@dataclass(frozen=True)
class Setting:
    """A number within `limits`, or one of `options`. A whole default allows only whole numbers."""

    name: str
    label: str
    default: float | str
    limits: tuple[float, float] = (0, 1)
    options: tuple[str, ...] = ()
    names_column: bool = False
    """The value is a column's name instead, or "" to leave the choice to the method."""
    instant: bool = False
    """A change of it refits no model."""

    def checked(self, method: str, value: float | str) -> float | str:
        """Return the value if it is allowed, or else raise an `InputError` that says what is."""
        if self.names_column:
            return value if isinstance(value, str) else f"{value:g}"
        if self.options:
            if value in self.options:
                return value
            wanted = f"one of {quoted(self.options)}"
        else:
            whole, (low, high) = isinstance(self.default, int), self.limits
            if not isinstance(value, str) and low <= value <= high and not (whole and value % 1):
                return value
            kind = "whole number" if whole else "number"
            wanted = f"a {kind} from {low:g} to {high:g}"
        raise InputError(f'The setting "{self.name}" of {method} must be {wanted}, not {value}.')


@dataclass(frozen=True)
class Card:
    id: str
    name: str
    summary: str
    credit: str
    slot: Slot
    source: Source
    uses_groups: bool = True
    infers_group: bool = False
    needs_group: bool = False
    edits_labels: bool = False
    draws_lots: bool = False
    uses_cutoff: bool = False
    sets_cutoffs: bool = False
    """Its result is a plain cut-off for each group or module, which can be applied by hand."""
    needs_probabilities: bool = False
    learner: Learner | None = None
    """The kind of model that it always gives, whichever the study names."""
    settings: tuple[Setting, ...] = ()

    @property
    def group_use(self) -> GroupUse:
        if self.needs_group:
            return "decision"
        return "training" if self.uses_groups else "none"

    @property
    def stage(self) -> Stage:
        if self.source == "embedding":
            return "first"
        if self.slot == Slot.SCORES:
            return "post"
        return "in" if self.source == "model" else "pre"
