"""DebiasedBERT: an encoder trains on, with texts chosen to teach it the task and not the group."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Context, Corpus, EncoderDebiaser, Rows
from edufair_core.debias.cards import Card, Setting, Slot
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.pretrained import Pretrained, Weights
from edufair_core.runtime.progress import Pace
from edufair_core.stats.dealing import deal
from edufair_core.stats.roc import roc_curve
from edufair_core.stats.sample import Sample

BATCH = 16
_MOST_CHECKED = 400
# About a quarter of a pool meets both conditions, so this many are looked at for each one wanted.
_LOOKED_AT = 5
# A step of training costs about as much as encoding its texts this many times.
_STEP_COST = 2.2


@dataclass(frozen=True, eq=False)
class Round:
    """One round of training, and the `texts` it trained on. Round 0 is the encoder as it came."""

    probe_auc: float
    texts: tuple[str, ...] = ()
    weights: Weights = ()


@dataclass(frozen=True, eq=False)
class ProbeRows:
    """The training rows in three parts. Probes learn from `seed`, and are judged on `checked`."""

    seed: Ints
    checked: Ints
    rest: Ints


def select(task: Floats, group_doubt: Floats, group: Ints, groups: int, quota: int) -> Ints:
    """Return the places of the texts to train on, given each text's two kinds of doubt.

    They come from the half that is most uncertain for the task, less the half that is most
    uncertain for the group. Every group gives the same number: the quota, or as many as the
    scarcest has.
    """
    half = len(task) // 2
    by_task = np.argsort(-task, kind="stable")[:half]
    candidates = by_task[~np.isin(by_task, np.argsort(-group_doubt, kind="stable")[:half])]
    own = [candidates[group[candidates] == index] for index in range(groups)]
    quota = min(quota, *map(len, own))
    return np.concatenate([rows[:quota] for rows in own])


class DebiasedBert(EncoderDebiaser):
    card = Card(
        "debiased-bert",
        "DebiasedBERT",
        "Trains the text encoder further on texts that are balanced between the groups, and keeps "
        "the round in which the group is hardest to tell.",
        "Sha, Li, Gašević and Chen (2022)",
        Slot.ENCODER,
        "embedding",
        settings=(
            Setting("steps", "Training steps in each fold", 36, (1, 100_000)),
            Setting("rounds", "Rounds", 3, (1, 12)),
            Setting("layers", "Last layers trained", 2, (1, 48)),
            Setting("rate", "Learning rate", 2e-5, (1e-7, 0.1)),
            Setting("seed_texts", "Labelled texts in each cell", 100, (2, 10_000)),
        ),
    )

    @property
    def _rounds(self) -> int:
        return int(min(self.number("rounds"), self.number("steps")))

    @property
    def _per_round(self) -> int:
        return BATCH * (int(self.number("steps")) // self._rounds)

    def effort(self, texts: int, groups: int, pool: int | None) -> float:
        seed = min(2 * groups * self.number("seed_texts"), 0.4 * texts)
        checked = min(_MOST_CHECKED, 0.2 * texts)
        looked = min(_LOOKED_AT * self._per_round, texts - seed - checked if pool is None else pool)
        trained = min(self._per_round, looked / 4)
        rounds = self._rounds * (looked + _STEP_COST * trained + seed + checked)
        # Without a pool, the first round looks at texts that are encoded already.
        return rounds - looked if pool is None else rounds

    def tune(self, frozen: Pretrained, corpus: Corpus, context: Context) -> Pretrained:
        kept, steps = None, 0
        for number, found in enumerate(self.rounds(frozen, corpus, context)):
            steps += ceil(len(found.texts) / BATCH)
            if kept is None or found.probe_auc < kept.probe_auc:
                kept = found
            if number == 1 and len(found.texts) < self._per_round / 2:
                context.note(
                    "DebiasedBERT found too few texts of each group to use half its steps; a "
                    "larger pool would give it more"
                )
        assert kept is not None
        if not steps:
            context.note("DebiasedBERT found no suitable texts of some group, and did not train")
        elif not kept.weights:
            context.note("No round of DebiasedBERT hid the group better, so the encoder was kept")
        return replace(frozen, retrained=kept.weights) if kept.weights else frozen

    def rounds(self, frozen: Pretrained, corpus: Corpus, context: Context) -> Iterator[Round]:
        from edufair_core.modelling.encoders.transformer import MaskedTraining

        rows, rng = corpus.rows, np.random.default_rng(context.seed)
        parts = self.parts(rows, context.seed)
        pool, group = corpus.pool or (corpus.texts[parts.rest], rows.group[parts.rest])
        barred = {*corpus.evaluated, *corpus.texts[parts.checked], ""}
        distinct = {text: at for at, text in enumerate(pool) if text not in barred}
        waiting = rng.permutation(np.array(list(distinct.values()), dtype=int))
        effort = self.effort(len(rows), rows.groups, corpus.pool and len(waiting))
        pace = Pace(context.progress, "DebiasedBERT", effort)
        transformer = frozen.load(for_training=True)
        training = MaskedTraining(
            transformer, int(self.number("layers")), self.number("rate"), context.seed
        )
        known = dict(zip(corpus.texts, rows.x, strict=True))

        def embed(texts: Any) -> Floats:
            if new := [text for text in dict.fromkeys(texts) if text not in known]:
                known.update(zip(new, transformer.embed(new, pace.advance), strict=True))
            return np.array([known[text] for text in texts])

        probes = _Probes(rows, parts, lambda at: embed(corpus.texts[at]))
        yield Round(probes.group_auc)
        quota = max(1, self._per_round // rows.groups)
        for _ in range(self._rounds):
            own = (waiting[group[waiting] == index] for index in range(rows.groups))
            looked = np.concatenate([at[: _LOOKED_AT * quota] for at in own])
            if not len(looked):
                return
            doubts = probes.doubts(embed(pool[looked]))
            chosen = rng.permutation(looked[select(*doubts, group[looked], rows.groups, quota)])
            if not len(chosen):
                return
            for batch in np.split(pool[chosen], range(BATCH, len(chosen), BATCH)):
                training.step(list(batch))
                pace.advance(_STEP_COST * len(batch))
            known.clear()
            # Those just passed over go to the back, so that a large pool is seen in turn.
            waiting = np.r_[waiting[~np.isin(waiting, looked)], looked[~np.isin(looked, chosen)]]
            probes = _Probes(rows, parts, lambda at: embed(corpus.texts[at]))
            yield Round(probes.group_auc, tuple(pool[chosen]), transformer.retrained())

    def parts(self, rows: Rows, seed: int) -> ProbeRows:
        rng = np.random.default_rng(seed)
        # Dealt by cell rather than outcome, so that each part has students of every group.
        held = deal(rows.cell, rows.student, 5, seed) == 0
        cells = [rng.permutation(members[~held[members]]) for members in rows.cell_members()]
        size = min(int(self.number("seed_texts")), *(len(cell) // 2 for cell in cells))
        checked = rng.permutation(np.flatnonzero(held))[:_MOST_CHECKED]
        if size < 2 or len(np.unique(rows.group[checked])) < 2:
            raise InputError(
                "DebiasedBERT needs more texts with each outcome in each group. Merge small groups."
            )
        chosen, rest = zip(*((cell[:size], cell[size:]) for cell in cells), strict=True)
        return ProbeRows(np.concatenate(chosen), checked, np.concatenate(rest))


class _Probes:
    """Two logistic models on the encoder's present vectors: for the outcome, and for the group."""

    def __init__(self, rows: Rows, parts: ProbeRows, embed: Callable[[Ints], Floats]) -> None:
        from sklearn.linear_model import LogisticRegression

        x, weight = embed(parts.seed), rows.weight[parts.seed]
        self._task, self._group = (
            LogisticRegression(max_iter=1000).fit(x, target[parts.seed], weight / weight.mean())
            for target in (rows.y, rows.group)
        )
        checked = rows.take(parts.checked)
        guess = self._group.predict_proba(embed(parts.checked))
        samples = (
            Sample(guess[:, index], checked.group == index, checked.weight, checked.student)
            for index in np.unique(checked.group)
        )
        self.group_auc = float(np.mean([roc_curve(sample).auc for sample in samples]))

    def doubts(self, x: Floats) -> tuple[Floats, Floats]:
        task, group = (
            1 - probe.predict_proba(x).max(axis=1) for probe in (self._task, self._group)
        )
        return task, group
