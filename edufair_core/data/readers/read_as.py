"""How a file was read, for the user to check."""

from dataclasses import dataclass, field

from edufair_core.errors import InputError, suggestion


@dataclass
class ReadingReport:
    """The choices and notes of one reading of a file.

    It is filled in as reading goes, so that even a refused file shows what there is to correct.
    """

    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    accented: list[str] = field(default_factory=list)
    """A few words that show whether the encoding is right. They may be names, so are no note."""
    top: dict[int, list[str]] = field(default_factory=dict)
    """The first rows that are not blank, by their number in the file."""
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    id_problems: dict[str, list[str]] = field(default_factory=dict)
    """A second table's identifiers that are unmatched or duplicated."""

    def choose_sheet(self, wanted: str | None, sizes: dict[str, int], name: str) -> str:
        """Note and return the `wanted` sheet of a workbook or file of a zip, or else the largest.

        The first one is often a cover or notes.
        """
        self.sheets = list(sizes)
        if wanted is not None and wanted not in sizes:
            raise InputError(
                f'"{name}" has no sheet or file "{wanted}". {suggestion(wanted, sizes)}'
            )
        self.sheet = wanted or max(sizes, key=sizes.__getitem__)
        if wanted is None and sum(size > 0 for size in sizes.values()) > 1:
            self.notes.append(
                f'"{name}" holds several tables; the largest, "{self.sheet}", was read.'
            )
        return self.sheet
