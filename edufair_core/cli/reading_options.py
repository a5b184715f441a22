"""The options that say how a table is read, and what is joined to it."""

import argparse
from pathlib import Path


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table").add_argument
    add("--join", type=Path, metavar="TABLE", help="further columns, joined by student identifier")
