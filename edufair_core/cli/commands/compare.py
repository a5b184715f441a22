"""`edufair compare`."""

import sys
from argparse import Namespace

from edufair_core.analyses.compare.leaderboard import Comparison
from edufair_core.api import compare
from edufair_core.cli.further_inputs import extras
from edufair_core.cli.inputs import read_for
from edufair_core.cli.options.study import study_from
from edufair_core.cli.outputs import write_files
from edufair_core.cli.reports import check_files, report_files
from edufair_core.cli.terminal import say, say_all


def run(options: Namespace) -> None:
    study = study_from(options)
    check_files(options)
    table, study = read_for(options, study)
    result = compare(
        table,
        study,
        methods=options.method or (),
        jobs=options.jobs,
        scheduler=options.scheduler,
        on_row=_count,
        **extras(options, study),
    )
    write_files(report_files(result, options))
    for section in result.sections:
        say_all(section.printed())
    say(result.warnings)


def _count(so_far: Comparison) -> None:
    if sys.stderr.isatty():
        print(f"{len(so_far.attempts)} finished", end="\r", file=sys.stderr)
