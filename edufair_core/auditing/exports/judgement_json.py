"""A remedy's judgement in JSON. An option, a compared method and an applied one share its keys."""

from dataclasses import asdict

from edufair_core.auditing.exports.gap_json import change_json
from edufair_core.auditing.judging.judgement import Judgement, OtherGap
from edufair_core.auditing.judging.sizes import as_narrowing, size_of
from edufair_core.document.json import Json, estimate_json, number_json


def judgement_json(judgement: Judgement) -> Json:
    measure, gap, within = judgement.measure, judgement.gap, judgement.opened_within
    before, after = judgement.size_before, judgement.size_after
    return {
        "metric": judgement.metric,
        "between": [side.key for side in judgement.sides],
        "gap_before": estimate_json(size_of(measure, gap.before)),
        "gap": estimate_json(size_of(measure, gap.after)),
        "gap_change": change_json(as_narrowing(measure, gap)),
        "percent_change": number_json(100 * (after - before) / before) if before else None,
        "largest_gap": number_json(judgement.largest_left),
        "verdict": gap.verdict,
        "overshoots": gap.overshoots,
        "levels_down": bool(judgement.levelled),
        "reallocates": judgement.reallocates,
        "opens_gap_within": within.column if within else None,
        "widens": [_other_json(other) for other in (*judgement.opened, *judgement.also_wider)],
        "auc": estimate_json(judgement.auc.after),
        "auc_change": change_json(judgement.auc),
        "accuracy": estimate_json(judgement.accuracy.after),
        "accuracy_change": change_json(judgement.accuracy),
        "students": {side.key: asdict(side.counts) for side in judgement.sides},
        "all_students": asdict(judgement.overall) if judgement.sides else None,
    }


def _other_json(gap: OtherGap) -> Json:
    return {"attribute": gap.attribute, "metric": gap.metric}
