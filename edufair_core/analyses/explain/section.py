"""Why the gaps arise and what the model relies on, as JSON and in the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.explain import charts
from edufair_core.analyses.explain.explanation import Explanation, explain, with_second_opinions
from edufair_core.analyses.explain.groups import (
    dependence,
    explained_groups,
    explained_pairs,
    score_gap,
)
from edufair_core.analyses.explain.importance import Loss
from edufair_core.analyses.explain.lead_gap.answer import GapAnswer
from edufair_core.analyses.explain.lead_gap.exports import (
    lead_gap_blocks,
    lead_gap_brief,
    lead_gaps_json,
    shared_answers,
)
from edufair_core.analyses.first_phase.section import words_json, words_section
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.change import BeforeAfter
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.charts import Chart
from edufair_core.document.json import Json, number_json
from edufair_core.runtime.tasks import Task
from edufair_core.study.steps import Step

_MOST_BARS = 8
_DEPENDENCES = 4


@dataclass(frozen=True, eq=False)
class BothExplanations:
    before: Explanation
    after: Explanation


def explanation_task(audit: Audit) -> Task[Explanation]:
    """Its sample of students depends on the groups, but not on the cut-off."""
    key = audit.scores, audit.study.read_by(Step.GROUPS, Step.WORDING)
    return Task("shap", key, partial(explain, audit.cohort, audit.scores, audit.study))


def debiased_task(debiased: BeforeAfter) -> Task[Explanation]:
    return replace(explanation_task(debiased.after), name="debiased shap")


def second_opinions_task(
    explanation: Explanation, audit: Audit, debiased: bool
) -> Task[Explanation]:
    """Shuffling runs the model many times over, so the page asks for it only on its own tab."""
    name, seed = "debiased second opinions" if debiased else "second opinions", audit.study.seed
    return Task(name, (explanation, seed), partial(with_second_opinions, explanation, seed))


def _task(analysis: Analysis) -> Task[Explanation]:
    explanation = analysis.run(explanation_task(analysis.audit))
    return second_opinions_task(explanation, analysis.audit, debiased=False)


def _section(explanation: Explanation, protected: Protected) -> Section:
    audit = protected.audit
    answers = shared_answers(explanation, audit)
    return Section(
        "explanations",
        lambda: {"explanation": _json(explanation, audit, answers)},
        partial(_blocks, explanation, answers, protected),
        [*(answer.headline for answer in answers), explanation.sentence],
        run=Run("audit", ("explain",)),
        # The brief of a debiased study describes another model than the one explained here.
        brief=tuple if protected.debiased else partial(lead_gap_brief, answers),
    )


def _both_task(analysis: Analysis) -> Task[BothExplanations] | None:
    if (debiased := analysis.debiased) is None:
        return None
    before = analysis.run(explanation_task(analysis.audit))
    after = analysis.run(debiased_task(debiased))
    after = analysis.run(second_opinions_task(after, debiased.after, debiased=True))
    both = BothExplanations(before, after)
    return Task("both shap", (before, after), lambda _: both, quick=True)


def _debiased_section(both: BothExplanations, protected: Protected) -> Section:
    answers = shared_answers(both.after, protected.final)
    return Section(
        "explanations",
        lambda: {"debias": {"explanation": _json(both.after, protected.final, answers)}},
        partial(_debiased_blocks, both, answers),
    )


EXPLANATION = Topic(_section, _task, "explanations")
DEBIASED_EXPLANATION = Topic(_debiased_section, _both_task, "explanations")


def _json(explanation: Explanation, audit: Audit, answers: Sequence[GapAnswer]) -> Json:
    fidelity = explanation.explainer.fidelity
    about = {
        "surrogate": fidelity is not None,
        "fidelity": None if fidelity is None else number_json(fidelity),
        "withheld": explanation.withheld,
    }
    if explanation.withheld:
        return about
    return about | {
        "unit": explanation.parts.unit,
        "rows": len(explanation.rows),
        "notes": explanation.caveats,
        **lead_gaps_json(answers),
        "importance": explanation.importance,
        **permutation_json(explanation.permutation),
        "own_importance": explanation.own,
        "attributes": {a.name: _attribute_json(explanation, audit, a) for a in audit.attributes},
        **words_json(explanation, audit),
    }


def permutation_json(lost: Mapping[str, Loss]) -> Json:
    return {
        "permutation_importance": {name: loss.mean for name, loss in lost.items()},
        "permutation_spread": {name: loss.spread for name, loss in lost.items()},
    }


def _attribute_json(explanation: Explanation, audit: Audit, attribute: AttributeAudit) -> Json:
    least = audit.study.min_group_size
    groups = explained_groups(explanation, audit, attribute, least)
    pairs = explained_pairs(explanation, audit, attribute, least)
    gaps = {group.audit.key: score_gap(explanation, group, reference) for group, reference in pairs}

    def curves(name: str) -> Json:
        found = dependence(explanation, name, least)
        bins = {group.audit.key: found.binned(explanation, group, least) for group in groups}
        return {
            key: {
                "value": [found.names[round(v)] for v in x] if found.names else x.tolist(),
                "shap": y.tolist(),
            }
            for key, (x, y) in bins.items()
        }

    return {
        "importance": {
            g.audit.key: explanation.mean_size(explanation.parts, g.members) for g in groups
        },
        "score_gaps": {
            key: {
                "value": gap.total,
                "low": gap.total - gap.half_width,
                "high": gap.total + gap.half_width,
                "parts": gap.parts,
            }
            for key, gap in gaps.items()
        },
        "dependence": {name: curves(name) for name in explanation.plain_columns[:_DEPENDENCES]},
    }


def _blocks(
    explanation: Explanation, answers: Sequence[GapAnswer], protected: Protected
) -> Iterator[Block]:
    audit = protected.audit
    if protected.debiased:
        yield blocks.Paragraph("This is the model before debiasing.")
    titled = [(f"The gap for {own.attribute.name}", own) for own in answers]
    yield from lead_gap_blocks(titled, protected.original_further_gap)
    yield blocks.Heading("What the model relies on", 2)
    yield blocks.Paragraph(explanation.sentence)
    if explanation.withheld or not any(explanation.importance.values()):
        return
    shown: list[Chart] = [charts.importance_chart(explanation, _MOST_BARS)]
    if lost := explanation.permutation:
        shown.append(charts.permutation_chart(lost, explanation.measure, _MOST_BARS))
    yield blocks.Figures.of(*shown)
    yield blocks.Paragraph(explanation.unit_note, quiet=True)
    yield from words_section(explanation, audit)


def _debiased_blocks(both: BothExplanations, answers: Sequence[GapAnswer]) -> Iterator[Block]:
    before, after = both.before, both.after
    yield blocks.Heading("What the debiased model relies on", 2)
    yield blocks.Paragraph(" ".join([after.sentence, *after.caveats]))
    if not (before.withheld or after.withheld):
        yield blocks.Figures.of(charts.before_after_chart(before, after), across=1)
    if answers:
        title = f"The gap that remains for {answers[0].attribute.name}"
        yield from lead_gap_blocks([(title, answers[0])])
