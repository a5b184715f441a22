"""A knowledge tracer as plain data: DKT (Piech et al. 2015) or DKT+ (Yeung and Yeung 2018)."""

from dataclasses import dataclass

from edufair_core.arrays import Ints
from edufair_core.cohort.inputs.sources import Log
from edufair_core.modelling.encoders.columns import LEAST_PER_LEVEL
from edufair_core.modelling.encoders.contract import Encoded, need_deep
from edufair_core.modelling.encoders.pretrained import Weights
from edufair_core.modelling.encoders.skills import (
    common_skills,
    pooled_notices,
    skill_places,
    tallies,
    with_counts,
)
from edufair_core.runtime.progress import Progress
from edufair_core.vocabulary import TRACERS, Tracer

# For reproducing the last answer, and against the size and the square of jumps.
PENALTIES: dict[Tracer, tuple[float, float, float]] = {"dkt": (0, 0, 0), "dkt+": (0.1, 0.3, 3.0)}


@dataclass(frozen=True, eq=False)
class KnowledgeTracer:
    """The knowledge state is the chance of a right answer on each skill, after the last event.

    It cannot tell work that was never handed in, so the counts of answers go with it.
    """

    kind: Tracer
    skills: tuple[str, ...]
    weights: Weights

    @classmethod
    def fit(
        cls,
        log: Log,
        sequences: Ints,
        kind: Tracer,
        epochs: int | None,
        seed: int,
        progress: Progress,
        least: int = LEAST_PER_LEVEL,
    ) -> "KnowledgeTracer":
        need_deep("Knowledge tracing")
        from edufair_core.modelling.encoders import lstm

        skills = common_skills(log, sequences, least)
        events = lstm.Events(skill_places(log, skills), log.correct, log.starts, len(skills) + 1)
        network = lstm.train(events, sequences, PENALTIES[kind], epochs, seed, progress)
        return cls(kind, skills, network.weights())

    @property
    def description(self) -> str:
        return TRACERS[self.kind].replace("Deep", "deep") + ", with counts of answers"

    def encode(self, log: Log, progress: Progress) -> Encoded:
        need_deep("Knowledge tracing")
        from edufair_core.modelling.encoders import lstm

        places = skill_places(log, self.skills)
        events = lstm.Events(places, log.correct, log.starts, len(self.skills) + 1)
        states, forecast = lstm.trace(lstm.Network.of(self.weights), events, progress)
        vectors = with_counts(log, states, *tallies(log, places, events.skills))
        share = float((places == len(self.skills)).mean())
        return Encoded(self, vectors, pooled_notices(share), forecast, share)
