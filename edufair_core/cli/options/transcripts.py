"""The options of `edufair prepare transcripts`. Most have a field of `Transcripts` as `dest`."""

import argparse
from pathlib import Path

from edufair_core.cli.options.reading import add_layout_options, add_reading_options
from edufair_core.cli.options.study import TABLE_HELP


def add_transcripts_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help=f"one row per student per course: {TABLE_HELP}")
    add("--degrees", type=Path, metavar="TABLE", help="the students who completed a degree")
    add("--students", type=Path, metavar="TABLE", help="demographics or known outcomes")
    add("--out", type=Path, metavar="F", required=True, help="CSV or Parquet: personal data")
    add("--study", type=Path, metavar="F", help="a TOML study; options override it")
    add(
        "--save-study", type=Path, metavar="F", help="these choices, for `--study` here or in audit"
    )
    add_reading_options(parser, join=False)
    add_layout_options(parser, "degrees", "students")

    add = parser.add_argument_group("columns", "The first five are needed.").add_argument
    add("--student", metavar="COL")
    add("--term", metavar="COL")
    add("--department", metavar="COL")
    add("--credits", metavar="COL", help="credits attempted")
    add("--grade", metavar="COL")
    add("--course", metavar="COL", help='shows repeats; default: looked for; "" for none')
    add("--institution", metavar="COL", help='default: looked for; "" for none')
    add("--degrees-id", metavar="COL", help="the student, in the table of degrees")
    add("--students-id", metavar="COL", help="the student, in the student table")

    add = parser.add_argument_group("grades and terms").add_argument
    add(
        "--grade-means",
        action="append",
        metavar="GRADE=HOW[:VALUE]",
        help="HOW is passed, attempted or ignored, as in E=passed:0.5; repeatable",
    )
    add("--pass-mark", type=float, metavar="X", help="default: 50 per cent, or 0.6 of 4 points")
    add("--low-is-good", action="store_true", default=None, help="as in German grades")
    add("--term-order", action="append", metavar="TERM", help="every term, earliest first")

    add = parser.add_argument_group("outcomes").add_argument
    add("--first-credits", type=float, metavar="X", help="a first-year load; default: suggested")
    add("--degree-credits", type=float, metavar="X", help="without --degrees; default: suggested")
    add("--idle-terms", type=int, metavar="N", help="absence that is dropout; default: {default}")
    add("--follow-up-terms", type=int, metavar="N", help="terms of data that an entry cohort needs")
    add(
        "--outcome", metavar="COL", help="in the student table; default: `completed`, if it has one"
    )
    add(
        "--completed-value",
        dest="completed_values",
        action="append",
        metavar="VALUE",
        help="an outcome that means completed; repeatable",
    )
    add("--major", metavar="COL", help="in either further table; default: `major`, if one has it")
    add(
        "--merge-major",
        action="append",
        metavar="MAJOR=FIELD",
        help="count a major as a wider field, as in EE=Engineering; repeatable",
    )
    add(
        "--known-at-entry",
        action="append",
        metavar="COL",
        help="a student table's column that the saved study may learn from; repeatable",
    )
