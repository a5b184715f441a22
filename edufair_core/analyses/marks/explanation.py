"""SHAP values in marks, and a gap in mean error split by column and by word."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.explain.explanation import (
    Explanation,
    explain,
)
from edufair_core.analyses.explain.words import LEAST_FIDELITY, LEAST_USERS
from edufair_core.analyses.marks.audit import level_pair, mean_marks
from edufair_core.analyses.marks.sentences import pull_sentences
from edufair_core.analyses.marks.steps import mark_audit
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.arrays import Bools, Floats
from edufair_core.auditing.measures.mark_wording import higher_or_lower, in_marks, tolerance_of
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit, Pair
from edufair_core.auditing.sentences.headline import by_urgency
from edufair_core.auditing.verdicts.no_verdict import why_unsound
from edufair_core.document.blocks import Block, Figures, Heading, Paragraph, Part
from edufair_core.document.charts import Axis, Bar, BarChart
from edufair_core.document.json import Json
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.words import word_counts
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task

NO_CAUSE = "This describes the model, and not what causes the marks."
_MOST_BARS, _MOST_WORDS = 4, 8
_LOWERS, _RAISES = 5, 0


def require_sound_marks(audit: Audit) -> None:
    if reason := why_unsound(audit):
        raise InputError(f"There is nothing to explain yet, because {reason}.")


def explain_marks(audit: Audit, progress: Progress) -> Explanation:
    require_sound_marks(audit)
    return explain(audit.cohort, audit.scores, audit.study, progress)


@dataclass(frozen=True, eq=False)
class GapSplit:
    """A pair's gap in mean error is the gap in predicted marks less that in real marks."""

    audit: Audit
    pair: Pair
    real: float
    predicted: float
    columns: Mapping[str, float]
    """Each column's part in `predicted`, the largest first. It is empty if they are not known."""
    words: Mapping[str, float]

    @property
    def headline(self) -> str:
        worse, better = self.pair.worse.people, self.pair.better.people
        real, predicted = (self._apart(value) for value in (self.real, self.predicted))
        opening = f"Beside {better}, {worse} really score {real}"
        if self.real > tolerance_of(self.audit) and 0 <= self.predicted < self.real / 2:
            seen = in_marks(self.audit, self.predicted)
            return f"{opening}, but the model sees only {seen} of that."
        sentence = f"{opening}, and are predicted {predicted}"
        towards = {name: part * np.sign(self.predicted) for name, part in self.columns.items()}
        if towards and abs(self.predicted) >= tolerance_of(self.audit) / 2:
            name = max(towards, key=towards.__getitem__)
            if towards[name] > abs(self.predicted) / 2:
                sentence += f', mostly through "{name}"'
        return f"{sentence}."

    def _apart(self, value: float) -> str:
        if abs(value) < tolerance_of(self.audit) / 4:
            return "about the same"
        return f"{in_marks(self.audit, value)} points {higher_or_lower(value)}"

    @property
    def chart(self) -> BarChart:
        shown = list(self.columns.items())[:_MOST_BARS]
        rest = "The rest of the prediction" if shown else "Their predicted marks"
        parts = [*shown, (rest, self.predicted - sum(part for _, part in shown))]
        sign, bars, start = self._sign, [], 0.0
        for name, part in (*parts, ("Less their real marks", -self.real)):
            bars.append(Bar(name, sign * part, _LOWERS if sign * part < 0 else _RAISES, start))
            start += sign * part
        first, second = (self.pair.worse, self.pair.better)[::sign]
        return BarChart(
            "How the gap in mean error adds up",
            Axis("Points"),
            (*bars, Bar("The gap", start, -1)),
            f"{first.label} minus {second.label}",
            0.0,
        )

    @property
    def _sign(self) -> int:
        """The charts take the groups in the order that makes the gap positive, as on every page."""
        return -1 if self.predicted < self.real else 1

    @property
    def words_chart(self) -> BarChart | None:
        parts = ((word, self._sign * part) for word, part in self.words.items())
        bars = tuple(Bar(word, part, _LOWERS if part < 0 else _RAISES) for word, part in parts)
        subtitle = "A word's usual push, times how much more often the first group uses it"
        title = "The words that set their predicted marks apart"
        return BarChart(title, Axis("Points"), bars, subtitle, 0.0) if bars else None


def split_gap(found: Explanation, audit: Audit, attribute: AttributeAudit) -> GapSplit | None:
    """Split the attribute's gap in mean error, unless a group of it has no figures."""
    if (pair := level_pair(audit, attribute)) is None:
        return None
    real, predicted = (mean_marks(audit, pair.worse) - mean_marks(audit, pair.better)).tolist()
    sides = [np.isin(found.rows, audit.scores.rows[g.rows]) for g in (pair.worse, pair.better)]
    students = min(len(np.unique(audit.cohort.student[found.rows[side]])) for side in sides)
    columns = {}
    if not found.withheld and students >= audit.study.min_group_size:
        own, other = (np.average(found.parts.values[s], 0, found.weight[s]) for s in sides)
        columns = _largest_first(dict(zip(found.columns, (own - other).tolist(), strict=True)))
    return GapSplit(audit, pair, real, predicted, columns, _by_word(found, audit, pair))


def _largest_first(parts: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(parts.items(), key=lambda item: -abs(item[1])))


def _by_word(found: Explanation, audit: Audit, pair: Pair) -> dict[str, float]:
    """Only a word that many students of both groups use is named."""
    cohort, words = audit.cohort, found.words
    if words is None or cohort.texts is None or words.fidelity < LEAST_FIDELITY:
        return {}
    counts, least = word_counts(cohort.texts), max(LEAST_USERS, audit.study.min_group_size)
    place = {word: index for index, word in enumerate(counts.words)}
    kept = np.array([place[word] for word in words.words])

    def use(group: GroupAudit) -> tuple[Floats, Bools]:
        rows = audit.scores.rows[group.rows]
        users = counts.used_by(cohort.rows[rows], cohort.student[rows]).sum(axis=0)[kept]
        weight = cohort.weight[rows] / cohort.weight[rows].sum()
        return (weight @ (counts.counts[cohort.rows[rows]] > 0))[kept], users >= least

    (own, common), (other, also_common) = use(pair.worse), use(pair.better)
    parts = np.where(common & also_common, words.push * (own - other), 0.0)
    chosen = [index for index in np.argsort(-np.abs(parts))[:_MOST_WORDS] if parts[index]]
    return {str(words.words[index]): float(parts[index]) for index in chosen}


def importance_chart(found: Explanation) -> BarChart | None:
    bars = tuple(Bar(name, size) for name, size in list(found.importance.items())[:12])
    subtitle = "How far each column moves a predicted mark, on average (SHAP)"
    chart = BarChart("What the model relies on", Axis("Points"), bars, subtitle)
    return None if found.withheld else chart


def explanation_task(analysis: Analysis) -> Task[Explanation]:
    audit = mark_audit(analysis)
    key = audit.scores, audit.cohort, why_unsound(audit)
    return Task("mark shap", key, partial(explain_marks, audit))


def _section(found: Explanation, protected: Protected) -> Section:
    audit = protected.audit
    wanted = [own for index, own in enumerate(by_urgency(audit)) if not (index and own.crossed)]
    splits = {own.name: split for own in wanted if (split := split_gap(found, audit, own))}
    first = splits.get(wanted[0].name)
    leading = [first] if first and first.pair.gap.verdict == "gap" else []
    note = NO_CAUSE if protected.final is audit else f"That is before the remedy. {NO_CAUSE}"
    return Section(
        "explanations",
        lambda: {"explanation": _json(found, splits, audit.study.min_group_size)},
        partial(_blocks, found, splits),
        [*(split.headline for split in leading), found.sentence],
        run=Run("audit", ("explain",)),
        brief=lambda: [
            Part("Why", [Paragraph(f"{split.headline} {note}")], [Figures.of(split.chart)])
            for split in leading
        ],
    )


def _json(found: Explanation, splits: Mapping[str, GapSplit], least: int) -> Json:
    gaps = {
        name: {
            "group": split.pair.worse.key,
            "against": split.pair.better.key,
            "real": split.real,
            "predicted": split.predicted,
            "columns": dict(split.columns),
            "words": dict(split.words),
        }
        for name, split in splits.items()
    }
    return {
        "unit": "marks",
        "fidelity": found.explainer.fidelity,
        "importance": {} if found.withheld else found.importance,
        "words": found.words.strongest(least) if found.words else {},
        "error_gaps": gaps,
    }


def _blocks(found: Explanation, splits: Mapping[str, GapSplit]) -> Iterator[Block]:
    for name, split in splits.items():
        pull = pull_sentences(split.audit, split.audit.attribute(name))
        yield Heading(name, 2)
        yield Paragraph(" ".join([split.headline, *pull]))
        yield Figures.of(split.chart, split.words_chart)
    yield Heading("What the model relies on", 2)
    yield Paragraph(found.sentence)
    yield Figures.of(importance_chart(found), across=1)


MARK_EXPLANATION = Topic(_section, explanation_task, "explanations")
