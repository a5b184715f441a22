"""`edufair audit`."""

from argparse import Namespace

from edufair_core.api import audit
from edufair_core.cli.first_phase import extras, input_files
from edufair_core.cli.inputs import read_for
from edufair_core.cli.outputs import check_outputs, report_files, say, write_files
from edufair_core.cli.study_options import study_from
from edufair_core.report.predictions import csv_bytes


def run(options: Namespace) -> None:
    study = study_from(options)
    outputs = [options.json, options.pdf, options.predictions, options.save_model]
    check_outputs(outputs, input_files(options))
    (table, study), more = read_for(options, study), extras(options, study)
    result = audit(table, study, explain=options.explain, sources=options.sources, **more)
    files = report_files(result, options)
    if options.save_model:
        files[options.save_model] = result.to_model(more["progress"])
    if options.predictions:
        files[options.predictions] = csv_bytes(result.predictions())
    write_files(files)
    say(result.findings)
