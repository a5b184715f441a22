"""`edufair models`."""

from argparse import Namespace

from edufair_core.api import compare_models
from edufair_core.cli.further_inputs import extras
from edufair_core.cli.inputs import read_for
from edufair_core.cli.options.study import study_from
from edufair_core.cli.outputs import write_files
from edufair_core.cli.reports import check_files, report_files
from edufair_core.cli.terminal import say, say_all
from edufair_core.cohort.inputs.rivals import has_rivals
from edufair_core.data.table import Table
from edufair_core.errors import InputError


def run(options: Namespace) -> None:
    study = study_from(options)
    check_files(options)
    table, read_study = read_for(options, study)
    if study.rivals and not has_rivals(Table(table), read_study):
        raise InputError(f'Each --score names the column "{study.score}". Name another one too.')
    result = compare_models(table, read_study, explain=options.explain, **extras(options, study))
    write_files(report_files(result, options))
    for section in result.sections:
        say_all(section.printed())
    say(result.warnings)
