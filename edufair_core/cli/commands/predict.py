"""`edufair predict`."""

from argparse import Namespace

from edufair_core.cli.further_inputs import TerminalProgress, announce_download
from edufair_core.cli.inputs import given_reading
from edufair_core.cli.outputs import check_outputs, write_files
from edufair_core.cli.terminal import say
from edufair_core.data.readers.reading import read_file, read_table
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.errors import InputError
from edufair_core.modelling.saved.new_table import OtherUnitsError
from edufair_core.modelling.saved.supplied import open_supplied


def run(options: Namespace) -> None:
    check_outputs([options.out], [options.model, options.table, options.activity])
    model = open_supplied(read_file(options.model), options.model.name, TerminalProgress())
    table = read_table(options.table, reading=given_reading(options))
    log_reading = given_reading(options).of("activity")
    log = read_table(options.activity, reading=log_reading) if options.activity else None
    if model.pretrained:
        announce_download(*model.pretrained)
    try:
        predictions = model.predict(
            table, log, options.activity_until, options.as_given, TerminalProgress()
        )
    except OtherUnitsError as error:
        raise InputError(f"{error} If the values are right, add --as-given.") from None
    write_files({options.out: csv_bytes(predictions.table)})
    say([predictions.sentence, *predictions.notices])
