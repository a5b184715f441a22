"""A recipe: debiasers in the order in which they act."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from edufair_core.cohort.build import Cohort
from edufair_core.debias.base import Card, Debiaser, ScoreDebiaser, Slot
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.errors import InputError, suggestion


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Debiaser, ...] = ()

    @classmethod
    def of(cls, ids: Sequence[str]) -> "Recipe":
        for unknown in (method for method in ids if method not in CATALOGUE):
            raise InputError(f'There is no debiaser "{unknown}". {suggestion(unknown, CATALOGUE)}')
        steps = sorted((CATALOGUE[method]() for method in ids), key=lambda step: step.card.slot)
        for first, second in combinations((step.card for step in steps), 2):
            if (first.slot, second.slot) == (Slot.WEIGHTS, Slot.FITTING):
                raise InputError(
                    f"{first.name} and {second.name} both set the students' weights, so they "
                    "cannot be combined. Choose one of them."
                )
        return cls(tuple(steps))

    @property
    def cards(self) -> list[Card]:
        return [step.card for step in self.steps]

    @property
    def name(self) -> str:
        return " + ".join(card.name for card in self.cards)

    @property
    def training_steps(self) -> tuple[Debiaser, ...]:
        return tuple(step for step in self.steps if not isinstance(step, ScoreDebiaser))

    @property
    def post_processor(self) -> ScoreDebiaser | None:
        return next((step for step in self.steps if isinstance(step, ScoreDebiaser)), None)

    @property
    def cautions(self) -> list[str]:
        """What using the recipe on real students would involve."""
        texts = {
            "needs_group": "needs each student's group when it predicts, so it treats groups "
            "differently; check that you may.",
            "edits_labels": "learns from outcomes that were edited.",
            "draws_lots": "is a lottery: two students with the same record can get different "
            "decisions. The draw is repeatable.",
        }
        return [
            f"{card.name} {text}"
            for card in self.cards
            for trait, text in texts.items()
            if getattr(card, trait)
        ]

    def obstacle(self, cohort: Cohort) -> str | None:
        """Why this recipe cannot run on the cohort, if it cannot."""
        if not cohort.outcome_known:
            return "Debiasing learns from outcomes, so it must wait until they are known."
        if cohort.supplied is not None and self.training_steps:
            return (
                f"{self.training_steps[0].card.name} changes how a model is trained, and these "
                "scores come from an existing one. Choose a method that acts after training, or "
                "have a model trained."
            )
        if self.post_processor and cohort.scale.kind != "probability":
            return (
                f"{self.post_processor.card.name} needs scores that are probabilities between 0 "
                "and 1, and these are not."
            )
        return None
