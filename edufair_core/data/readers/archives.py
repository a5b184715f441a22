"""Zip archives, which workbooks are too. Their size is checked before anything is unpacked."""

from pathlib import PurePosixPath
from typing import BinaryIO
from zipfile import ZipFile

from edufair_core.data.readers.damage import refusing_damage
from edufair_core.data.readers.limits import MOST_UNPACKED
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.errors import InputError


def checked_archive(source: BinaryIO, name: str) -> ZipFile:
    """Open a zip archive, unless it would unpack to more than the limit."""
    archive = ZipFile(source)
    if (size := sum(member.file_size for member in archive.infolist())) > MOST_UNPACKED:
        raise InputError(
            f'"{name}" would unpack to {size / 1e6:,.0f} MB, and the limit is '
            f"{MOST_UNPACKED / 1e6:,.0f} MB. Save only the table that you need, as CSV or Parquet."
        )
    return archive


def unzipped(
    source: BinaryIO, name: str, types: tuple[str, ...], wanted: str | None, report: ReadingReport
) -> tuple[bytes, str]:
    """Return the content and name of the `wanted` file, or else of the archive's largest table."""
    with refusing_damage(
        f'"{name}" is cut off, has a password or is not a zip file. Zip the table again.'
    ):
        archive = checked_archive(source, name)
        # macOS adds a hidden twin of each file.
        sizes = {
            member.filename: member.file_size
            for member in archive.infolist()
            if (path := PurePosixPath(member.filename)).suffix.lower().lstrip(".") in types
            and not path.name.startswith(".")
        }
        if not sizes:
            raise InputError(f'"{name}" holds no CSV file. Unpack it, and use the table itself.')
        member = report.choose_sheet(wanted, sizes, name)
        # Asking for no more than the stated size keeps a false one harmless.
        return archive.open(member).read(sizes[member]), member
