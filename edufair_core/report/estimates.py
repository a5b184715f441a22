"""Numbers in JSON, which has no NaN."""

import json
from math import isfinite
from typing import Any

from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.result import Gap
from edufair_core.metrics.estimate import Estimate

Json = dict[str, Any]


def json_text(content: Json) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def number_json(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def estimate_json(estimate: Estimate) -> Json:
    if not estimate.defined:
        return {"value": None, "reason": estimate.reason}
    return {end: float(getattr(estimate, end)) for end in ("value", "low", "high")}


def gap_json(metric: str, gap: Gap) -> Json:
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
