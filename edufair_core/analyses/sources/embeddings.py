"""Embedding bias: how well a student's group can be told from what the first phase makes."""

from collections.abc import Iterator

import numpy as np

from edufair_core.analyses.sources import probing
from edufair_core.analyses.sources.finding import Bar, Cloud, SourceFinding, found_if
from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.errors import quoted
from edufair_core.modelling.scores import Scores
from edufair_core.modelling.trainer import inputs_of
from edufair_core.runtime.progress import Progress
from edufair_core.stats.sample import Sample, renumber

_MOST_ROWS = 5000


def _vectors(cohort: Cohort, scores: Scores, fold: int, rows: Ints) -> Floats:
    """Return the vectors as that fold's learner gets them, after any first-phase debiaser."""
    _, pipeline = scores.folds[fold]
    assert pipeline.encoder is not None
    inputs = inputs_of(cohort, cohort.groupings[0], rows, scores.encodings[fold])
    return pipeline.unshifted(inputs)[:, pipeline.encoder.vector_spans[0].start :]


def probe(
    cohort: Cohort, grouping: Grouping, scores: Scores, seed: int, progress: Progress
) -> dict[int, Sample]:
    """For each probed group, guess at every scored student with a probe of that student's fold."""
    rows, rng = scores.rows, np.random.default_rng(seed)
    student = renumber(cohort.student[rows])
    found = {g: np.zeros(len(cohort)) for g in probing.probed_groups(grouping, rows, student)}
    for fold, (split, _) in enumerate(scores.folds):
        train = rng.permutation(split.train)[:_MOST_ROWS]
        x, unseen = (_vectors(cohort, scores, fold, own) for own in (train, split.test))
        for group, guess in found.items():
            progress.check()
            member, weight = grouping.codes[train] == group, cohort.weight[train]
            # Balanced, or each fold's own share of the group would shift its guesses.
            balanced = weight / np.bincount(member, weight)[member.astype(int)]
            guess[split.test] = probing.guesses(x, member, balanced, unseen, seed)
    return {
        group: cohort.sample(rows, guess[rows], grouping.codes[rows] == group)
        for group, guess in found.items()
    }


def embedding_bias(
    cohort: Cohort, grouping: Grouping, scores: Scores, least: int, seed: int, progress: Progress
) -> SourceFinding:
    if not (samples := probe(cohort, grouping, scores, seed, progress)):
        return SourceFinding("embedding", "not_measured", "The groups are too small to test this.")
    found = probing.aucs(samples)
    group, auc = next(iter(found.items()))
    guessing = probing.guessing_text(auc, grouping.people(grouping.labels[group]))
    sentence = f"From {quoted(source.name for source in cohort.sources)}, a computer {guessing}. "
    revealing = probing.reveals(auc)
    sentence += (
        "So the model can see the group without being told."
        if revealing
        else "That gives little away."
    )
    return SourceFinding(
        "embedding",
        found_if(revealing),
        sentence,
        {"auc": auc.value},
        tuple(Bar(grouping.labels[index], e.value, index) for index, e in found.items()),
        even=0.5,
        of_writing=cohort.texts is not None,
        clouds=tuple(_clouds(cohort, grouping, scores, samples[group].score, least, seed)),
    )


def _clouds(
    cohort: Cohort, grouping: Grouping, scores: Scores, guess: Floats, least: int, seed: int
) -> Iterator[Cloud]:
    """Plot the probe's guess against the direction in which the first fold's vectors vary most."""
    from sklearn.decomposition import PCA

    shown = np.random.default_rng(seed).permutation(len(scores.rows))[:_MOST_ROWS]
    rows = scores.rows[shown]
    x = _vectors(cohort, scores, 0, rows)
    if not np.ptp(x, axis=0).any():
        return
    height = PCA(1, whiten=True, random_state=seed).fit_transform(x)[:, 0]
    for group, label in enumerate(grouping.labels):
        own = grouping.codes[rows] == group
        if len(np.unique(cohort.student[rows[own]])) >= max(least, probing.LEAST_STUDENTS):
            yield Cloud(label, group, guess[shown][own], height[own])
