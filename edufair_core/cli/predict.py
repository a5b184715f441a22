"""`edufair predict`."""

from argparse import Namespace

from edufair_core.cli.outputs import check_outputs, say, write_files
from edufair_core.report.predictions import csv_bytes
from edufair_core.saved.file import load_model
from edufair_core.tables.reading import read_table


def run(options: Namespace) -> None:
    check_outputs([options.out], [options.model, options.table])
    predictions = load_model(options.model).predict(read_table(options.table))
    write_files({options.out: csv_bytes(predictions.table)})
    say([predictions.sentence, *predictions.notices])
