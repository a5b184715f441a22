"""A fold's first phase is made once, and kept with its source for all later fits."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping, apply_rules
from edufair_core.cohort.inputs.sources import Embeddings, Log, Source, Texts
from edufair_core.data.table import Table
from edufair_core.data.values.missing_codes import without_codes
from edufair_core.debias.base import Context, Corpus, EncoderDebiaser, Rows
from edufair_core.debias.pooling import pool_groups
from edufair_core.errors import InputError, quoted
from edufair_core.modelling.encoders.contract import Encoded, Encoder, ReadyMade, has_deep
from edufair_core.modelling.encoders.pretrained import Pretrained
from edufair_core.modelling.encoders.skills import SkillCounts
from edufair_core.modelling.encoders.tfidf import Tfidf
from edufair_core.modelling.encoders.tracer import KnowledgeTracer
from edufair_core.modelling.folds import study_splits
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study
from edufair_core.vocabulary import TFIDF, Tracer

Encodings = Mapping[str, Encoded]
"""Encodings go by the name of their source."""


def tracer_of(study: Study) -> Tracer:
    return (study.activity and study.activity.tracer) or ("dkt+" if has_deep() else "counts")


def _digest(*arrays: Any) -> bytes:
    return sha256(b"".join(np.ascontiguousarray(array).tobytes() for array in arrays)).digest()


def encode(
    source: Source, cohort: Cohort, study: Study, train: Ints, progress: Progress, least: int
) -> Encoded:
    """Return the source's vectors. A word or skill needs `least` training students."""
    rows, student = cohort.rows[train], cohort.student[train]
    fold = study.seed, least, _digest(rows, student)

    def fitted() -> Encoder:
        if isinstance(source, Embeddings):
            return ReadyMade(source.columns, source.vectors.shape[1])
        if isinstance(source, Texts):
            return Tfidf.fit(source, rows, student, study.seed, least)
        assert isinstance(source, Log)
        sequences = np.unique(source.sequence[rows])
        if tracer == "counts":
            return SkillCounts.fit(source, sequences, least)
        return KnowledgeTracer.fit(source, sequences, tracer, epochs, study.seed, progress, least)

    if isinstance(source, Texts) and study.encoder != TFIDF:
        return frozen_encoding(source, study, progress)
    tracer, epochs = tracer_of(study), study.activity.epochs if study.activity else None
    key = (fold, tracer, epochs) if isinstance(source, Log) else fold
    return source.fits.get(key, lambda: fitted().encode(source, progress), progress)


def frozen_encoding(source: Texts, study: Study, progress: Progress) -> Encoded:
    """Return a pretrained encoder's vectors. It learns nothing, so all folds share them."""
    choice = study.encoder, study.max_tokens
    return source.fits.get(
        choice, lambda: Pretrained.named(*choice).encode(source, progress), progress
    )


def tuned_encoding(
    method: EncoderDebiaser, cohort: Cohort, study: Study, train: Ints, context: Context
) -> Encoded:
    source, grouping = cohort.texts, cohort.grouping(study.debias_for)
    assert source is not None
    frozen, written = frozen_encoding(source, study, context.progress), ~source.blank[cohort.rows]
    own, others = train[written[train]], np.setdiff1d(np.arange(len(cohort)), train)
    number, labels = pool_groups(grouping.take(own), cohort.yes_no.positive[own], context.note)
    facts = (
        cohort.yes_no.positive[own],
        number[grouping.codes[own]],
        cohort.weight[own],
        cohort.student[own],
    )

    def tune() -> tuple[Encoded, list[str]]:
        notes: list[str] = []
        corpus = Corpus(
            Rows(frozen.vectors[cohort.rows[own]], *facts, labels),
            source.texts[cohort.rows[own]],
            frozenset(source.texts[cohort.rows[others]]),
            _pool(cohort, study, grouping, number, others),
        )
        assert isinstance(frozen.encoder, Pretrained)
        encoder = method.tune(frozen.encoder, corpus, replace(context, note=notes.append))
        unchanged = encoder is frozen.encoder
        return frozen if unchanged else encoder.encode(source, context.progress), notes

    key: Hashable = (
        (method.card.id, *method.settings.values()),
        (frozen, cohort.table.pool, study.seed),
        _digest(cohort.rows[own], cohort.rows[others], *facts),
    )
    encoded, notes = source.bulky.get(key, tune, context.progress)
    for note in notes:
        context.note(note)
    return encoded


def tuning_seconds(method: EncoderDebiaser, cohort: Cohort, study: Study) -> float:
    """Estimate the time to tune all folds, from the frozen encoder's speed on these texts."""
    source, pool, splits = cohort.texts, cohort.table.pool, study_splits(cohort, study)
    assert source is not None
    groups = len(cohort.grouping(study.debias_for).keys)
    effort = method.effort(len(splits[0].train), groups, None if pool is None else len(pool))
    speed = frozen_encoding(source, study, Progress()).seconds_per_text
    return len(splits) * (effort + len(source.texts)) * speed


def _pool(
    cohort: Cohort, study: Study, grouping: Grouping, number: Ints, evaluated: Ints
) -> tuple[Any, Ints] | None:
    """Return the second table's texts and groups, less those of the evaluated students."""
    if (pool := cohort.table.pool) is None or (source := cohort.texts) is None:
        return None
    if study.reading.missing:
        pool = Table(without_codes(pool.frame, study.reading.missing))
    needed = [source.name, *(rule.column for rule in grouping.rules)]
    if missing := [name for name in needed if pool.find(name) is None]:
        raise InputError(
            f"The pool of texts lacks {quoted(missing)}. Name its columns as the table's."
        )
    codes, keys = apply_rules(pool, grouping.rules)
    numbers = dict(zip(grouping.keys, number.tolist(), strict=True))
    group = np.array([numbers.get(key, -1) for key in keys])[codes]
    if absent := [key for key, n in numbers.items() if n >= 0 and n not in group]:
        raise InputError(f'The pool has no texts of {quoted(absent)} in "{grouping.name}".')
    if (identifier := cohort.identifier) and pool.find(identifier.name):
        theirs = set(identifier.texts[cohort.rows[evaluated]]) - {""}
        group[[name in theirs for name in pool[identifier.name].texts]] = -1
    return pool[source.name].texts[group >= 0], group[group >= 0]
