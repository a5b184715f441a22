"""A comparison as a table, as JSON and as a section of the PDF."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from math import isfinite

import pandas as pd

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.compare import charts, sentences
from edufair_core.analyses.compare.leaderboard import Comparison, Row
from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.auditing.exports.gap_json import change_json
from edufair_core.auditing.exports.tables import GAP_DIRECTIONS
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.debias.cards import SOURCES, STAGES
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, estimate_json, number_json
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.vocabulary import LEARNERS

OTHER_LEARNERS = (
    "The change in the gap, with each learner. Chance is allowed for within a column, so picking "
    "the best cell of all would flatter it."
)
_CHANGE = "Change (95% for all)"


def _section(comparison: Comparison, _: Protected) -> Section:
    """It was measured on groups that may be shown, so there is nothing to withhold."""
    answer = sentences.answer(comparison)
    advice = "No debiaser is shown to help, so look for better data or another model."
    if comparison.recommended:
        best = comparison.recommended[0].recipe
        advice = " ".join([f"Consider {best.name}.", *best.cautions])
    return Section(
        "comparison",
        partial(comparison_json, comparison),
        partial(_blocks, comparison),
        [answer],
        run=Run("compare", debias_for=comparison.attribute, methods=comparison.asked),
        brief=lambda: [blocks.Part(REMEDIES, [blocks.Paragraph(answer)])],
        advice=advice,
    )


COMPARISON = Topic(_section)


def _stage(row: Row) -> str:
    if row.stage == "recipe":
        return "Recipes"
    card = row.recipe.cards[0]
    return f"Before: {SOURCES[card.source]}" if card.stage == "pre" else STAGES[card.stage]


def _result(comparison: Comparison, row: Row) -> str:
    marks = [GAP_DIRECTIONS[row.gap.verdict]]
    marks += ["levels down"] * row.levels_down
    if row.opened_gap:
        marks.append(f"opens a gap within {row.opened_gap.column}")
    marks += ["costs AUC"] * (row.auc.change.value < -comparison.max_auc_loss)
    marks += ["costs accuracy"] * (row.accuracy.verdict == "worse" and "costs AUC" not in marks)
    marks += ["spills over"] * any(change.verdict == "worse" for change in row.spill_over.values())
    return "; ".join(marks)


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """A heading line, without a number, opens each stage and bias source."""
    measure = sentences.gap_measure(comparison.lead)
    gap_name = f"{measure.name} (points)" if measure.unit == "size" else measure.name

    def levels(
        auc: Estimate, accuracy: Estimate, abroca: Estimate, gap: Estimate
    ) -> dict[str, str]:
        shown = (
            ("AUC", FIGURES["auc"], auc),
            ("Accuracy (%)", FIGURES["accuracy"], accuracy),
            ("ABROCA", GAPS["abroca"], abroca),
            (gap_name, measure, gap),
        )
        return {
            name: of.number(e.value, with_unit=False) if e.defined else "–" for name, of, e in shown
        }

    lines = [{"No.": "0", "Method": "No debiasing", "Result": ""}]
    lines[0] |= levels(comparison.auc, comparison.accuracy, comparison.abroca, comparison.gap)
    for stage, rows in groupby(comparison.numbered, key=lambda item: _stage(item[1])):
        lines.append({"Method": stage.upper()})
        for number, row in rows:
            name = (
                row.recipe.name if row.stage != "recipe" else f"{row.short_name}: {row.recipe.name}"
            )
            line = {"No.": str(number), "Method": name, "Result": _result(comparison, row)}
            line |= levels(row.auc.after, row.accuracy.after, row.abroca.after, row.gap.after)
            line[_CHANGE] = measure.change.text(row.gap.change, with_unit=False)
            if isfinite(row.percent_change):
                line["%"] = f"{row.percent_change:+z.0f}%".replace("-", "−")
            if comparison.several_gaps:
                line["Largest"] = measure.number(row.largest_gap, with_unit=False)
            lines.append(line)
    table = pd.DataFrame(lines).fillna("")
    # The gap and its change come first, so that a narrow screen shows them.
    first = [name for name in ("No.", "Method", "Result", gap_name, _CHANGE, "%") if name in table]
    return table[[*first, *table.columns.drop(first)]]


def learners_table(comparison: Comparison) -> pd.DataFrame:
    """Each method's change in the gap, under the study's own learner and the others."""
    others = {LEARNERS[name]: own for name, own in comparison.other_learners.items()}
    change = sentences.gap_measure(comparison.lead).change
    columns = {
        title: {
            row.recipe.name: f"{change.number(row.gap.change.value)}, {_result(own, row).lower()}"
            for row in own.rows
            if row.gap.change.defined
        }
        for title, own in {"The audited model": comparison, **others}.items()
    }
    return pd.DataFrame(columns).fillna("–").rename_axis("Method").reset_index()


def remarks(comparison: Comparison) -> list[str]:
    """Why methods did not run, and what those that did had to say."""
    said: dict[str, list[str]] = {}
    for row in comparison.rows:
        texts = row.trial.notes if row.ran else [f"Not run. {row.trial.reason}"]
        for text in texts:
            said.setdefault(text, []).append(row.recipe.name)
    return [f"{', '.join(names)}: {text}" for text, names in said.items()]


def _row_json(row: Row) -> Json:
    cards = row.recipe.cards
    return {
        "id": row.recipe.id,
        "name": row.recipe.name,
        "kind": row.trial.kind,
        "stage": row.stage,
        "source": cards[0].source if len(cards) == 1 else None,
        "status": "ok" if row.ran else "skipped",
        "reason": row.trial.reason or None,
        "auc": estimate_json(row.auc.after),
        "auc_change": change_json(row.auc),
        "accuracy": estimate_json(row.accuracy.after),
        "accuracy_change": change_json(row.accuracy),
        "abroca": estimate_json(row.abroca.after),
        "abroca_change": change_json(row.abroca),
        "gap": estimate_json(row.gap.after),
        "gap_change": change_json(row.gap),
        "percent_change": number_json(row.percent_change),
        "largest_gap": number_json(row.largest_gap),
        "verdict": row.gap.verdict,
        "levels_down": row.levels_down,
        "opens_gap_within": row.opened_gap and row.opened_gap.column,
        "spill_over": {name: change_json(change) for name, change in row.spill_over.items()},
        "share_changed": number_json(row.share_changed),
        "notes": list(row.trial.notes),
    }


def comparison_json(comparison: Comparison) -> Json:
    confirmation = comparison.confirmation
    others = {name: comparison_json(own) for name, own in comparison.other_learners.items()}
    return {
        "comparison": {
            "attribute": comparison.attribute,
            "lead_metric": comparison.lead,
            "gap_beyond_chance": comparison.gap_shown,
            "baseline": {
                name: estimate_json(getattr(comparison, name))
                for name in ("auc", "accuracy", "abroca", "gap")
            },
            "confirmation": _row_json(confirmation) if confirmation else None,
        },
        "methods": [_row_json(row) for row in comparison.rows],
        "recommended": [row.recipe.id for row in comparison.recommended],
        **({"learners": others} if others else {}),
    }


def _blocks(comparison: Comparison) -> Iterator[Block]:
    yield blocks.Paragraph(sentences.answer(comparison))
    yield blocks.Bullets(sentences.details(comparison))
    yield blocks.Table.of(leaderboard(comparison))
    # With the frontier, these fill whole rows.
    others = comparison.other_attributes[: 3 if len(comparison.other_attributes) > 2 else 1]
    yield blocks.Figures.of(
        charts.frontier_chart(comparison),
        *(charts.spill_over_chart(comparison, other) for other in others),
    )
    yield blocks.Figures.of(charts.changes_chart(comparison), across=1)
    if comparison.other_learners:
        yield blocks.Heading("With other learners", 2)
        yield blocks.Paragraph(OTHER_LEARNERS)
        yield blocks.Table.of(learners_table(comparison))
    if said := remarks(comparison):
        yield blocks.Heading("Remarks on single methods", 2)
        yield blocks.Bullets(said)
