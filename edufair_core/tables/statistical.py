"""SPSS, Stata and SAS files, with their value labels and declared missing codes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from edufair_core.tables.damage import refusing_damage
from edufair_core.tables.limits import check_size
from edufair_core.tables.tidying import Keep, chosen

READERS = {
    "sav": "read_sav",
    "zsav": "read_sav",
    "dta": "read_dta",
    "sas7bdat": "read_sas7bdat",
    "xpt": "read_xport",
}


def read_statistical(
    source: BinaryIO, name: str, keep: Keep | None, folder: Path | None
) -> pd.DataFrame:
    """SAS keeps its labels in a catalogue, which is used if it lies in `folder` under that name."""
    import pyreadstat

    read = getattr(pyreadstat, READERS[Path(name).suffix.lower().lstrip(".")])
    with refusing_damage(
        f'"{name}" is cut off or damaged, or is not the type of file that its name says.'
    ):
        about = read(source, metadataonly=True)[1]
        names = [about.column_names[index] for index in chosen(about.column_names, keep)]
        check_size(name, about.number_rows or 0, len(names))
        source.seek(0)
        table, about = read(source, usecols=names)
        labels = dict(about.value_labels)
        for catalogue in _catalogues(folder, name):
            labels |= pyreadstat.read_sas7bcat(catalogue)[1].value_labels
    for column, label_set in about.variable_to_label.items():
        if column in table:
            table[column] = _labelled(table[column], labels.get(label_set, {}))
    return pd.DataFrame(table)


def _catalogues(folder: Path | None, name: str) -> list[Path]:
    if folder is None or not name.lower().endswith(".sas7bdat"):
        return []
    stem = Path(name).stem.lower()
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() == ".sas7bcat"
        and path.name.lower().startswith((f"{stem}.", "formats."))
    )


def _labelled(column: "pd.Series[Any]", labels: Mapping[Any, str]) -> "pd.Series[Any]":
    """Labels stand in only if every value has one: a scale with named ends stays a number."""
    present = set(column.dropna().unique()) - {""}
    return column.map(labels).astype(str) if present and present <= labels.keys() else column
