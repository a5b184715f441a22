"""A recipe: debiasers in the order in which they act."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.feature_choice import has_other_columns
from edufair_core.debias import rules
from edufair_core.debias.base import ColumnDebiaser, Debiaser, EncoderDebiaser, ScoreDebiaser
from edufair_core.debias.cards import Card
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.errors import InputError, suggestion
from edufair_core.study import Study
from edufair_core.vocabulary import GROUP_USES, MARK_REMEDIES, TFIDF, GroupUse, Learner

_CAUTIONS = {
    "needs_group": "needs each student's group when it predicts, so it treats groups differently; "
    "check that you may.",
    "infers_group": "infers each student's group from other columns, which may count in law as "
    "using it.",
    "edits_labels": "learns from outcomes that were edited.",
    "draws_lots": "is a lottery: two students with the same record can get different decisions. "
    "The draw is repeatable.",
}


def check_methods(study: Study) -> None:
    """Raise an InputError if a stored study names methods that no outcome could use."""
    if not (study.debias and set(study.debias) <= MARK_REMEDIES.keys()):
        Recipe.of(study)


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
            if name in MARK_REMEDIES and name not in CATALOGUE:
                raise InputError(f'"{name}" acts on predicted marks, and this outcome is no mark.')
            if name not in CATALOGUE:
                raise InputError(f'There is no debiaser "{name}". {suggestion(name, CATALOGUE)}')
        steps = [CATALOGUE[name](study.debias_settings.get(name)) for name in dict.fromkeys(given)]
        if not study.trains:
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
    def group_use(self) -> GroupUse:
        """The most that any step does with a student's group."""
        uses = (card.group_use for card in self.cards)
        return max(uses, key=list(GROUP_USES).index, default="none")

    @property
    def needs_target_group(self) -> bool:
        """Whether a step needs the group in the one column that the study debiases for."""
        steps = (step for step in self.steps if not isinstance(step, ColumnDebiaser))
        return any(step.described().needs_group for step in steps)

    @property
    def guesses_groups(self) -> bool:
        """Whether the post-processor needs the other columns, even beside supplied scores."""
        method = self.post_processor
        return isinstance(method, ColumnDebiaser) and method.described().infers_group

    @property
    def slow_settings(self) -> tuple[float | str, ...]:
        """These are the values of the settings that models are fitted under."""
        steps = self.steps
        return tuple(
            s.settings[own.name] for s in steps for own in s.card.settings if not own.instant
        )

    def learner(self, study: Study) -> Learner:
        """Return the kind of model that is trained, which one of the steps may dictate."""
        return next((card.learner for card in self.cards if card.learner), study.learner)

    def targets(self, cohort: Cohort, study: Study) -> list[str]:
        """Return the names of the columns that the recipe acts for."""
        if isinstance(method := self.post_processor, ColumnDebiaser):
            return [grouping.name for grouping in method.columns(cohort, study)]
        return [cohort.grouping(study.debias_for).name]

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

    def why_not_allowed(self, study: Study) -> str | None:
        """Return why the study forbids this recipe's use of the group, or None if it does not."""
        if study.allows(self.group_use):
            return None
        needs = "to decide on a student" if self.group_use == "decision" else "in training"
        most = "in training only" if study.group_use == "training" else "for nothing"
        return (
            f"{self.name} uses a student's group {needs}, and you have said that the group may be "
            f"used {most}. Choose another remedy, or change that answer (group_use)."
        )

    def obstacle(self, cohort: Cohort, study: Study) -> str | None:
        """Return why this recipe cannot run on the cohort, or None if it can."""
        until_known = "Debiasing learns from outcomes, so it must wait until they are known."
        if obstacle := cohort.outcome.obstacle(self.name, until_known):
            return obstacle
        if forbidden := self.why_not_allowed(study):
            return forbidden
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
            if card.draws_lots and cohort.scale.bands:
                return (
                    f"{card.name} draws lots, so it would split students who have the same band "
                    "and group. Choose a method that draws none."
                )
        if self.guesses_groups and not has_other_columns(cohort, study):
            return (
                f"{self.name} infers groups from other columns, and this table has none beside "
                'the scores. Add some, or set its "groups" to "known".'
            )
        try:
            self.targets(cohort, study)
        except InputError as error:
            return str(error)
        return None


def runnable_methods(cohort: Cohort, study: Study, most: GroupUse = "decision") -> list[str]:
    """Return the ids of the methods that can run, with no more use of the group than `most`.

    A method counts if it can run as the study sets it, or with one of its options changed.
    """
    allowed = list(GROUP_USES)[: list(GROUP_USES).index(most) + 1]
    return [
        name
        for name in CATALOGUE
        if any(
            recipe.group_use in allowed and recipe.obstacle(cohort, study) is None
            for recipe in _variants(name, study)
        )
    ]


def _variants(name: str, study: Study) -> Iterator[Recipe]:
    method, given = CATALOGUE[name], study.debias_settings.get(name, {})
    changes = [{s.name: option} for s in method.card.settings for option in s.options]
    for change in ({}, *changes):
        step = method({**given, **change})
        yield Recipe((step if study.trains else step.without_features(),))
