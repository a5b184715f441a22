"""What a model of many classes relies on: for each class, and for getting the class right."""

from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.classes.audit import ClassAudit
from edufair_core.analyses.explain.explainer import Explainer, Fold
from edufair_core.analyses.explain.explanation import (
    Pushes,
    columns_to_shuffle,
    explained_rows,
    mean_sizes,
)
from edufair_core.analyses.explain.importance import Loss, permutation_importance, ranked
from edufair_core.analyses.explain.words import WordPushes, word_pushes
from edufair_core.arrays import Floats, Ints
from edufair_core.errors import InputError
from edufair_core.modelling.learners.classes import OneClass
from edufair_core.runtime.progress import Progress


@dataclass(frozen=True, eq=False)
class ClassExplanation:
    by_class: dict[str, dict[str, float]]
    """Each column's mean absolute SHAP value, in probability."""
    permutation: dict[str, Loss]
    """Held-out accuracy lost."""
    words: dict[str, WordPushes]
    pushes: tuple[Pushes, ...]
    """These are the SHAP values of each class, in the order of the classes."""

    @property
    def sentence(self) -> str:
        name, lost = next(iter(self.permutation.items()))
        return (
            f'To name the class, the model relies most on "{name}": shuffling it costs '
            f"{100 * lost.mean:.1f} points of accuracy. That describes the model, and not a cause."
        )


def need_trained_model(found: ClassAudit) -> None:
    if not found.scores.folds:
        raise InputError(
            "Predicted classes come without a model to explain. Have a model trained here."
        )


def explain_classes(found: ClassAudit, progress: Progress) -> ClassExplanation:
    need_trained_model(found)
    cohort, study, names = found.cohort, found.study, found.cohort.feature_names
    explainers = [Explainer(a.cohort, cohort.groupings[0], a.scores) for a in found.audits]
    rows, weight = explained_rows(explainers[0], found.classes.label, study)
    found_sizes, words = [], {}
    every = [explainer.parts(rows, progress) for explainer in explainers]
    for name, own_parts in zip(found.classes.names, every, strict=True):
        parts = own_parts.in_scores()
        found_sizes.append(mean_sizes(parts, weight))
        if cohort.texts:
            push = parts.values[:, names.index(cohort.texts.name)]
            words[name] = word_pushes(cohort, rows, push, weight)
    sizes = np.array(found_sizes)

    def accuracy(fold: Fold, x: Floats, held: Ints) -> list[float]:
        assert isinstance(fold.model, OneClass)
        predicted = fold.model.model.probabilities(x).argmax(axis=1).reshape(-1, len(held))
        return list(np.average(predicted == found.classes.label[held], 1, cohort.weight[held]))

    shuffled = columns_to_shuffle(cohort, sizes.sum(axis=0))
    return ClassExplanation(
        {
            name: ranked(dict(zip(names, own.tolist(), strict=True)))
            for name, own in zip(found.classes.names, sizes, strict=True)
        },
        permutation_importance(explainers[0], shuffled, study.seed, progress, accuracy),
        {name: own for name, own in words.items() if own},
        tuple(
            Pushes(
                explainer, rows, weight, own, other_classes=tuple(p for p in every if p is not own)
            )
            for explainer, own in zip(explainers, every, strict=True)
        ),
    )
