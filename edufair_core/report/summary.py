"""The JSON summary. docs/command.md describes the format."""

from dataclasses import asdict

from edufair_core.auditing.change import BeforeAfter, GroupChange
from edufair_core.auditing.holds import why_no_verdict
from edufair_core.auditing.protection import need_protected, without_figures
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.verdicts import ERRORS
from edufair_core.comparing.models import ModelComparison
from edufair_core.debias.recipe import Recipe
from edufair_core.explain.student import StudentStory
from edufair_core.report.compare_parts import change_json, comparison_json
from edufair_core.report.contents import Contents
from edufair_core.report.diagnosis_parts import diagnosis_json
from edufair_core.report.estimates import Json, estimate_json, gap_json, json_text
from edufair_core.report.explain_parts import explanation_json
from edufair_core.report.first_phase_parts import first_phase_json
from edufair_core.report.resilience_parts import resilience_json
from edufair_core.report.within_parts import within_json

FORMAT = 1


def opening_json(audit: Audit) -> Json:
    cohort = audit.cohort
    rows = {
        "read": len(cohort.table),
        "used": len(cohort),
        "scored": audit.overall.n,
        "left_out": dict(cohort.left_out),
    }
    return {
        "format": FORMAT,
        "study": audit.study.to_dict(),
        "rows": dict.fromkeys(rows) if audit.overall.withheld else rows,
        "design": _design(audit),
        "lead_metric": "equalized_odds_difference" if audit.leads == ERRORS else audit.leads[0],
        "lead_metrics": list(audit.leads),
        "withheld": audit.withholds or cohort.set_aside is not None,
    }


def _design(audit: Audit) -> Json:
    identifier, clustering = audit.cohort.identifier, audit.cohort.clustering
    column = clustering.column if clustering else None
    return {
        "student": identifier.name if identifier else None,
        "cluster": column,
        "clusters": clustering.count if clustering and column else None,
        "replicate_weights": clustering.replicate_weights if clustering else 0,
    }


def verdict_json(audit: Audit, attribute: AttributeAudit) -> Json:
    worst, set_aside = attribute.worst, audit.cohort.grouping(attribute.name).set_aside
    pair = {"group": worst.worse.key, "against": worst.better.key, "metric": worst.metric}
    return {
        "verdict": attribute.verdict,
        "lead_metric": attribute.lead,
        "worst_pair": pair | {"gap": gap_json(worst.metric, worst.gap)},
        "not_judged": [group.key for group in attribute.unjudged] + [key for key, _ in set_aside],
        "within": {own.column: within_json(own) for own in attribute.within},
    }


def summary(contents: Contents) -> Json:
    audit = contents.final
    result: Json = opening_json(audit) | audit_json(audit) | {"findings": contents.sentences}
    if contents.debiased:
        result["debias"] = _debias(contents.debiased)
        if contents.explanation_after:
            result["debias"]["explanation"] = explanation_json(contents.explanation_after, audit)
    if contents.explanation:
        result["explanation"] = explanation_json(contents.explanation, contents.original)
    if contents.resilience:
        result["resilience"] = resilience_json(contents.resilience)
    if contents.first_phase:
        result["first_phase"] = first_phase_json(contents.first_phase)
    if contents.models:
        result["models"] = _models(contents.models)
    if contents.diagnosis:
        result["diagnosis"] = diagnosis_json(contents.diagnosis)
    if contents.comparison:
        result |= comparison_json(contents.comparison)
    return result


def student_json(story: StudentStory) -> bytes:
    found = {"format": FORMAT, **asdict(story), "sentence": story.sentence}
    return json_text(found).encode()


def audit_json(audit: Audit) -> Json:
    need_protected(audit)
    cutoff = None if audit.overall.withheld else audit.cohort.scale.to_user(audit.cutoff)
    eligible = {name: estimate_json(estimate) for name, estimate in audit.eligible.items()}
    return {
        "cutoff": {"value": cutoff, "assumed": audit.cutoff_is_assumed},
        "no_verdict": why_no_verdict(audit) or None,
        "overall": _group(audit.overall),
        **({"eligible": eligible, "plausible_values": len(audit.draws) or 1} if eligible else {}),
        "attributes": {own.name: _attribute(audit, own) for own in audit.attributes},
    }


def _attribute(audit: Audit, attribute: AttributeAudit) -> Json:
    """A group that was set aside is listed as a withheld one is."""
    set_aside = [
        without_figures(attribute.others[0], key, label)
        for key, label in audit.cohort.grouping(attribute.name).set_aside
    ]
    return {
        "reference": attribute.reference.key,
        **verdict_json(audit, attribute),
        "groups": {group.key: _group(group) for group in (*attribute.groups, *set_aside)},
        "gaps": {
            group.key: {metric: gap_json(metric, gap) for metric, gap in group.gaps.items()}
            for group in (*attribute.others, *set_aside)
        },
    }


def _models(found: ModelComparison) -> Json:
    rows = [
        {"id": row.id, "name": row.name, "auc_less_best": row.behind and estimate_json(row.behind)}
        | audit_json(row.audit)
        for row in found.rows
    ]
    return {
        "best": found.best.id,
        "rows": rows,
        "majority": _group(found.majority),
        "weighted_random": {n: estimate_json(e) for n, e in found.weighted_random.items()},
        "skipped": found.skipped,
        "cross_validated_auc": list(found.cross_validated),
    }


def _group(group: GroupAudit) -> Json:
    return {
        "label": group.label,
        "n": None if group.withheld else group.n,
        "students": None if group.withheld else group.sample.students,
        **{name: estimate_json(estimate) for name, estimate in group.figures.items()},
    }


def _figure_changes(group: GroupChange) -> Json:
    return {name: change_json(change) for name, change in group.figures.items()}


def _debias(result: BeforeAfter) -> Json:
    study = result.after.study
    return {
        "methods": [card.id for card in Recipe.of(study).cards],
        "attribute": result.after.cohort.grouping(study.debias_for).name,
        "notes": list(result.after.scores.notes),
        "decisions_changed": None if result.after.overall.withheld else result.decisions_changed,
        "before": audit_json(result.before),
        "change": {
            "overall": _figure_changes(result.overall),
            "attributes": {
                attribute.name: {
                    "groups": {
                        side.group.key: _figure_changes(side)
                        for side in (attribute.reference, *attribute.others)
                    },
                    "opens_gap_within": attribute.opened_gap and attribute.opened_gap.column,
                    "levels_down": [o.group.key for o in attribute.others if o.levels_down],
                    "gaps": {
                        other.group.key: {
                            m: change_json(change) for m, change in other.gaps.items()
                        }
                        for other in attribute.others
                    },
                }
                for attribute in result.attributes
            },
        },
    }
