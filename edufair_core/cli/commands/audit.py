"""`edufair audit`."""

from argparse import Namespace

from edufair_core.analyses.audit.final_model import REMEMBERS, remembers_students
from edufair_core.analyses.audit.main import YesNoAudit
from edufair_core.analyses.marks.section import MarkAudit
from edufair_core.api import audit
from edufair_core.cli.further_inputs import extras
from edufair_core.cli.inputs import read_for
from edufair_core.cli.options.study import study_from
from edufair_core.cli.outputs import write_files
from edufair_core.cli.reports import check_files, report_files
from edufair_core.cli.terminal import say
from edufair_core.data.readers.reading import read_file
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.errors import InputError
from edufair_core.report.earlier import parse_result


def run(options: Namespace) -> int:
    study = study_from(options)
    check_files(options)
    earlier = [parse_result(read_file(path), path.name) for path in options.earlier or ()]
    (table, study), more = read_for(options, study), extras(options, study)
    switches = {name: getattr(options, name) for name in ("explain", "sources", "options")}
    result = audit(table, study, **switches, **more)
    if earlier:
        result = result.since(*earlier, names=[path.stem for path in options.earlier])
    files = report_files(result, options)
    if options.save_model:
        files[options.save_model] = result.to_model(more["progress"])
    if options.predictions:
        files[options.predictions] = csv_bytes(result.predictions())
    write_files(files)
    say(result.findings)
    main = result.main
    if (
        options.save_model
        and isinstance(main, YesNoAudit | MarkAudit)
        and remembers_students(main.final)
    ):
        say([f"{options.save_model.name}: {REMEMBERS}"])
    if options.fail_on_gap and result.no_verdict and not result.has_gap:
        # A scheduled check must not pass for want of a verdict.
        raise InputError(f"There is no verdict, because {result.no_verdict}.")
    return int(options.fail_on_gap and result.has_gap)
