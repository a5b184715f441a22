"""The JSON summary. docs/command.md describes the format."""

from edufair_core.auditing.disclosure.protection import need_protected, without_figures
from edufair_core.auditing.exports.gap_json import gap_json
from edufair_core.auditing.exports.within import within_json
from edufair_core.auditing.measures.catalogue import EQUALISED_ODDS
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.rules import ERRORS
from edufair_core.document.json import FORMAT, Json, estimate_json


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
        "lead_metric": EQUALISED_ODDS.key if audit.leads == ERRORS else audit.leads[0],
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


def audit_json(audit: Audit) -> Json:
    need_protected(audit)
    stated = audit.has_one_cutoff and not audit.overall.withheld
    cutoff = audit.cohort.scale.to_user(audit.cutoff) if stated else None
    eligible = {name: estimate_json(estimate) for name, estimate in audit.eligible.items()}
    return {
        "cutoff": None if audit.of_marks else {"value": cutoff, "assumed": audit.cutoff_is_assumed},
        "no_verdict": why_no_verdict(audit) or None,
        "overall": group_json(audit.overall),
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
        "groups": {group.key: group_json(group) for group in (*attribute.groups, *set_aside)},
        "gaps": {
            group.key: {metric: gap_json(metric, gap) for metric, gap in group.gaps.items()}
            for group in (*attribute.others, *set_aside)
        },
    }


def group_json(group: GroupAudit) -> Json:
    return {
        "label": group.label,
        "n": None if group.withheld else group.n,
        "students": None if group.withheld else group.sample.students,
        **{name: estimate_json(estimate) for name, estimate in group.figures.items()},
    }
