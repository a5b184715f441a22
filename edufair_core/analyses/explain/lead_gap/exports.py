"""The answers for a protected audit, as JSON and as blocks of a report."""

from collections.abc import Iterator, Sequence

from edufair_core.analyses.explain.explanation import Pushes
from edufair_core.analyses.explain.lead_gap.answer import (
    NOT_A_CAUSE,
    GapAnswer,
    answer_for,
    has_gap_to_explain,
)
from edufair_core.analyses.explain.lead_gap.charts import split_chart
from edufair_core.analyses.explain.lead_gap.differences import differences_heading
from edufair_core.analyses.section import AFFECTED, FurtherGap
from edufair_core.auditing.disclosure.protection import need_protected
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.headline import by_urgency
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json

_MOST_CHARTS = 3


def shared_answers(pushes: Pushes, audit: Audit) -> list[GapAnswer]:
    """Answer for each attribute that has a gap to explain, the most urgent first."""
    need_protected(audit)
    with_gap = (own for own in by_urgency(audit) if has_gap_to_explain(audit, own))
    return [answer_for(pushes, audit, attribute) for attribute in with_gap]


def lead_gaps_json(answers: Sequence[GapAnswer]) -> Json:
    return {
        "lead_gaps": {
            answer.attribute.name: {
                "group": answer.pair.worse.key,
                "against": answer.pair.better.key,
                "metric": answer.pair.metric,
                "total": split.total,
                "parts": split.parts,
                "unexplained": split.unexplained,
                "sentence": answer.headline,
            }
            for answer in answers
            if (split := answer.split)
        }
    }


def lead_gap_brief(answers: Sequence[GapAnswer]) -> Iterator[blocks.Part]:
    """Give the brief the reason for the most urgent gap, if it has room."""
    if answers and answers[0].split:
        yield blocks.Part(AFFECTED, (), if_room=[blocks.Paragraph(answers[0].headline)])


def lead_gap_blocks(
    answers: Sequence[tuple[str, GapAnswer]], further: FurtherGap | None = None
) -> Iterator[Block]:
    """Each answer comes with its heading. Only the first few get a chart."""
    if further:
        yield blocks.Paragraph(
            "The gap in a subgroup is split by column only on EduFair's Explain page, because its "
            "parts could tell of a few students."
        )
    elif not answers:
        yield blocks.Paragraph("The audit shows no gap to explain, so none is split by column.")
    for place, (heading, answer) in enumerate(answers):
        yield blocks.Heading(heading, 2)
        yield blocks.Paragraph(f"{answer.headline} {answer.detail}")
        if place < _MOST_CHARTS and answer.split:
            yield blocks.Figures.of(split_chart(answer), across=1)
            if answer.differences:
                opening = differences_heading(answer.audit, answer.pair)
                yield blocks.Paragraph(f"{opening}: {' '.join(answer.differences)}")
    if any(answer.split for _, answer in answers):
        yield blocks.Paragraph(NOT_A_CAUSE, quiet=True)
