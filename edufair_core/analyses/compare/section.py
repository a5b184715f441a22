"""A comparison as JSON and as a section of the report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.compare import charts, sentences, tables
from edufair_core.analyses.compare.leaderboard import Comparison, Row, Skipped
from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.auditing.exports.gap_json import change_json
from edufair_core.auditing.exports.judgement_json import judgement_json
from edufair_core.auditing.judging.sizes import as_narrowing
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, estimate_json, number_json
from edufair_core.stats.uncertainty.estimate import undefined


def _section(comparison: Comparison, _: Protected) -> Section:
    """Remedies are judged on groups that may be shown, so there is nothing to withhold."""
    answer, advice = sentences.answer(comparison), ""
    if comparison.recommended:
        best = comparison.recommended[0]
        advice = " ".join([f"Consider {best.name}.", *best.recipe.cautions])
    among_all = blocks.Paragraph(f"From the comparison of methods: {answer}")
    return Section(
        "comparison",
        partial(comparison_json, comparison),
        partial(_blocks, comparison),
        [answer],
        run=Run("compare", debias_for=comparison.study.debias_for or "", methods=comparison.asked),
        brief=lambda: [blocks.Part(REMEDIES, [among_all])],
        printed=partial(_printed, comparison),
        advice=advice,
    )


COMPARISON = Topic(_section)


def _printed(comparison: Comparison) -> list[Sequence[str] | pd.DataFrame]:
    opening = [sentences.answer(comparison), *sentences.details(comparison)]
    others = [tables.learners_table(comparison)] if comparison.other_learners else []
    return [
        opening,
        tables.leaderboard_in_words(comparison),
        *others,
        sentences.remarks(comparison),
    ]


def _attempt_json(comparison: Comparison, attempt: Row | Skipped) -> Json:
    cards = attempt.recipe.cards
    about = {
        "id": attempt.recipe.id,
        "name": attempt.name,
        "kind": attempt.kind,
        "stage": attempt.stage,
        "source": cards[0].source if len(cards) == 1 else None,
        "group_use": attempt.recipe.group_use,
    }
    if isinstance(attempt, Skipped):
        return about | {"status": "skipped"} | _without_figures(comparison, attempt.reason)
    return about | {"status": "ok"} | _row_json(comparison, attempt)


def _row_json(comparison: Comparison, row: Row) -> Json:
    shortfall = comparison.shortfall(row)
    return judgement_json(row.judgement) | {
        "reason": None,
        "shortfall": shortfall.name.lower() if shortfall else None,
        "abroca": estimate_json(row.abroca.after),
        "abroca_change": change_json(row.abroca),
        "spill_over": {
            name: change_json(as_narrowing(MAIN_GAPS[comparison.leads[name]], change))
            for name, change in row.spill_over.items()
        },
        "share_changed": number_json(row.share_changed),
        "notes": list(row.notes),
    }


def _without_figures(comparison: Comparison, reason: str) -> Json:
    """Give a method that did not run the same keys as one that did."""
    like, nothing = comparison.unchanged, undefined(reason)
    change = replace(like.abroca, before=nothing, after=nothing, change=nothing)
    judgement = replace(
        like.judgement, gap=change, auc=change, accuracy=change, sides=(), remaining=None
    )
    row = replace(like, judgement=judgement, abroca=change, spill_over={}, notes=())
    return _row_json(comparison, row) | {"reason": reason, "share_changed": None}


def comparison_json(comparison: Comparison) -> Json:
    confirmation, unchanged = comparison.confirmation, _row_json(comparison, comparison.unchanged)
    others = {name: comparison_json(own) for name, own in comparison.other_learners.items()}
    return {
        "comparison": {
            "attribute": comparison.attribute,
            "lead_metric": comparison.lead,
            "gap_beyond_chance": comparison.unchanged.judgement.was_shown,
            "baseline": {name: unchanged[name] for name in ("auc", "accuracy", "abroca", "gap")},
            "confirmation": _attempt_json(comparison, confirmation) if confirmation else None,
        },
        "methods": [_attempt_json(comparison, attempt) for attempt in comparison.attempts],
        "recommended": [row.recipe.id for row in comparison.recommended],
        **({"learners": others} if others else {}),
    }


def _blocks(comparison: Comparison) -> Iterator[Block]:
    yield blocks.Paragraph(sentences.answer(comparison))
    yield blocks.Bullets(sentences.details(comparison))
    yield blocks.Table.of(tables.leaderboard_in_words(comparison))
    # With the frontier, these fill whole rows.
    others = list(comparison.unchanged.spill_over)
    yield blocks.Figures.of(
        charts.frontier_chart(comparison),
        *(charts.spill_over_chart(comparison, o) for o in others[: 3 if len(others) > 2 else 1]),
    )
    if comparison.other_learners:
        yield blocks.Heading("With other learners", 2)
        yield blocks.Paragraph(tables.OTHER_LEARNERS)
        yield blocks.Table.of(tables.learners_table(comparison))
    if said := sentences.remarks(comparison):
        yield blocks.Heading("Remarks on single methods", 2)
        yield blocks.Bullets(said)
