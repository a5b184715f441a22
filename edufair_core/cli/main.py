"""The command line. Heavy imports wait until a command runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from edufair_core.cli.study_options import add_study_options
from edufair_core.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="edufair",
        description="Audit predictions about students for fairness. Without a command, start the "
        "dashboard.",
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    audit = commands.add_parser("audit", help="audit a model or its scores, and print the verdicts")
    add_study_options(audit)
    audit.add_argument("--explain", action="store_true", help="add SHAP values to the results")
    outputs = audit.add_argument_group("files to write")
    for flag, about in {
        "--json": "the results, with small groups protected",
        "--pdf": "the report, with small groups protected",
        "--predictions": "a CSV of each student's score: personal data",
    }.items():
        outputs.add_argument(flag, type=Path, metavar="F", help=about)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        options = build_parser().parse_args(argv)
        import_module(f"edufair_core.cli.{options.command or 'dashboard'}").run(options)
    except InputError as error:
        print(f"edufair: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
