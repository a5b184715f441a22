"""A recipe: debiasers in the order in which they act."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from edufair_core.cohort.cohort import Cohort
from edufair_core.debias import rules
from edufair_core.debias.base import Debiaser, EncoderDebiaser, ScoreDebiaser
from edufair_core.debias.cards import Card
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.errors import InputError, suggestion
from edufair_core.study import Study
from edufair_core.vocabulary import TFIDF

_CAUTIONS = {
    "needs_group": "needs each student's group when it predicts, so it treats groups differently; "
    "check that you may.",
    "edits_labels": "learns from outcomes that were edited.",
    "draws_lots": "is a lottery: two students with the same record can get different decisions. "
    "The draw is repeatable.",
}


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Debiaser, ...] = ()
    recalibrate: bool = False
    reordered: bool = False

    @classmethod
    def of(cls, study: Study, ids: Sequence[str] | None = None) -> "Recipe":
        """Return the study's recipe, or that of `ids` under its settings. "a+b" stands for both."""
        given = [
            part for entry in (study.debias if ids is None else ids) for part in entry.split("+")
        ]
        for name in (*given, *study.debias_settings):
            if name not in CATALOGUE:
                raise InputError(f'There is no debiaser "{name}". {suggestion(name, CATALOGUE)}')
        steps = [CATALOGUE[name](study.debias_settings.get(name)) for name in dict.fromkeys(given)]
        if study.score is not None:
            steps = [step.without_features() for step in steps]
        ordered = sorted(steps, key=lambda step: (step.card.slot, step.card.stage != "pre"))
        for first, second in combinations(ordered, 2):
            if reason := rules.clash(first.card, second.card):
                raise InputError(reason)
        recalibrate = study.recalibrate and any(step.card.needs_probabilities for step in steps)
        return cls(tuple(ordered), recalibrate, ordered != steps)

    @property
    def cards(self) -> list[Card]:
        return [step.described() for step in self.steps]

    @property
    def id(self) -> str:
        return "+".join(card.id for card in self.cards)

    @property
    def name(self) -> str:
        return " + ".join(card.name for card in self.cards)

    @property
    def needs_group(self) -> bool:
        return any(card.needs_group for card in self.cards)

    @property
    def training_steps(self) -> tuple[Debiaser, ...]:
        return tuple(step for step in self.steps if not isinstance(step, ScoreDebiaser))

    @property
    def slow_step(self) -> EncoderDebiaser | None:
        return next((step for step in self.steps if isinstance(step, EncoderDebiaser)), None)

    @property
    def post_processor(self) -> ScoreDebiaser | None:
        return next((step for step in self.steps if isinstance(step, ScoreDebiaser)), None)

    @property
    def advice(self) -> list[str]:
        """Sentences on how the steps bear on each other."""
        found = [rules.advice(*pair, self.recalibrate) for pair in combinations(self.cards, 2)]
        if self.reordered:
            found.append(
                f"The steps run as {', then '.join(card.name for card in self.cards)}: "
                "encoding, labels, rows, weights, features, training and scores each build on the "
                "one before."
            )
        return [sentence for sentence in found if sentence]

    @property
    def cautions(self) -> list[str]:
        """Sentences on what using the recipe on real students would involve."""
        return [
            f"{card.name} {text}"
            for card in self.cards
            for trait, text in _CAUTIONS.items()
            if getattr(card, trait)
        ]

    def obstacle(self, cohort: Cohort, study: Study) -> str | None:
        """Return why this recipe cannot run on the cohort, or None if it can."""
        until_known = "Debiasing learns from outcomes, so it must wait until they are known."
        if obstacle := cohort.outcome.obstacle(self.name, until_known):
            return obstacle
        if not cohort.score_source.is_trained and self.training_steps:
            return (
                "The method changes how a model is trained, and these scores come from an existing "
                "one. Choose a method that acts after training, or have a model trained."
            )
        if cohort.scale.kind == "decision":
            return "A yes/no decision has no scores or cut-off for a debiaser to adjust."
        if self.slow_step and (cohort.texts is None or study.encoder == TFIDF):
            return (
                f"{self.slow_step.card.name} trains a pretrained text encoder. Choose a column of "
                "writing and an encoder such as DistilBERT, or use embedding projection."
            )
        for card in self.cards:
            if card.stage == "first" and not cohort.sources:
                return f"{card.name} needs writing, embeddings or an activity log to act on."
            if card.needs_probabilities and cohort.scale.kind != "probability":
                return f"{card.name} needs probabilities between 0 and 1, and these scores are not."
        return None
