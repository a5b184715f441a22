"""The figures and gaps of predicted marks, as an `Audit` that the usual rules then judge."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import nan, sqrt

import numpy as np

from edufair_core.analyses.marks.within import MarksWithinColumn
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.measures.marks import (
    ANY_ERROR,
    MARK_FIGURES,
    MARK_LEADS,
    MEAN_ERROR,
    MEAN_ERROR_GAP,
    RMSE,
    far_off,
)
from edufair_core.auditing.result import NOBODY, AttributeAudit, Audit, Gap, GroupAudit, Pair
from edufair_core.auditing.verdicts.pairs import Judge, judge_attribute
from edufair_core.auditing.verdicts.within import widest_pair, with_strata
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.strata import strata_of
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.stats.agreement import Agreement
from edufair_core.stats.rates import Rate, share_of
from edufair_core.stats.uncertainty.estimate import undefined
from edufair_core.study import Study

OTHER_SCALE = "the predictions seem to be on another scale than the marks"
# The default tolerance for a gap in mean error, in standard deviations of the real marks.
_USUAL_TOLERANCE = 0.1


def measure_marks(cohort: Cohort, scores: Scores, study: Study, progress: Progress) -> Audit:
    """Return an audit that has every figure and gap, but no verdict yet."""
    marks, rows = Marks.of(cohort.outcome), scores.rows
    scored = marks.take(rows)
    steps = _steps_apart(marks, scored.real, scores.score, study)
    everyone = Agreement.of(cohort.sample(rows, scores.score), scored.real, scored.second, steps)
    measurer = _Measurer(everyone, far_off(everyone.errors, everyone.sample.weight))
    attributes = []
    for index, grouping in enumerate(cohort.groupings):
        progress.report("Measuring each group", index, len(cohort.groupings))
        attributes.append(measurer.attribute(grouping.take(rows)))
    supplied = not cohort.score_source.is_trained
    unsettled = supplied and study.rescale is None and _on_another_scale(scores.score, scored.real)
    return Audit(
        cohort=cohort,
        study=study,
        scores=scores,
        cutoff=nan,
        flagged=np.zeros(len(rows), dtype=bool),
        leads=tuple(MARK_LEADS),
        overall=measurer.group("all", "all students", -1, np.arange(len(rows))),
        attributes=tuple(attributes),
        classes=1,
        strata=tuple(replace(own, codes=own.codes[rows]) for own in strata_of(cohort, study)),
        eligible={},
        unsound=OTHER_SCALE if unsettled else "",
    )


def judge_marks(measured: Audit, study: Study) -> Audit:
    """Add the verdicts. The audit's own study then has the tolerance in marks."""
    cohort = measured.cohort
    spread = sqrt(np.cov(Marks.of(cohort.outcome).real, aweights=cohort.weight))
    tolerance = study.mark_tolerance or _USUAL_TOLERANCE * spread
    audit = replace(measured, study=study.updated(mark_tolerance=tolerance))
    judged = (judge_attribute(audit, attribute) for attribute in audit.attributes)
    attributes = tuple(with_strata(audit, own, MarksWithinColumn) for own in judged)
    return replace(audit, attributes=attributes)


def level_pair(audit: Audit, attribute: AttributeAudit) -> Pair | None:
    """Return the two groups whose gap in mean error matters most, if both have their figures."""
    told = [own for own in (attribute.worst, *attribute.beside) if own.metric == MEAN_ERROR_GAP.key]
    pair = told[0] if told else widest_pair(Judge(audit, attribute), MEAN_ERROR_GAP.key)
    known = all(group.figures[MEAN_ERROR.key].defined for group in (pair.worse, pair.better))
    return pair if known else None


def real_marks(audit: Audit, group: GroupAudit) -> Floats:
    return Marks.of(audit.cohort.outcome).real[audit.scores.rows[group.rows]]


def mean_marks(audit: Audit, group: GroupAudit) -> Floats:
    """Return a group's mean real mark, and its mean predicted one."""
    both = np.stack([real_marks(audit, group), group.sample.score])
    return np.asarray(np.average(both, axis=1, weights=group.sample.weight))


def _on_another_scale(predicted: Floats, real: Floats) -> bool:
    """A weak model varies less than the marks do, so a narrow spread alone is no sign."""
    is_probability = 0 <= predicted.min() <= predicted.max() <= 1 and real.mean() > 1
    is_far = abs(predicted.mean() - real.mean()) > 1.5 * real.std()
    return bool(is_probability or is_far or predicted.std() > 2.5 * real.std())


def _steps_apart(marks: Marks, real: Floats, predicted: Floats, study: Study) -> Ints | None:
    if marks.step is None:
        return None
    lowest, highest = study.mark_scale or (marks.real.min(), marks.real.max())
    steps = (predicted.clip(lowest, highest) - real) / marks.step
    return np.asarray(np.abs(np.floor(steps + 0.5)), dtype=np.intp)


@dataclass(frozen=True, eq=False)
class _Comparer:
    groups: Mapping[str, GroupAudit]

    def __call__(self, own: str, other: str, metric: str) -> Gap:
        return MARK_LEADS[metric].of_groups(self.groups[own], self.groups[other])


@dataclass(frozen=True, eq=False)
class _Measurer:
    everyone: Agreement
    far_off: Mapping[str, Bools]

    def attribute(self, grouping: Grouping) -> AttributeAudit:
        names = zip(grouping.keys, grouping.labels, grouping.members(), strict=True)
        groups = [
            replace(self.group(key, label, index, rows), phrase=grouping.people(label))
            for index, (key, label, rows) in enumerate(names)
        ]
        compare = _Comparer({group.key: group for group in groups})
        reference = groups.pop(grouping.reference)
        others = tuple(
            replace(group, gaps={m: compare(group.key, reference.key, m) for m in MARK_LEADS})
            for group in groups
        )
        return AttributeAudit(grouping.name, grouping.crossed, reference, others, compare)

    def group(self, key: str, label: str, position: int, rows: Ints) -> GroupAudit:
        own = self.everyone if len(rows) == len(self.everyone.real) else self.everyone.take(rows)
        wanted = [
            figure
            for figure in MARK_FIGURES.values()
            if own.second is not None or not figure.needs_second_rater
        ]
        if not len(rows):
            keys = [*(figure.key for figure in wanted), *self.far_off]
            figures = dict.fromkeys(keys, undefined(NOBODY))
            return GroupAudit(key, label, position, rows, own.sample, None, figures)
        figures = {figure.key: figure.estimate(own) for figure in wanted}
        figures |= {name: own.share(marked[rows]) for name, marked in self.far_off.items()}
        erring = Rate(share_of(own.errors != 0, own.sample), own.sample.effective_students)
        return GroupAudit(
            key,
            label,
            position,
            rows,
            own.sample,
            None,
            figures,
            rates={ANY_ERROR: erring},
            means={MEAN_ERROR.key: own.error, RMSE.key: own.squared_error},
        )
