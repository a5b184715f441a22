"""SPSS, Stata and SAS files, with their value labels and declared missing codes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from edufair_core.data.readers.damage import refusing_damage
from edufair_core.data.readers.limits import check_size
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.tidying import Keep, chosen, tidy_name
from edufair_core.data.values.value_labels import Codes, keep_codes, missing_codes
from edufair_core.errors import quoted

READERS = {
    "sav": "read_sav",
    "zsav": "read_sav",
    "dta": "read_dta",
    "sas7bdat": "read_sas7bdat",
    "xpt": "read_xport",
}


def read_statistical(
    source: BinaryIO, name: str, keep: Keep | None, folder: Path | None, report: ReadingReport
) -> pd.DataFrame:
    """Return the file's table, with value labels in place of their codes.

    SAS keeps its labels in a catalogue, which is used if it lies in `folder` under the file's name.
    """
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
    named = {column: labels.get(key, {}) for column, key in about.variable_to_label.items()}
    return _labelled(pd.DataFrame(table), named, report)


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


def _labelled(
    table: pd.DataFrame, labels_by_column: Mapping[str, Mapping[Any, str]], report: ReadingReport
) -> pd.DataFrame:
    blanked, codes = dict[str, int](), Codes()
    for name, labels in labels_by_column.items():
        if name not in table:
            continue
        present = set(table[name].dropna().unique()) - {""}
        if missing := missing_codes(present, labels):
            rows = table[name].isin(missing)
            table[name], blanked[name] = table[name].mask(rows), int(rows.sum())
            present.difference_update(missing)
        # Labels stand in only if every value has one: a scale with named ends stays a number.
        if present and present <= labels.keys():
            own = {labels[code].strip(): code for code in sorted(present)}
            if table[name].dtype.kind in "iuf" and len(own) == len(present):
                codes[tidy_name(name)] = {label: float(code) for label, code in own.items()}
            table[name] = table[name].map(labels).astype(str)
    if blanked:
        report.notes.append(
            f"Codes that the file labels as missing were read as blanks in {quoted(blanked)} "
            f"({sum(blanked.values()):,} cells)."
        )
    keep_codes(table, codes)
    return table
