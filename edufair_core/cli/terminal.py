"""Printing users' text safely, without control characters or encoding errors."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from edufair_core.errors import printable

if TYPE_CHECKING:
    import pandas as pd


def say(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        # Windows' code pages lack the true minus, and a number must not lose its sign.
        plain = printable(line).replace("−", "-")
        try:
            print(plain.encode(encoding, "replace").decode(encoding), flush=True)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say_all(parts: "Iterable[Sequence[str] | pd.DataFrame]") -> None:
    """Print sentences and tables, with an empty line after each part."""
    for part in parts:
        lines = part if isinstance(part, Sequence) else part.to_string(index=False).splitlines()
        if lines:
            say([*lines, ""])
