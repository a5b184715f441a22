"""Writing results so that a failure leaves no partial file and overwrites no input."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from edufair_core.errors import InputError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Raise an InputError if an output is a folder, lacks its folder or repeats another path."""
    taken = [path for path in inputs if path]
    for path in filter(None, outputs):
        if any(_is_same_file(path, other) for other in taken):
            raise InputError(f'"{path}" would overwrite another of the files named. Rename it.')
        if path.is_dir():
            raise InputError(f'"{path}" is a folder. Give the name of a file.')
        if not path.resolve().parent.is_dir():
            raise InputError(f'The folder for "{path}" does not exist. Create it first.')
        taken.append(path)


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        # One is yet to be written. On macOS and Windows, letter case would not tell them apart.
        unwritten = not (os.path.lexists(one) or os.path.lexists(other))
        return unwritten and str(one.resolve()).casefold() == str(other.resolve()).casefold()


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write each file, replacing none until all of them have been written in full."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.exists() and not path.is_file():
                # A pipe or device, such as /dev/stdout, cannot be replaced.
                path.write_bytes(content)
                continue
            handle, name = tempfile.mkstemp(dir=path.resolve().parent, prefix=".edufair-")
            staged[path] = Path(name)
            with os.fdopen(handle, "wb") as file:
                file.write(content)
        for path, finished in staged.items():
            finished.replace(path.resolve())
    except OSError as error:
        raise InputError(f'Cannot write "{path}": {error.strerror}.') from None
    finally:
        for leftover in staged.values():
            leftover.unlink(missing_ok=True)
