"""A study for a table in which one of its columns has another name, or is gone."""

from typing import Any

from edufair_core.study import Study

# Any other field holds values or options, which may happen to be spelled like a column.
_COLUMNS = {
    *("outcome", "groups", "score", "features", "features_if_present", "exclude", "text"),
    *("embedding", "id", "weight", "debias_for", "cluster", "within"),
    *("resilience", "country", "status", "scores"),
    *("activity", "left"),
    *("drivers", "categorical", "interactions", "factor", "controls", "candidates", "force"),
    *("bar", "after", "filters", "column", "instrument"),
}
_BY_COLUMN = {"references", "names", "cut_points", "types", "where"}


def renamed(study: Study, old: str, new: str | None) -> Study:
    def swap(value: Any) -> Any:
        if isinstance(value, dict):
            return {field: within(field, own) for field, own in value.items()}
        if isinstance(value, list):
            return [swap(item) for item in value if new or item != old]
        return new if value == old else value

    def within(field: str, value: Any) -> Any:
        if field in _BY_COLUMN:
            return {name: own for key, own in value.items() if (name := swap(key))}
        return swap(value) if field in _COLUMNS else value

    choices, crossed = swap(study.to_dict()), " × ".join(study.groups)
    if (drivers := choices["drivers"]) and new is None:
        drivers["filters"] = [own for own in drivers["filters"] if own["column"]]
        drivers["interactions"] = [pair for pair in drivers["interactions"] if len(pair) == 2]
    if len(study.groups) > 1 and old in study.groups:
        now = " × ".join(choices["groups"])
        if (reference := choices["references"].pop(crossed, None)) and new:
            choices["references"][now] = reference
        if study.debias_for == crossed:
            choices["debias_for"] = now
    return Study(**choices)
