"""The options that say how a table is read, and what is joined to it."""

import argparse
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edufair_core.cli.options.given import given_under

if TYPE_CHECKING:
    from edufair_core.study.reading import Corrections

_LAYOUT: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "of a workbook, or a file in a zip; default: the largest"},
    "header-row": {"type": int, "metavar": "N", "help": "1 is the file's first line"},
    "separator": {
        "type": lambda typed: "\t" if typed in ("tab", r"\t") else typed,
        "metavar": "CHAR",
        "help": ", ; | or tab",
    },
    "decimal": {"metavar": "CHAR", "help": ". or , for numbers such as 1,234"},
    "encoding": {"metavar": "NAME", "help": "such as utf-8 or windows-1252"},
}


def add_reading_options(parser: argparse.ArgumentParser, join: bool = True) -> None:
    """Add the options for reading tables.

    A `dest` of read_NAME sets that field of `Reading`, and of_ROLE_NAME that of a further table.
    """
    add = parser.add_argument_group("reading the table").add_argument
    for name, settings in _LAYOUT.items():
        add(f"--{name}", dest=f"read_{name.replace('-', '_')}", **settings)
    add(
        "--missing",
        dest="read_missing",
        action="append",
        metavar="CODE",
        help="such as -99; repeatable",
    )
    if not join:
        return
    add = parser.add_argument_group("a second table").add_argument
    add("--join", type=Path, metavar="TABLE", help="further columns, joined by student identifier")
    add("--join-id", dest="of_join_id", metavar="COL", help="its identifier; default: look for it")
    add("--join-to", dest="of_join_to", metavar="COL", help="the same one in the first table")
    add_layout_options(parser, "join", "activity", "pool")


def add_layout_options(parser: argparse.ArgumentParser, *roles: str) -> None:
    """Add options such as --degrees-sheet for each role. The help sums them up in one line."""
    examples = ", ".join(f"--{role}-sheet" for role in roles)
    add = parser.add_argument_group(
        "reading a further table",
        f"As {', '.join(f'--{name}' for name in _LAYOUT)}, with the table's own option in front: "
        f"{examples}.",
    ).add_argument
    for role, (name, settings) in product(roles, _LAYOUT.items()):
        hidden = settings | {"help": argparse.SUPPRESS}
        add(f"--{role}-{name}", dest=f"of_{role}_{name.replace('-', '_')}", **hidden)


def reading_from(options: argparse.Namespace, saved: "Corrections") -> dict[str, Any]:
    """Return the saved reading choices, overridden by any options that were given."""
    choices = dict(saved) | given_under(options, "read_")
    for role in choices:
        if given := given_under(options, f"of_{role}_"):
            choices[role] = dict(choices[role] or {}) | given
    return choices
