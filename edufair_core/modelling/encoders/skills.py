"""A log's encoder knows only common skills. The one that counts them needs no torch."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.inputs.sources import Log
from edufair_core.data.columns import fold
from edufair_core.modelling.encoders.columns import LEAST_PER_LEVEL
from edufair_core.modelling.encoders.contract import Encoded
from edufair_core.runtime.progress import Progress
from edufair_core.vocabulary import TRACERS

MOST_SKILLS = 300


def common_skills(log: Log, sequences: Ints, least: int = LEAST_PER_LEVEL) -> tuple[str, ...]:
    """Return the skills that at least `least` of these students met, up to `MOST_SKILLS`."""
    owner = log.owner
    own = np.isin(owner, sequences)
    pairs = np.unique(owner[own] * len(log.skills) + log.skill[own])
    students = np.bincount(pairs % len(log.skills), minlength=len(log.skills))
    common = np.sort(np.argsort(-students, kind="stable")[:MOST_SKILLS])
    return tuple(log.skills[code] for code in common if students[code] >= least)


def skill_places(log: Log, skills: tuple[str, ...]) -> Ints:
    """Return each event's place among the `skills`. All other skills share one more place."""
    place = {fold(name): index for index, name in enumerate(skills)}
    return np.asarray(np.array([place.get(fold(n), len(skills)) for n in log.skills])[log.skill])


def pooled_notices(share: float) -> tuple[str, ...]:
    if share < 0.05:
        return ()
    return (
        f"{share:.0%} of the events are on skills that are new, rare or beyond the {MOST_SKILLS} "
        "commonest. They count as one skill.",
    )


def skill_means(log: Log, places: Ints, width: int, sequences: Ints) -> Floats:
    """Return these students' success rate on each skill, or overall where none of them met it."""
    own = np.isin(log.owner, sequences)
    tries = np.bincount(places[own], minlength=width)
    right = np.bincount(places[own], log.correct[own], width)
    return np.where(tries > 0, right / np.maximum(tries, 1), log.correct[own].mean())


def tallies(log: Log, places: Ints, width: int) -> tuple[Floats, Floats]:
    """Return the numbers of answers and of right answers, by student and skill."""
    cell, size = log.owner * width + places, (len(log.starts) - 1) * width
    tries, right = (np.bincount(cell, of, size).astype(float) for of in (None, log.correct))
    return tries.reshape(-1, width), right.reshape(-1, width)


def with_counts(log: Log, levels: Floats, tries: Floats, right: Floats) -> Floats:
    """Return each row's vector: its `levels`, its success rate and its numbers of answers.

    The numbers are logarithms, first by skill and then overall.
    """
    all_tries = tries.sum(axis=1)
    parts = [levels, right.sum(axis=1) / all_tries, np.log1p(tries), np.log1p(all_tries)]
    return log.by_row(np.column_stack(parts).astype(np.float32))


@dataclass(frozen=True, eq=False)
class SkillCounts:
    skills: tuple[str, ...]
    usual_rates: Floats
    """They stand in where a student never tried a skill."""

    @classmethod
    def fit(cls, log: Log, sequences: Ints, least: int = LEAST_PER_LEVEL) -> "SkillCounts":
        skills = common_skills(log, sequences, least)
        places, own = skill_places(log, skills), np.isin(log.owner, sequences)
        rates = skill_means(log, places, len(skills) + 1, sequences)
        if len(np.unique(log.owner[own & (places == len(skills))])) < least:
            # The rate on all other skills would be that of a few students.
            rates[-1] = log.correct[own].mean()
        # Exact rates would give the few away, as the difference between the whole and its parts.
        return cls(skills, rates.round(2))

    @property
    def description(self) -> str:
        return TRACERS["counts"].lower()

    def encode(self, log: Log, progress: Progress) -> Encoded:
        places = skill_places(log, self.skills)
        tries, right = tallies(log, places, len(self.skills) + 1)
        rates = np.where(tries > 0, right / np.maximum(tries, 1), self.usual_rates)
        vectors = with_counts(log, rates, tries, right)
        share = float(np.mean(places == len(self.skills)))
        return Encoded(self, vectors, pooled_notices(share), unknown_share=share)
