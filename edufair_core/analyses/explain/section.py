"""What the model relies on, before and after debiasing, as JSON and in the report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.departments.exports import departments_json, departments_section
from edufair_core.analyses.departments.importance import Department, department_importance
from edufair_core.analyses.explain import charts
from edufair_core.analyses.explain.explanation import Explanation, explain
from edufair_core.analyses.explain.groups import (
    dependence,
    explained_groups,
    explained_pairs,
    score_gap,
)
from edufair_core.analyses.explain.importance import Loss
from edufair_core.analyses.first_phase.section import words_json, words_section
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.auditing.change import BeforeAfter
from edufair_core.auditing.charts.exact import MOST_LINES
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, number_json
from edufair_core.runtime.tasks import Task
from edufair_core.study.steps import Step

_MOST_PAIRS = 2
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


def _section(explanation: Explanation, protected: Protected) -> Section:
    audit = protected.audit
    return Section(
        "explanations",
        lambda: {"explanation": _json(explanation, audit)},
        partial(_blocks, explanation, audit, debiased=protected.debiased is not None),
        [explanation.sentence],
        run=Run("audit", ("explain",)),
    )


def _both_task(analysis: Analysis) -> Task[BothExplanations] | None:
    if (debiased := analysis.debiased) is None:
        return None
    before = analysis.run(explanation_task(analysis.audit))
    after = analysis.run(debiased_task(debiased))
    both = BothExplanations(before, after)
    return Task("both shap", (before, after), lambda _: both, quick=True)


def _debiased_section(both: BothExplanations, protected: Protected) -> Section:
    return Section(
        "explanations",
        lambda: {"debias": {"explanation": _json(both.after, protected.final)}},
        partial(_debiased_blocks, both.before, both.after, protected.final),
    )


EXPLANATION = Topic(_section, lambda analysis: explanation_task(analysis.audit), "explanations")
DEBIASED_EXPLANATION = Topic(_debiased_section, _both_task, "explanations")


def _json(explanation: Explanation, audit: Audit) -> Json:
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
        "importance": explanation.importance,
        **permutation_json(explanation.permutation),
        **departments_json(_departments(explanation, audit)),
        "own_importance": explanation.own,
        "attributes": {a.name: _attribute_json(explanation, audit, a) for a in audit.attributes},
        **words_json(explanation, audit),
    }


def permutation_json(lost: Mapping[str, Loss]) -> Json:
    return {
        "permutation_importance": {name: loss.mean for name, loss in lost.items()},
        "permutation_spread": {name: loss.spread for name, loss in lost.items()},
    }


def _departments(explanation: Explanation, audit: Audit) -> list[Department]:
    return department_importance(audit.cohort, explanation.permutation, audit.study.min_group_size)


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


def _blocks(explanation: Explanation, audit: Audit, debiased: bool) -> Iterator[Block]:
    which = " It is the model before debiasing." if debiased else ""
    yield blocks.Paragraph(explanation.sentence + which)
    if explanation.withheld:
        return
    yield blocks.Figures.of(charts.importance_chart(explanation), across=1)
    yield blocks.Figures.of(
        charts.permutation_chart(explanation.permutation, explanation.measure),
        charts.own_chart(explanation),
    )
    yield blocks.Paragraph(charts.OWN_BIAS)
    yield from departments_section(_departments(explanation, audit), explanation.measure)
    least, first = audit.study.min_group_size, audit.attributes[0]
    groups = explained_groups(explanation, audit, first, least)[:MOST_LINES]
    names = explanation.plain_columns[:_DEPENDENCES]
    yield blocks.Figures.of(
        *(charts.dependence_chart(explanation, n, groups, least) for n in names)
    )
    yield from words_section(explanation, audit)
    for attribute in (a for a in audit.attributes if not a.crossed):
        yield from _score_gaps(explanation, audit, attribute, "Why the groups differ")


def _score_gaps(
    explanation: Explanation, audit: Audit, attribute: AttributeAudit, title: str
) -> Iterator[Block]:
    pairs = explained_pairs(explanation, audit, attribute, audit.study.min_group_size)
    for group, reference in pairs[:_MOST_PAIRS]:
        gap = score_gap(explanation, group, reference)
        yield blocks.Heading(f"{title}: {gap.group} against {gap.reference}", 2)
        yield blocks.Paragraph(gap.sentence)
        yield blocks.Figures.of(
            charts.score_gap_chart(gap),
            charts.group_importance_chart(explanation, [reference, group]),
        )


def _debiased_blocks(before: Explanation, after: Explanation, audit: Audit) -> Iterator[Block]:
    yield blocks.Heading("What the debiased model relies on", 2)
    yield blocks.Paragraph(" ".join([after.sentence, *after.caveats]))
    if after.withheld:
        return
    if not before.withheld:
        yield blocks.Figures.of(charts.before_after_chart(before, after), across=1)
    target = audit.attribute(audit.cohort.grouping(audit.study.debias_for).name)
    yield from _score_gaps(after, audit, target, "After debiasing")
