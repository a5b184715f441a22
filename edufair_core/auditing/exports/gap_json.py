"""A gap, and a change in one, in JSON."""

from edufair_core.auditing.judging.paired import Change
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import Gap
from edufair_core.document.json import Json, estimate_json, number_json


def gap_json(metric: str, gap: Gap) -> Json:
    extras = {"p_value": gap.p_value}
    if GAPS[metric].has_chance_level:
        extras["chance"] = gap.chance
    if GAPS[metric].judged:
        extras |= {"adjusted_p_value": gap.adjusted_p_value, "times_needed": gap.times_needed}
    result = estimate_json(gap.estimate)
    result |= {name: number_json(value) for name, value in extras.items()}
    if gap.bins:
        result["bins"] = gap.bins
    return result | ({"verdict": gap.verdict} if GAPS[metric].judged else {})


def change_json(change: Change) -> Json:
    found = estimate_json(change.change) | {"verdict": change.verdict}
    return found | {"doubt": change.doubt} if change.doubt else found
