"""A model's figures and gaps as an audit would give them, but only those that are asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

import numpy as np

from edufair_core.auditing.decisions import with_rates
from edufair_core.auditing.measures.catalogue import ABROCA, GAPS
from edufair_core.auditing.measures.distances import Distances, GroupWithRedraws, TwoGroups
from edufair_core.auditing.measures.gaps import pooled_gap
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.pooling import pool_group
from edufair_core.auditing.ranking import Ranker, scored_sample
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.modelling.scores import Scores
from edufair_core.stats.roc import abroca
from edufair_core.study import Study

Draw = tuple[Cohort, Scores]
"""The scores for one plausible value of the outcome, or from one repeat of the folds."""

# The attribute's name and the group's key.
_GroupId = tuple[str, str]


def draws_of(audit: Audit) -> list[Draw]:
    return [(draw.cohort, draw.scores) for draw in audit.draws or [audit]]


class ModelFigures:
    """Measures one model on the groups of any audit of the same rows. Draws are pooled."""

    def __init__(
        self, draws: Sequence[Draw], study: Study, before: "ModelFigures | None" = None
    ) -> None:
        """A remedy's figures share the redraws of the model that stood `before` it."""
        self.scores, self._before = draws[0][1], before
        self._rankers = [Ranker(own, scored_sample(own, scores), study) for own, scores in draws]
        self._flags = [scores.decide(cohort, study)[1] for cohort, scores in draws]
        self.sample, self.flagged = self._rankers[0].sample, self._flags[0]
        self._groups: dict[_GroupId, list[GroupAudit]] = {}
        self._with_redraws: dict[_GroupId, list[GroupWithRedraws]] = {}
        self._replicates: dict[_GroupId, Replicates] = {}
        self._gaps: dict[tuple[str, ...], Gap] = {}

    def group(self, attribute: str, like: GroupAudit) -> GroupAudit:
        """Return this model's figures for the rows of `like`. A withheld group stays as it is."""
        if not like.n:
            return like
        return replace(pool_group(self._by_draw(attribute, like)), phrase=like.phrase)

    def attribute(self, like: AttributeAudit) -> AttributeAudit:
        """Return this model's figures for each group, ready for the audit's own `Judge`."""
        reference, *others = (self.group(like.name, group) for group in like.groups)
        compare = partial(self.gap, like)
        return AttributeAudit(like.name, like.crossed, reference, tuple(others), compare)

    def gap(self, attribute: AttributeAudit, own: str, other: str, metric: str) -> Gap:
        """Return the gap between two of the attribute's groups, which are named by their keys."""
        if (place := (attribute.name, own, other, metric)) not in self._gaps:
            sides = (self._redrawn(attribute.name, attribute.group(key)) for key in (own, other))
            by_draw = [
                GAPS[metric].estimate(TwoGroups(a, b, Distances(by.cohort, by.sample, by.study)))
                for by, a, b in zip(self._rankers, *sides, strict=True)
            ]
            self._gaps[place] = pooled_gap(GAPS[metric], by_draw)
        return self._gaps[place]

    def plain_gap(self, attribute: AttributeAudit, own: str, other: str, metric: str) -> float:
        """Return that gap without its interval, which for ABROCA takes a thousand shuffles."""
        if GAPS[metric] is not ABROCA:
            return self.gap(attribute, own, other, metric).estimate.value
        sides = (self._by_draw(attribute.name, attribute.group(key)) for key in (own, other))
        curves = ((a.curve, b.curve) for a, b in zip(*sides, strict=True))
        return float(np.mean([abroca(a, b) if a and b else np.nan for a, b in curves]))

    def replicates(self, attribute: str, like: GroupAudit) -> Replicates:
        """Return the group on its redraws, which are the same for every model."""
        if (place := (attribute, like.key)) not in self._replicates:
            group = self._redrawn(attribute, like)[0]
            self._replicates[place] = Replicates(
                group.redraws, group.group.sample, self.flagged[like.rows], lambda: group.curves
            )
        return self._replicates[place]

    def _redrawn(self, attribute: str, like: GroupAudit) -> list[GroupWithRedraws]:
        """Return the group by draw. Its gaps and its changes share the redrawn ROC curves."""
        if (place := (attribute, like.key)) not in self._with_redraws:
            study, groups = self._rankers[0].study, self._by_draw(attribute, like)
            earlier = self._before._redrawn(attribute, like) if self._before else []
            self._with_redraws[place] = [
                GroupWithRedraws(group, study, same) for group, same in zip_longest(groups, earlier)
            ]
        return self._with_redraws[place]

    def _by_draw(self, attribute: str, like: GroupAudit) -> list[GroupAudit]:
        if (place := (attribute, like.key)) not in self._groups:
            self._groups[place] = [
                with_rates(by.cohort, by.group(like.key, like.label, like.position, like.rows), own)
                for by, own in zip(self._rankers, self._flags, strict=True)
            ]
        return self._groups[place]
