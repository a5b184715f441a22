"""The columns by which a table's students can be matched to those of another."""

from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.data.table import Table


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
