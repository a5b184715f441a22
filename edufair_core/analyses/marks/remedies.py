"""The remedies for a gap in mean error, each with its price in accuracy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.marks.audit import level_pair
from edufair_core.analyses.marks.charts import intervals_chart
from edufair_core.analyses.marks.scores import GROUP_USE, remedy_obstacle
from edufair_core.analyses.marks.sentences import has_level_gap
from edufair_core.analyses.marks.steps import audit_with, mark_audit
from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.disclosure.protection import WITHHELD, protect
from edufair_core.auditing.measures.mark_wording import in_marks, tolerance_of
from edufair_core.auditing.measures.marks import MEAN_ERROR_GAP, RMSE, rise_in_rmse
from edufair_core.auditing.result import Audit, Pair
from edufair_core.auditing.sentences.headline import by_urgency
from edufair_core.auditing.verdicts.no_verdict import why_unsound
from edufair_core.auditing.verdicts.pairs import pair_size
from edufair_core.document.blocks import Block, Bullets, Figures, Paragraph, Part, Table
from edufair_core.document.charts import Interval, IntervalChart
from edufair_core.document.json import Json, estimate_json
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.runtime.tasks import Task
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.vocabulary import MARK_REMEDIES

# A remedy that raises the typical error by more than this share is not recommended.
_MOST_PRICE = 0.05
_NEEDS = {"training": "To fit it", "decision": "To mark a student, too"}
_GAP_LEFT = replace(MEAN_ERROR_GAP, unit="marks")


def _as_shortfall(gap: Estimate, pair: Pair) -> Estimate:
    """Turn a gap between the pair's groups so that theirs is positive, as it is in sentences."""
    return MEAN_ERROR_GAP.reversed(gap) if pair.gap.estimate.value < 0 else gap


def _direction(pair: Pair) -> str:
    lower, higher = pair.worse.label, pair.better.label
    lower, higher = (lower, higher) if pair.gap.estimate.value < 0 else (higher, lower)
    return f"Mean error: {higher} minus {lower}"


@dataclass(frozen=True, eq=False)
class Remedied:
    """One remedy for one attribute, judged on students whom it was not fitted to."""

    remedy: str
    attribute: str
    before: Audit
    after: Audit

    @property
    def name(self) -> str:
        return MARK_REMEDIES[self.remedy]

    @lazy
    def pair(self) -> Pair | None:
        return level_pair(self.before, self.before.attribute(self.attribute))

    @lazy
    def gap(self) -> Estimate:
        """The gap that is left between the same two groups. Below 0, it has turned round."""
        if self.pair is None:
            return WITHHELD
        keys = self.pair.worse.key, self.pair.better.key
        left = self.after.attribute(self.attribute).compare(*keys, MEAN_ERROR_GAP.key)
        return _as_shortfall(left.estimate, self.pair)

    @lazy
    def price(self) -> Estimate:
        return rise_in_rmse(self.before, self.after)

    @property
    def _typical_errors(self) -> list[float]:
        return [audit.overall.figures[RMSE.key].value for audit in (self.before, self.after)]

    @property
    def opens(self) -> list[str]:
        """These attributes have a new gap after the remedy, or one that is a tolerance wider."""
        found = []
        for was, now in zip(self.before.attributes, self.after.attributes, strict=True):
            growth = pair_size(self.after, now.worst) - pair_size(self.before, was.worst)
            # The widest gap of an intersection's many small groups moves too much by chance.
            if now.verdict == "gap" and (was.verdict != "gap" or (growth > 1 and not now.crossed)):
                found.append(now.name)
        return found

    @property
    def closes_the_gap(self) -> bool:
        inside = abs(self.gap.value) <= tolerance_of(self.before)
        return inside and not has_level_gap(self.after.attribute(self.attribute))

    @property
    def is_sound(self) -> bool:
        cheap = self.price.value <= _MOST_PRICE * self._typical_errors[0]
        return self.closes_the_gap and cheap and not self.opens

    @property
    def sentence(self) -> str:
        was, now = (in_marks(self.before, value) for value in self._typical_errors)
        price = f"stays at {was}" if was == now else f"goes from {was} to {now}"
        if self.pair is None:
            return f"{self.name} was applied, and the typical error {price}."
        ends = abs(self.pair.gap.estimate.value), self.gap.value
        start, end = (in_marks(self.before, value) for value in ends)
        turned = " the other way" if ends[0] * ends[1] < 0 and float(end.replace(",", "")) else ""
        return (
            f"{self.name} takes the gap for {self.attribute} from {start} to {end} points{turned}; "
            f"the typical error {price}."
        )

    @property
    def result(self) -> str:
        if self.opens:
            return f"Opens or widens a gap for {self.opens[0]}"
        if not self.closes_the_gap:
            return "Leaves a gap"
        return "Brings it inside the tolerance" if self.is_sound else "Costs much accuracy"

    def to_dict(self) -> Json:
        return {
            "id": self.remedy,
            "name": self.name,
            "group_use": GROUP_USE[self.remedy],
            "attribute": self.attribute,
            "gap": estimate_json(self.gap),
            "rmse_change": estimate_json(self.price),
            "verdict": self.after.attribute(self.attribute).verdict,
            "opens": self.opens,
        }


@dataclass(frozen=True, eq=False)
class MarkOptions:
    audit: Audit
    attribute: str
    tried: Sequence[Remedied]
    obstacles: Sequence[str]
    """Why each of the other remedies could not be tried."""

    @property
    def has_gap(self) -> bool:
        return has_level_gap(self.audit.attribute(self.attribute))

    @property
    def recommended(self) -> Remedied | None:
        """The first that closes the gap cheaply, so the one that uses the group least."""
        return next((own for own in self.tried if own.is_sound and self.has_gap), None)

    @property
    def headline(self) -> str:
        if self.recommended:
            return self.recommended.sentence
        if self.has_gap:
            return f"No remedy on offer closes the gap for {self.attribute} at a small price."
        if self.audit.attribute(self.attribute).verdict == "gap":
            return (
                f"The gap for {self.attribute} is in accuracy, which these remedies do not mend: "
                "that takes better evidence, or a second marker."
            )
        return f"No gap in mean error is shown for {self.attribute}, so no remedy is called for."

    @property
    def chart(self) -> IntervalChart | None:
        if (pair := level_pair(self.audit, self.audit.attribute(self.attribute))) is None:
            return None
        rows = [Interval("As it stands", _as_shortfall(pair.gap.estimate, pair), -1)]
        rows += [Interval(own.name, own.gap, 0) for own in self.tried if own.gap.defined]
        axis, band = _direction(pair), tolerance_of(self.audit)
        note = "; shaded: the tolerance"
        return intervals_chart("The gap in mean error", axis, rows, (-band, band), note)

    @property
    def price_chart(self) -> IntervalChart | None:
        rows = [Interval(own.name, own.price, 0) for own in self.tried if own.price.defined]
        return intervals_chart("The price", "Rise in the typical error", rows, None, "")

    @property
    def table(self) -> pd.DataFrame:
        lines = [
            (
                own.name,
                own.result if self.has_gap else "Not called for",
                _GAP_LEFT.text(own.gap),
                RMSE.change.text(own.price),
                _NEEDS[GROUP_USE[own.remedy]],
            )
            for own in self.tried
        ]
        header = ["Option", "Result", "The gap left", "Rise in typical error", "Group needed"]
        return pd.DataFrame(lines, columns=header)


def options_task(analysis: Analysis) -> Task[MarkOptions]:
    """Try each remedy for the study's `debias_for`, or else for the gap that matters most."""
    audit, study = mark_audit(analysis), analysis.study
    if reason := why_unsound(audit):
        raise InputError(f"No remedy can be tried, because {reason}. Settle that first.")
    leading = min(by_urgency(audit), key=lambda own: not has_level_gap(own)).name
    chosen = study.debias_for or study.debias
    name = analysis.cohort.grouping(study.debias_for).name if chosen else leading
    aimed, tried, obstacles = analysis.with_study(study.updated(debias_for=name)), [], []
    for remedy in MARK_REMEDIES:
        if obstacle := remedy_obstacle(remedy, analysis.cohort, study):
            obstacles.append(obstacle)
            continue
        try:
            tried.append(Remedied(remedy, name, audit, audit_with(aimed, remedy, "option ")))
        except InputError as error:
            obstacles.append(f"{MARK_REMEDIES[remedy]}: {error}")
    key = audit, name, tuple(own.after for own in tried)
    return Task("mark options", key, lambda _: MarkOptions(audit, name, tried, obstacles), True)


def _section(whole: MarkOptions, protected: Protected) -> Section:
    tried = [
        replace(own, before=protected.audit, after=protect(own.after, protected.hidden))
        for own in whole.tried
    ]
    options = replace(whole, audit=protected.audit, tried=tried)
    best, applied = options.recommended, protected.final is not protected.audit
    rows = [own.to_dict() | {"recommended": own is best} for own in tried]
    table = [Table.of(options.table)] if options.has_gap else []
    answer = [] if applied else [Paragraph(options.headline)]
    return Section(
        "options",
        lambda: {"options": {"attribute": options.attribute, "rows": rows}},
        partial(_blocks, options),
        [options.headline],
        run=Run("audit", ("options",)),
        brief=lambda: [Part(REMEDIES, [*answer, *table])],
        advice=f"Decide whether this is worth its price: {best.name}." if best and answer else "",
    )


def _blocks(options: MarkOptions) -> Iterator[Block]:
    yield Paragraph(options.headline)
    yield Figures.of(options.chart, options.price_chart)
    yield Table.of(options.table)
    yield Bullets(options.obstacles)


MARK_OPTIONS = Topic(_section, options_task, "options")
