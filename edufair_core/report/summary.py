"""The JSON summary. docs/command.md describes the format."""

from edufair_core.auditing.change import BeforeAfter, Change, GroupChange
from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.result import Audit, Gap, GroupAudit
from edufair_core.debias.recipe import Recipe
from edufair_core.report.compare_parts import comparison_json
from edufair_core.report.contents import Contents
from edufair_core.report.diagnosis_parts import diagnosis_json
from edufair_core.report.estimates import Json, estimate_json, number_json

FORMAT = 1


def summary(contents: Contents) -> Json:
    audit, cohort = contents.final, contents.final.cohort
    rows = {
        "read": len(cohort.table),
        "used": len(cohort),
        "scored": audit.overall.n,
        "left_out": dict(cohort.left_out),
    }
    result = {
        "format": FORMAT,
        "study": audit.study.to_dict(),
        "rows": dict.fromkeys(rows) if audit.overall.withheld else rows,
        "lead_metric": audit.lead,
        "withheld": audit.withholds,
        **_audit(audit),
        "findings": contents.sentences,
    }
    if contents.debiased:
        result["debias"] = _debias(contents.debiased)
    if explanation := contents.explanation:
        result["explanation"] = {"unit": explanation.unit, "importance": explanation.importance}
    if contents.diagnosis:
        result["diagnosis"] = diagnosis_json(contents.diagnosis)
    if contents.comparison:
        result |= comparison_json(contents.comparison)
    return result


def _audit(audit: Audit) -> Json:
    cutoff = None if audit.overall.withheld else audit.cohort.scale.to_user(audit.cutoff)
    return {
        "cutoff": {"value": cutoff, "assumed": audit.cutoff_is_assumed},
        "overall": _group(audit.overall),
        "attributes": {
            attribute.name: {
                "reference": attribute.reference.key,
                "verdict": attribute.verdict,
                "groups": {group.key: _group(group) for group in attribute.groups},
                "gaps": {
                    group.key: {metric: _gap(metric, gap) for metric, gap in group.gaps.items()}
                    for group in attribute.others
                },
            }
            for attribute in audit.attributes
        },
    }


def _group(group: GroupAudit) -> Json:
    return {
        "label": group.label,
        "n": None if group.withheld else group.n,
        "students": None if group.withheld else group.sample.students,
        **{name: estimate_json(estimate) for name, estimate in group.figures.items()},
    }


def _gap(metric: str, gap: Gap) -> Json:
    extras = {"p_value": gap.p_value}
    if metric in ("abroca", "madd"):
        extras["chance"] = gap.chance
    if GAPS[metric].judged:
        extras |= {"adjusted_p_value": gap.adjusted_p_value, "times_needed": gap.times_needed}
    result = estimate_json(gap.estimate)
    result |= {name: number_json(value) for name, value in extras.items()}
    if gap.bins:
        result["bins"] = gap.bins
    return result | ({"verdict": gap.verdict} if GAPS[metric].judged else {})


def _change(change: Change) -> Json:
    return estimate_json(change.change) | {"verdict": change.verdict}


def _figure_changes(group: GroupChange) -> Json:
    return {name: _change(change) for name, change in group.figures.items()}


def _debias(result: BeforeAfter) -> Json:
    study = result.after.study
    return {
        "methods": [card.id for card in Recipe.of(study).cards],
        "attribute": result.after.cohort.grouping(study.debias_for).name,
        "notes": list(result.after.scores.notes),
        "decisions_changed": None if result.after.overall.withheld else result.decisions_changed,
        "before": _audit(result.before),
        "change": {
            "overall": _figure_changes(result.overall),
            "attributes": {
                attribute.name: {
                    "groups": {
                        side.group.key: _figure_changes(side)
                        for side in (attribute.reference, *attribute.others)
                    },
                    "levels_down": [o.group.key for o in attribute.others if o.levels_down],
                    "gaps": {
                        other.group.key: {m: _change(change) for m, change in other.gaps.items()}
                        for other in attribute.others
                    },
                }
                for attribute in result.attributes
            },
        },
    }
