"""`edufair prepare`."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from edufair_core.cli.inputs import read_needed
from edufair_core.cli.outputs import check_outputs, say, write_files
from edufair_core.cli.study_options import resilience_from
from edufair_core.errors import InputError
from edufair_core.prepare.note import NOTE_COLUMN, read_note
from edufair_core.prepare.resilience import (
    COLUMN,
    definition_sentence,
    prepare_resilience,
    resolved,
)
from edufair_core.report.predictions import csv_bytes
from edufair_core.tables.columns import Column, Table
from edufair_core.tables.reading import FILE_TYPES


def run(options: Namespace) -> None:
    check_outputs([options.out], [options.table])
    if options.out.suffix.lower().lstrip(".") in {*FILE_TYPES} - {"csv", "txt", "parquet"}:
        raise InputError(
            f'"{options.out}" can be CSV or Parquet. End its name in .csv or .parquet.'
        )
    spec, kept = resilience_from(options), options.keep or []
    table = read_needed(options.table, [*spec.columns, options.weight, *kept])
    for name in kept:
        Table(table.head(0))[name]
    prepared = prepare_resilience(table, spec, options.weight)
    write_files({options.out: _content(prepared, options.out)})
    outcome = prepared[COLUMN]
    eligible = read_note(Column(NOTE_COLUMN, prepared[NOTE_COLUMN])).eligible
    say(
        [
            f"{outcome.sum():,} of {outcome.count():,} students are resilient. "
            f"{outcome.isna().sum():,} more lack a status, score or country, and have no outcome.",
            definition_sentence(resolved(spec, list(prepared.columns)), options.weight),
            f"{eligible.sum():,} students have such a low status.",
            *prepared.attrs.get("notes", ()),
        ]
    )


def _content(table: pd.DataFrame, path: Path) -> bytes:
    if path.suffix.lower() == ".parquet":
        return table.to_parquet(index=False)
    # A blank makes a column of codes floating-point, which would spell the code 1 as "1.0".
    return csv_bytes(table.convert_dtypes())
