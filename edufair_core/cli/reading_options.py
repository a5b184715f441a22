"""The options that say how a table is read, and what is joined to it."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edufair_core.cli.given import given_under

if TYPE_CHECKING:
    from edufair_core.study.reading import Reading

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
    """A `dest` of read_NAME sets that field of `Reading`, and join_NAME that of `Join`."""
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
    add("--join-id", metavar="COL", help="the identifier in the second table; default: look for it")
    add("--join-to", metavar="COL", help="the same identifier in the first; default: look for it")
    for name, settings in _LAYOUT.items():
        add(f"--join-{name}", **settings).help = f"as --{name}"


def reading_from(options: argparse.Namespace, saved: "Reading") -> dict[str, Any]:
    """The saved choices, with those that the options override."""
    own, join = given_under(options, "read_"), given_under(options, "join_")
    return dict(saved) | own | ({"join": dict(saved.join or {}) | join} if join else {})
