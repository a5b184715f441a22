"""Reading a command's table. Of PISA's 1,200 columns, only those in use are loaded."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from edufair_core.cli.options.reading import reading_from
from edufair_core.cli.terminal import say
from edufair_core.data import pisa
from edufair_core.data.joining import join_tables
from edufair_core.data.profile import absent_columns, respelled
from edufair_core.data.readers.reading import read_table
from edufair_core.data.table import Table
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.survey import (
    USUAL_ONLY,
    columns_in_use,
    usual_columns,
    with_column_choice,
)
from edufair_core.study import Study
from edufair_core.study.reading import Join, Reading


def read_usual(path: Path, named: Iterable[str | None], reading: Reading) -> pd.DataFrame:
    """Read a table. From a wide PISA file, load only the usual columns and the `named` ones."""
    notes = []

    def keep(names: list[str]) -> list[str]:
        if not pisa.is_wide(names):
            return names
        notes.append(USUAL_ONLY)
        return usual_columns(names, named)

    table = read_table(path, keep, reading)
    table.attrs["notes"] = (*notes, *table.attrs.get("notes", ()))
    return table


def given_reading(options: Namespace) -> Reading:
    return Reading(**reading_from(options, Reading()))


def _for_merged(table: pd.DataFrame, study: Study) -> Study:
    if absent_columns(Table(table), study):
        raise InputError("These choices join a second table. Give its file with --join.")
    note = "The study joined a second table, and this file is taken to hold those columns."
    table.attrs["notes"] = (*table.attrs.get("notes", ()), note)
    return study.updated(reading=dict(study.reading) | {"join": None})


def read_for(options: Namespace, study: Study) -> tuple[pd.DataFrame, Study]:
    """Return the command's table, after any join, and a study that records how it was read."""
    study = study.updated(reading=reading_from(options, study.reading))
    reading, spec = study.reading, study.reading.join or Join()

    def keep(names: list[str]) -> list[str]:
        """Return the columns that the study may use, so that the rest are not loaded."""
        nonlocal study
        study = with_column_choice(study, names)
        return columns_in_use(study, names)

    table = read_table(options.table, keep, reading)
    if options.join is None:
        study = respelled(study, Table(table.head(0)))
        return table, study if reading.join is None else _for_merged(table, study)
    second = read_table(options.join, keep, reading.second)
    joined = join_tables(table, second, spec.id, spec.to)
    # Identifiers go to the terminal alone: the findings and files may be shared.
    say(f"Identifiers {what}: {quoted(ids)}." for what, ids in joined.problems.items())
    study = respelled(study, Table(joined.table.head(0)))
    return joined.table, study.updated(reading=dict(reading) | {"join": joined.settled(spec)})
