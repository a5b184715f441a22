"""`edufair models`."""

from argparse import Namespace

from edufair_core.api import compare_models
from edufair_core.cli.first_phase import extras
from edufair_core.cli.inputs import read_for
from edufair_core.cli.outputs import write_files
from edufair_core.cli.reports import check_files, report_files
from edufair_core.cli.study_options import study_from
from edufair_core.cli.terminal import say
from edufair_core.report.class_parts import models_table
from edufair_core.report.class_result import ClassResult
from edufair_core.report.model_parts import performance_table, verdicts_table


def run(options: Namespace) -> None:
    study = study_from(options)
    check_files(options)
    result = compare_models(
        *read_for(options, study), explain=options.explain, **extras(options, study)
    )
    write_files(report_files(result, options))
    if isinstance(result, ClassResult):
        assert result.models is not None
        lines = models_table(result.models).to_string(index=False).splitlines()
        say([*result.models.sentences, "", *lines, ""])
    elif (found := result.shareable.models) is not None:
        say([*found.sentences, ""])
        for table in (performance_table(found), verdicts_table(found)):
            say([*table.to_string(index=False).splitlines(), ""])
    say(result.warnings)
