"""Rare majors, merged into fields that are large enough to audit."""

from collections.abc import Mapping, Sequence

import pandas as pd

from edufair_core.data.columns import fold
from edufair_core.errors import InputError, quoted


def merged(
    majors: "pd.Series[str]", fields: Mapping[str, Sequence[str]]
) -> tuple["pd.Series[str]", list[str]]:
    """Return the majors with each merged one replaced by its field, and sentences that say so."""
    if not fields:
        return majors, []
    field_of: dict[str, str] = {}
    for field, own in fields.items():
        for major in own:
            if (first := field_of.setdefault(fold(major), field)) != field:
                raise InputError(f'The major "{major}" is in both "{first}" and "{field}".')
    present = {fold(major): major for major in majors.dropna().unique()}
    notes = [
        f'The major "{field}" merges {quoted(own, 30)}.' for field, own in fields.items() if own
    ]
    if absent := [major for own in fields.values() for major in own if fold(major) not in present]:
        notes.append(f"Nobody has the major {quoted(absent)}.")
    return majors.map({major: field_of.get(key, major) for key, major in present.items()}), notes
