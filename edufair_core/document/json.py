"""Numbers in JSON, which has no NaN."""

import json
from math import isfinite
from typing import Any

from edufair_core.stats.uncertainty.estimate import Estimate

FORMAT = 1
"""The format number of every JSON result."""

Json = dict[str, Any]


def json_text(content: Json) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def merged(first: Json, second: Json) -> Json:
    """Join two results. Where both have an object under one key, those are joined in turn."""
    shared = (key for key in first if isinstance(first[key], dict) and key in second)
    return first | second | {key: merged(first[key], second[key]) for key in shared}


def number_json(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def estimate_json(estimate: Estimate) -> Json:
    if not estimate.defined:
        return {"value": None, "reason": estimate.reason}
    return {end: float(getattr(estimate, end)) for end in ("value", "low", "high")}
