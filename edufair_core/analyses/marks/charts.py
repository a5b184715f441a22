"""The pictures of predicted marks. None has a point for a single student, so a report may too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.marks.audit import level_pair, mean_marks, real_marks
from edufair_core.arrays import Floats
from edufair_core.auditing.charts.overview import at_either_end
from edufair_core.auditing.measures.mark_wording import tolerance_of
from edufair_core.auditing.measures.marks import MEAN_ERROR, RMSE, MarkFigure
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.cohort.needs import ANY_STUDENTS
from edufair_core.document.charts import Axis, Interval, IntervalChart, Line, LineChart
from edufair_core.lazy import lazy
from edufair_core.stats.stepping import candidate_cutoffs, safe_cutoffs
from edufair_core.stats.uncertainty.means import Mean

_MOST_ROWS, _MOST_LINES = 6, 4
# Among more groups, no bands of marks could be shown that are safe beside all their figures.
_MOST_SETS = 60
_HALVINGS = 3


def _at_the_ends(attribute: AttributeAudit, figure: MarkFigure, most: int) -> list[GroupAudit]:
    """Return the verdict's own groups and those at either end, the worst-served first."""
    groups = [group for group in attribute.groups if group.figures[figure.key].defined]
    groups.sort(key=lambda group: figure.improves * group.figures[figure.key].value)
    return at_either_end(groups, [attribute.worst], ANY_STUDENTS, most)


def intervals_chart(
    title: str, axis: str, rows: Sequence[Interval], band: tuple[float, float] | None, note: str
) -> IntervalChart | None:
    """Draw estimates in marks on an axis that includes 0."""
    if not rows:
        return None
    ends = [0.0, *(band or ()), *(e for r in rows for e in (r.estimate.low, r.estimate.high))]
    room = (max(ends) - min(ends)) / 20 or 1.0
    x = Axis(axis, (min(ends) - room, max(ends) + room))
    return IntervalChart(title, x, tuple(rows), 0.0, band, f"Lines are 95% intervals{note}")


def _figure_chart(
    attribute: AttributeAudit,
    figure: MarkFigure,
    axis: str,
    band: tuple[float, float] | None,
    most: int,
) -> IntervalChart | None:
    rows = [
        Interval(g.label, g.figures[figure.key], g.position, not ANY_STUDENTS.is_met_by(g.sample))
        for g in _at_the_ends(attribute, figure, most)
    ]
    note = "; shaded: the tolerance" if band else ""
    if len(rows) < len(attribute.groups):
        note += f". {len(rows)} of {len(attribute.groups)} groups"
    return intervals_chart(f"{figure.name}, by {attribute.name}", axis, rows, band, note)


def error_charts(
    audit: Audit, attribute: AttributeAudit, most: int = _MOST_ROWS
) -> list[IntervalChart | None]:
    """Draw the mean error and the typical error. Two groups beyond the tolerance flank its band."""
    level = accuracy = None
    if pair := level_pair(audit, attribute):
        middle = sum(g.figures[MEAN_ERROR.key].value for g in (pair.worse, pair.better)) / 2
        level = middle - tolerance_of(audit) / 2, middle + tolerance_of(audit) / 2
    judged = [g for g in attribute.groups if g.n and ANY_STUDENTS.is_met_by(g.sample)]
    if sizes := [group.figures[RMSE.key].value for group in judged]:
        middle, factor = (min(sizes) * max(sizes)) ** 0.5, audit.study.ratio_tolerance**0.5
        accuracy = middle * factor, middle / factor
    return [
        _figure_chart(attribute, MEAN_ERROR, "Predicted less real mark", level, most),
        _figure_chart(attribute, RMSE, "Points", accuracy, most),
    ]


@dataclass(frozen=True, eq=False)
class ScaleCharts:
    """Marks along the scale, in bands. All of one report's must come from one of these."""

    audit: Audit

    @lazy
    def _cutoffs(self) -> dict[tuple[str, str], Floats]:
        """These are the edges of each group's bands, by attribute and group."""
        audit, real = self.audit, real_marks(self.audit, self.audit.overall)
        groups = {
            (attribute.name, group.key): group
            for attribute in audit.attributes
            for group in attribute.groups
            if group.n and (audit.protected or not attribute.crossed)
        }
        if len(groups) > _MOST_SETS:
            return {}
        sets = [np.bincount(group.rows, minlength=len(real)) > 0 for group in groups.values()]
        boundary, least = audit.study.pass_mark, max(audit.study.min_group_size, 5)
        first = float(np.median(real)) if boundary is None else boundary
        found = safe_cutoffs(
            real,
            audit.overall.sample.student,
            [] if boundary is None else [real < boundary],
            [*sets, np.ones(len(real), dtype=bool)],
            candidate_cutoffs(real, first, _HALVINGS),
            least,
        )
        return dict(zip(groups, found[:-1], strict=True))

    def _binned(self, attribute: AttributeAudit, group: GroupAudit) -> Line | None:
        """Return each band's mean real mark, and its mean error with the interval."""
        if not len(edges := self._cutoffs.get((attribute.name, group.key), np.empty(0))):
            return None
        real, points = real_marks(self.audit, group), []
        band = np.searchsorted(edges, real, side="right")
        for rows in (band == index for index in range(len(edges) + 1)):
            sample = group.sample.take(rows)
            error = Mean.of(sample.score - real[rows], sample).interval()
            at = np.average(real[rows], weights=sample.weight)
            points.append((at, error.value, error.low, error.high))
        x, y, low, high = np.array(points).T
        return Line(group.label, x, y, group.position, low, high)

    def of(self, attribute: AttributeAudit) -> list[LineChart]:
        """Draw predicted against real marks with each group's line, and the error by mark."""
        groups = _at_the_ends(attribute, MEAN_ERROR, _MOST_LINES)
        binned = {group: line for group in groups if (line := self._binned(attribute, group))}
        if not binned:
            return []
        ends = np.array([f(np.concatenate([b.x for b in binned.values()])) for f in (min, max)])
        lines = []
        for group, own in binned.items():
            real, predicted = mean_marks(self.audit, group)
            both = np.stack([real_marks(self.audit, group), group.sample.score])
            variance, covariance = np.cov(both, aweights=group.sample.weight)[0]
            fitted = predicted + covariance / variance * (ends - real)
            lines.append(Line(group.label, ends, fitted, group.position))
            if len(binned) <= 2:
                label = f"{group.label}, in bands"
                lines.append(Line(label, own.x, own.x + own.y, group.position, dots=True))
        x = Axis("Real mark")
        return [
            LineChart(
                "Predicted against real marks",
                x,
                Axis("Predicted mark"),
                (*lines, Line("Perfect agreement", ends, ends, -1)),
                "Each group's regression line",
                shareable=self.audit.protected,
            ),
            LineChart(
                "The error along the scale",
                x,
                Axis("Predicted less real mark"),
                (*binned.values(), Line("No error", ends, np.zeros(2), -1)),
                "The mean in each band of marks, with its 95% interval",
                shareable=self.audit.protected,
            ),
        ]
