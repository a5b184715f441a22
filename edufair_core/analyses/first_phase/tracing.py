"""A log's encoder on held-out students: how well it foresees answers, and what they know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.sources import Log
from edufair_core.modelling.encoders.skills import SkillCounts, skill_means, skill_places, tallies
from edufair_core.modelling.encoders.tracer import KnowledgeTracer
from edufair_core.modelling.scores import Scores
from edufair_core.stats import roc
from edufair_core.stats.sample import Sample, renumber
from edufair_core.stats.uncertainty.estimate import Estimate, Z, undefined

_LEAST_STUDENTS = 10


@dataclass(frozen=True)
class TracedGroup:
    key: str
    label: str
    position: int
    auc: Estimate
    knowledge: Estimate
    """This averages each student's mean knowledge state, or their share of right answers."""
    by_skill: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Tracing:
    """Without a tracer there are no forecasts, and success rates stand for knowledge."""

    traced: bool
    auc: Estimate
    auc_of_skill_means: Estimate
    groups: Mapping[str, Sequence[TracedGroup]]

    @property
    def measure(self) -> str:
        return "Mean knowledge state" if self.traced else "Mean success rate"

    @property
    def sentences(self) -> list[str]:
        if not self.auc.defined:
            return []
        return [
            "For students it has not seen, the tracer tells a right next answer from a wrong one "
            f"{100 * self.auc.value:.0f} times in 100. Knowing only how hard each skill is gives "
            f"{100 * self.auc_of_skill_means.value:.0f}."
        ]


def tracing(
    cohort: Cohort, groupings: Sequence[Grouping], scores: Scores, least: int
) -> Tracing | None:
    if (log := cohort.log) is None:
        return None
    forecast, usual, states = _held_out(cohort, log, scores)
    rows, owner, least = scores.rows, log.owner, max(least, _LEAST_STUDENTS)
    with_tracer = scores.encodings[0][log.name].forecast is not None
    overall = pd.Series(log.correct).groupby(owner).mean()
    sequence, weight = log.sequence[cohort.rows[rows]], np.zeros(len(log.starts) - 1)
    weight[sequence] = cohort.weight[rows]

    def auc(chance: Floats, among: Bools) -> Estimate:
        events = np.isin(owner, sequence[among]) & ~np.isnan(forecast)
        who = owner[events]
        sample = Sample(chance[events], log.correct[events], weight[who], renumber(who))
        if min(side.students for side in sample.classes) < least:
            return undefined("too few students")
        return roc.auc(sample, roc.roc_curve(sample)).interval()

    def traced(grouping: Grouping, index: int, among: Bools) -> TracedGroup:
        own = np.unique(sequence[among])
        known, share = states.loc[own], weight[own] / weight[own].sum()
        each = (known.mean(axis=1) if with_tracer else overall[own]).to_numpy()
        tried = known.loc[:, known.count() >= least]
        by_skill = tried.mul(share, axis=0).sum() / tried.notna().mul(share, axis=0).sum()
        mean = float(share @ each)
        half = Z * float(np.linalg.norm(share * (each - mean))) * (len(own) / (len(own) - 1)) ** 0.5
        knowledge = Estimate(mean, max(0.0, mean - half), min(1.0, mean + half))
        return TracedGroup(
            grouping.keys[index],
            grouping.labels[index],
            index,
            auc(forecast, among),
            knowledge if np.isfinite(mean) else undefined("no skill is common enough"),
            {str(skill): float(level) for skill, level in by_skill.items()},
        )

    groups = {
        grouping.name: [
            traced(grouping, index, among)
            for index in range(len(grouping.keys))
            for among in [grouping.codes[rows] == index]
            if len(np.unique(sequence[among])) >= least
        ]
        for grouping in groupings
    }
    everyone = np.ones(len(rows), dtype=bool)
    return Tracing(with_tracer, auc(forecast, everyone), auc(usual, everyone), groups)


def _held_out(cohort: Cohort, log: Log, scores: Scores) -> tuple[Floats, Floats, pd.DataFrame]:
    """Return each event's forecast and skill mean, and each sequence's state of shared skills."""
    forecast, usual = np.full((2, len(log.skill)), np.nan)
    states = []
    for (split, _), encodings in zip(scores.folds, scores.encodings, strict=True):
        encoded = encodings[log.name]
        assert isinstance(encoded.encoder, KnowledgeTracer | SkillCounts)
        skills, held = encoded.encoder.skills, cohort.rows[split.test]
        sequences, first = np.unique(log.sequence[held], return_index=True)
        levels, places = encoded.vectors[held[first], : len(skills)], skill_places(log, skills)
        if encoded.forecast is None:
            # The rate that stands in for an untried skill is no part of anyone's success.
            tries = tallies(log, places, len(skills) + 1)[0][sequences, :-1]
            levels = np.where(tries > 0, levels, np.nan)
        states.append(pd.DataFrame(levels, sequences, skills))
        if encoded.forecast is not None:
            events = np.isin(log.owner, sequences)
            means = skill_means(
                log, places, len(skills) + 1, log.sequence[cohort.rows[split.train]]
            )
            forecast[events], usual[events] = encoded.forecast[events], means[places[events]]
    return forecast, usual, pd.concat(states, join="inner")
