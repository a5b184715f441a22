"""Matching one table's students to those of another, by their identifiers."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.data.table import Table
from edufair_core.data.values.typed import PLAIN_PUNCTUATION
from edufair_core.errors import InputError, quoted


def likely_identifiers(table: Table) -> list[Column]:
    """Return the columns named as identifiers, the likeliest first.

    If there are none, return those whose values hardly repeat.
    """
    named = {column: what_it_names(name) for name, column in table.columns.items()}
    by_name = [column for column, names in named.items() if names >= Names.AN_ID]
    return sorted(by_name, key=lambda column: -named[column]) or [
        column
        for column, names in named.items()
        if names == Names.NOTHING and column.likely_type == "identifier"
    ]


def match_ids(
    wanted: "pd.Series[str]", known: "pd.Series[str]", titles: tuple[str, str], typed: bool = False
) -> Ints:
    """Return the place in `known` of each wanted id, or -1. Both hold distinct texts.

    Ids match as spelled, or else once case and a spreadsheet's loss of zeros are set aside. Where
    "007" has its own match, "7" is somebody else, unless the ids were `typed` anew in each row.
    `titles` name the two tables in a message.
    """
    found = pd.Index(known).get_indexer(pd.Index(wanted))
    if (found >= 0).all():
        return found
    ours, theirs = _plain(known), _plain(wanted[found < 0])
    twins = ours.duplicated(keep=False)
    if (unclear := theirs.isin(ours[twins])).any():
        raise InputError(
            f'"{wanted[theirs.index[unclear][0]]}" in the {titles[0]} could be any of '
            f"{quoted(known[ours == theirs[unclear].iloc[0]])} in the {titles[1]}. "
            "Write the ids alike in both."
        )
    loose = pd.Index(ours[~twins]).get_indexer(pd.Index(theirs))
    loose = np.append(np.flatnonzero(~twins), -1)[loose]
    found[found < 0] = loose if typed else np.where(np.isin(loose, found), -1, loose)
    return found


def _plain(ids: "pd.Series[str]") -> "pd.Series[str]":
    if not ids.str.isascii().all():
        ids = ids.str.normalize("NFKC").str.translate(PLAIN_PUNCTUATION)
    ids = ids.str.lower().str.replace(r"\s+", " ", regex=True)
    return ids.str.replace(r"^0*([0-9]+?)(\.0+)?$", r"\1", regex=True)
