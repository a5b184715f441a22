"""`edufair audit`."""

from argparse import Namespace

from edufair_core.api import audit
from edufair_core.cli.outputs import check_outputs, say, write_files
from edufair_core.cli.study_options import study_from
from edufair_core.report.predictions import csv_bytes
from edufair_core.tables.reading import read_table


def run(options: Namespace) -> None:
    study = study_from(options)
    check_outputs([options.json, options.pdf, options.predictions], [options.table, options.study])
    result = audit(read_table(options.table), study, explain=options.explain)
    files = {}
    if options.json:
        files[options.json] = result.to_json().encode()
    if options.pdf:
        files[options.pdf] = result.to_pdf(options.table.name)
    if options.predictions:
        files[options.predictions] = csv_bytes(result.predictions())
    write_files(files)
    say(result.findings)
