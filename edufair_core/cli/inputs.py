"""Reading a command's table. Of PISA's 1,200 columns, only those in use are loaded."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from edufair_core.cli.reading_options import reading_from
from edufair_core.cli.terminal import say
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.note import NOTE_COLUMN
from edufair_core.prepare.resilience import COLUMN
from edufair_core.study import Study
from edufair_core.study.reading import Join, Reading
from edufair_core.tables import pisa
from edufair_core.tables.joining import join_tables
from edufair_core.tables.profile import absent_columns
from edufair_core.tables.reading import read_table
from edufair_core.tables.table import Table
from edufair_core.tables.tidying import tidy_name

WIDE = 100


def read_needed(
    path: Path, named: Iterable[str | None], reading: Reading | None = None
) -> pd.DataFrame:
    wanted = [tidy_name(name) for name in (*named, COLUMN, NOTE_COLUMN) if name]
    notes = []

    def keep(names: list[str]) -> list[str]:
        if len(names) <= WIDE or not pisa.is_pisa(names):
            return names
        notes.append(
            f"Of this PISA file's {len(names):,} columns, only the usual ones and those that you "
            "named were read."
        )
        return pisa.core_columns(names, wanted)

    table = read_table(path, keep, reading)
    table.attrs["notes"] = (*notes, *table.attrs.get("notes", ()))
    return table


def given_reading(options: Namespace) -> Reading:
    return Reading(**reading_from(options, Reading()))


def _for_merged(table: pd.DataFrame, study: Study) -> Study:
    if absent_columns(Table(table), study):
        raise InputError("These choices join a second table. Give its file with --join.")
    note = "The study joined a second table, and this file is taken to hold those columns."
    table.attrs["notes"] = (*table.attrs["notes"], note)
    return study.updated(reading=dict(study.reading) | {"join": None})


def read_for(options: Namespace, study: Study) -> tuple[pd.DataFrame, Study]:
    """The command's table, and the study with the options on how it was read."""
    study = study.updated(reading=reading_from(options, study.reading))
    reading, spec = study.reading, study.reading.join or Join()
    named = [*study.columns, *(study.drivers.columns if study.drivers else ()), spec.to]
    table = read_needed(options.table, named, reading)
    if options.join is None:
        return table, study if reading.join is None else _for_merged(table, study)
    second = read_needed(options.join, [*named, spec.id], reading.second)
    joined = join_tables(table, second, spec.id, spec.to)
    # Identifiers go to the terminal alone: the findings and files may be shared.
    say(f"Identifiers {what}: {quoted(ids)}." for what, ids in joined.problems.items())
    return joined.table, study.updated(reading=dict(reading) | {"join": joined.settled(spec)})
