"""What the first phase did: what it read, how well it traced each group, and what it reveals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from edufair_core.analyses.first_phase.tracing import Tracing, tracing
from edufair_core.analyses.sources import probing
from edufair_core.analyses.sources.embeddings import probe
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.stats import roc
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.study import Study


@dataclass(frozen=True)
class ProbeChange:
    attribute: str
    group: str
    before: Estimate
    after: Estimate

    @property
    def sentence(self) -> str:
        return (
            f"From what the model reads, a computer could tell {self.group} from other students "
            f"{100 * self.before.value:.0f} times in 100 before the remedy, and "
            f"{100 * self.after.value:.0f} after it. Guessing gives 50."
        )


@dataclass(frozen=True, eq=False)
class FirstPhase:
    encoders: Mapping[str, str]
    """For each source, this says what turns it into features."""
    notices: tuple[str, ...]
    tracing: Tracing | None
    probe: ProbeChange | None = None

    @property
    def sentences(self) -> list[str]:
        return [
            *(f'"{name}" is turned into numbers by {how}.' for name, how in self.encoders.items()),
            *self.notices,
            *(self.tracing.sentences if self.tracing else ()),
            *([self.probe.sentence] if self.probe else ()),
        ]


def first_phase(
    cohort: Cohort, groupings: Sequence[Grouping], scores: Scores, least: int
) -> FirstPhase:
    """`groupings` are the cohort's own, or those that may be shared."""
    first = scores.encodings[0]
    return FirstPhase(
        {name: encoded.encoder.description for name, encoded in first.items()},
        tuple(notice for encoded in first.values() for notice in encoded.notices),
        tracing(cohort, [g for g in groupings if not g.crossed], scores, least),
    )


def probe_change(
    cohort: Cohort,
    groupings: Sequence[Grouping],
    before: Scores,
    after: Scores,
    study: Study,
    progress: Progress,
) -> ProbeChange | None:
    """Probe the group that was easiest to tell, if the recipe acts on the first phase."""
    if all(card.stage != "first" for card in Recipe.of(study).cards):
        return None
    progress.report("Probing the features for the group")
    grouping = next(g for g in groupings if g.name == cohort.grouping(study.debias_for).name)
    old, new = (probe(cohort, grouping, side, study.seed, progress) for side in (before, after))
    if not old:
        return None
    group = next(iter(probing.aucs(old)))
    was, now = (roc.auc(s, roc.roc_curve(s)).interval() for s in (old[group], new[group]))
    return ProbeChange(grouping.name, grouping.labels[group], was, now)
