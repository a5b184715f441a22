"""An explanation as JSON and as sections of the PDF. The audits given must be protected ones."""

from collections.abc import Iterator, Mapping

from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.charts import explain_charts as charts
from edufair_core.charts.audit_charts import MOST_LINES
from edufair_core.explain.departments import Department, department_importance
from edufair_core.explain.explanation import Explanation
from edufair_core.explain.groups import dependence, explained_groups, explained_pairs, score_gap
from edufair_core.explain.importance import Loss
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.department_parts import departments_json, departments_section
from edufair_core.report.estimates import Json, number_json
from edufair_core.report.first_phase_parts import words_json, words_section

_MOST_PAIRS = 2
_DEPENDENCES = 4


def explanation_json(explanation: Explanation, audit: Audit) -> Json:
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


def explanation_section(explanation: Explanation, audit: Audit, debiased: bool) -> Iterator[Block]:
    yield blocks.paragraph(explanation.sentence + " It is the model before debiasing." * debiased)
    if explanation.withheld:
        return
    yield blocks.figures(charts.importance_chart(explanation), across=1)
    yield blocks.figures(
        charts.permutation_chart(explanation.permutation, explanation.measure),
        charts.own_chart(explanation),
    )
    yield blocks.paragraph(charts.OWN_BIAS)
    yield from departments_section(_departments(explanation, audit), explanation.measure)
    least, first = audit.study.min_group_size, audit.attributes[0]
    groups = explained_groups(explanation, audit, first, least)[:MOST_LINES]
    names = explanation.plain_columns[:_DEPENDENCES]
    yield blocks.figures(*(charts.dependence_chart(explanation, n, groups, least) for n in names))
    yield from words_section(explanation, audit)
    for attribute in (a for a in audit.attributes if not a.crossed):
        yield from _score_gaps(explanation, audit, attribute, "Why the groups differ")


def _score_gaps(
    explanation: Explanation, audit: Audit, attribute: AttributeAudit, title: str
) -> Iterator[Block]:
    pairs = explained_pairs(explanation, audit, attribute, audit.study.min_group_size)
    for group, reference in pairs[:_MOST_PAIRS]:
        gap = score_gap(explanation, group, reference)
        yield blocks.heading(f"{title}: {gap.group} against {gap.reference}", 2)
        yield blocks.paragraph(gap.sentence)
        yield blocks.figures(
            charts.score_gap_chart(gap),
            charts.group_importance_chart(explanation, [reference, group]),
        )


def after_section(before: Explanation, after: Explanation, audit: Audit) -> Iterator[Block]:
    yield blocks.heading("What the debiased model relies on", 2)
    yield blocks.paragraph(" ".join([after.sentence, *after.caveats]))
    if after.withheld:
        return
    if not before.withheld:
        yield blocks.figures(charts.before_after_chart(before, after), across=1)
    target = audit.attribute(audit.cohort.grouping(audit.study.debias_for).name)
    yield from _score_gaps(after, audit, target, "After debiasing")
