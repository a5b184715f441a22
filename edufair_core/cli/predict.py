"""`edufair predict`."""

from argparse import Namespace

from edufair_core.cli.first_phase import TerminalProgress, announce_download
from edufair_core.cli.inputs import given_reading
from edufair_core.cli.outputs import check_outputs, write_files
from edufair_core.cli.terminal import say
from edufair_core.report.csv import csv_bytes
from edufair_core.saved.file import load_model
from edufair_core.tables.reading import read_table


def run(options: Namespace) -> None:
    check_outputs([options.out], [options.model, options.table, options.activity])
    model = load_model(options.model)
    table = read_table(options.table, reading=given_reading(options))
    log_reading = given_reading(options).of("activity")
    log = read_table(options.activity, reading=log_reading) if options.activity else None
    if encoder := model.pretrained:
        announce_download(encoder.name, encoder.revision)
    predictions = model.predict(table, log, options.activity_until, TerminalProgress())
    write_files({options.out: csv_bytes(predictions.table)})
    say([predictions.sentence, *predictions.notices])
