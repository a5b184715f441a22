"""The command line. Heavy imports wait until a command runs."""

import argparse
import atexit
import gc
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from edufair_core.cli.options.drivers import add_drivers_options
from edufair_core.cli.options.reading import add_layout_options, add_reading_options
from edufair_core.cli.options.report import add_report_options
from edufair_core.cli.options.study import TABLE_HELP, add_resilience_options, add_study_options
from edufair_core.cli.options.transcripts import add_transcripts_options
from edufair_core.cli.parser import Parser
from edufair_core.errors import InputError
from edufair_core.runtime import blas, memory
from edufair_core.vocabulary import LEARNERS

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_OUTPUTS = {
    "--json": "the results, with small groups protected",
    "--pdf": "the report, with small groups protected",
    "--predictions": "a CSV of each student's score: personal data",
    "--save-model": "the model, trained on all rows, for `edufair predict`",
}


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="edufair",
        description="Audit predictions about students for fairness. Without a command, start the "
        "dashboard.",
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster, for comparisons")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    audit = commands.add_parser("audit", help="audit a model or its scores, and print the verdicts")
    add_study_options(audit)
    audit.add_argument("--explain", action="store_true", help="add SHAP values to the results")
    audit.add_argument("--sources", action="store_true", help="add the sources of bias")
    audit.add_argument(
        "--options", action="store_true", help="add a few remedies, with their price"
    )
    _add_outputs(audit, "--json", "--pdf", "--predictions", "--save-model")
    add_report_options(audit)
    add = audit.add_argument_group("scheduled checks").add_argument
    about = "an earlier JSON result: say which gaps changed; repeat it, oldest first, for a trend"
    add("--earlier", action="append", type=Path, metavar="F", help=about)
    add("--fail-on-gap", action="store_true", help="exit with 1 on a gap, 2 without a verdict")

    compare = commands.add_parser("compare", help="run every debiaser and say which really help")
    add_study_options(compare)
    add = compare.add_argument_group("comparison").add_argument
    add("--combine", action="store_true", default=None, help="also search for recipes")
    add("--max-auc-loss", type=float, metavar="X", help="for a recommendation; default: {default}")
    add("--repeats", type=int, metavar="N", help="average over N splits of the students")
    add("--method", action="append", metavar="ID", help="only these; repeatable")
    add("--slow-methods", action="store_true", default=None, help="also run debiased-bert")
    add("--learner", dest="learners", action="append", choices=LEARNERS, help="also with these")
    add("--scheduler", metavar="ADDRESS", default=argparse.SUPPRESS, help="run on a Dask cluster")
    add("--jobs", type=int, metavar="N", help="worker processes; default: one per core")
    _add_outputs(compare, "--json", "--pdf")
    add_report_options(compare)

    models = commands.add_parser("models", help="compare vendors' scores, or the six learners")
    add_study_options(models, several_scores=True)
    models.add_argument("--explain", action="store_true", help="add SHAP values to the results")
    _add_outputs(models, "--json", "--pdf")
    add_report_options(models)

    explain = commands.add_parser("explain", help="show how one student's score adds up")
    add_study_options(explain)
    who = explain.add_mutually_exclusive_group(required=True)
    who.add_argument("--student", metavar="ID", help="the student's identifier")
    who.add_argument("--row", type=int, metavar="N", help="1 is the first data row")
    for flag in ("--json", "--pdf"):
        explain.add_argument(flag, type=Path, metavar="F", help="the explanation: personal data")

    add_drivers_options(commands.add_parser("drivers", help="estimate what goes with a result"))

    _add_prepare(commands.add_parser("prepare", help="work out an outcome from other columns"))

    predict = commands.add_parser("predict", help="score new students with a saved model")
    predict.add_argument("model", type=Path, metavar="MODEL", help="from `audit --save-model`")
    predict.add_argument("table", type=Path, metavar="TABLE")
    predict.add_argument("--activity", type=Path, metavar="TABLE", help="the new students' log")
    predict.add_argument("--activity-until", metavar="WHEN", help="default: as in training")
    predict.add_argument(
        "--out", type=Path, metavar="F", required=True, help=_OUTPUTS["--predictions"]
    )
    predict.add_argument("--as-given", action="store_true", help="score unlikely numbers too")
    add_reading_options(predict, join=False)
    add_layout_options(predict, "activity")
    return parser


def _add_prepare(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", metavar="KIND", required=True)
    resilience = kinds.add_parser("resilience", help="add the column `resilient`: 1, 0 or empty")
    add = resilience.add_argument
    add("table", type=Path, metavar="TABLE", help=TABLE_HELP)
    add("--out", type=Path, metavar="F", required=True, help="CSV or Parquet: personal data")
    add("--weight", metavar="COL", help="survey weights for the percentiles, such as W_FSTUWT")
    add("--keep", action="append", metavar="COL", help="also read this column of a wide PISA file")
    add_resilience_options(resilience)
    add_reading_options(resilience, join=False)
    add_transcripts_options(
        kinds.add_parser("transcripts", help="turn course records into one row per student")
    )


def _add_outputs(parser: argparse.ArgumentParser, *flags: str) -> None:
    group = parser.add_argument_group("files to write")
    for flag in flags:
        group.add_argument(flag, type=Path, metavar="F", help=_OUTPUTS[flag])


def _set_up_process(command_module: str, runs_once: bool) -> None:
    blas.start_without_pools()
    memory.reuse_freed_memory()
    # Imports make many lasting objects. Searching them for garbage is a fifth of a short run.
    gc.disable()
    import_module(command_module)
    gc.freeze()
    gc.enable()
    if runs_once:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        options = build_parser().parse_args(argv)
        module = f"edufair_core.cli.commands.{options.command or 'dashboard'}"
        # With `argv`, the process is some other program's.
        if argv is None:
            _set_up_process(module, runs_once=bool(options.command))
        return int(import_module(module).run(options) or 0)
    except InputError as error:
        print(f"edufair: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("edufair: The memory ran out. Use fewer rows or columns.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception:
        # Python's own status for this is 1, which a scheduled check would take for a gap.
        traceback.print_exc()
        print("edufair: This is a fault in EduFair, and there is no result.", file=sys.stderr)
        return 3
