"""`edufair prepare`."""

from argparse import Namespace

from edufair_core.cli.commands import transcripts
from edufair_core.cli.inputs import given_reading, read_usual
from edufair_core.cli.options.study import resilience_from
from edufair_core.cli.outputs import check_outputs, write_files
from edufair_core.cli.prepared_file import check_prepared_path, prepared_bytes
from edufair_core.cli.terminal import say
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.prepare.note import NOTE_COLUMN, read_note
from edufair_core.prepare.resilience import (
    COLUMN,
    definition_sentence,
    prepare_resilience,
    resolved,
)
from edufair_core.study.columns import named_columns


def run(options: Namespace) -> None:
    {"resilience": _resilience, "transcripts": transcripts.run}[options.kind](options)


def _resilience(options: Namespace) -> None:
    check_outputs([options.out], [options.table])
    check_prepared_path(options.out)
    spec, kept = resilience_from(options), options.keep or []
    table = read_usual(
        options.table, [*named_columns(spec), options.weight, *kept], given_reading(options)
    )
    Table(table.head(0)).require(kept)
    prepared = prepare_resilience(table, spec, options.weight)
    write_files({options.out: prepared_bytes(prepared, options.out)})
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
