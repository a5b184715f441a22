"""A DataFrame's index often holds the students' identifiers."""

import pandas as pd


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with its named index levels as columns. A nameless one of texts is "id"."""
    columns = {}
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and frame.index.nlevels == 1 and values.inferred_type == "string":
            name = "id"
        if name is not None and name not in frame.columns:
            columns[str(name)] = values.array
    return frame.assign(**columns) if columns else frame
