"""The error that a user can act on, and help with putting users' own words in a message."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in the file or the choices. Its message is shown to the user as it stands."""


def listed(parts: Sequence[str]) -> str:
    """Join the parts as in "a, b and c"."""
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def quoted(values: Iterable[object], most: int = 8) -> str:
    """Quote the first `most` values for a message, and say how many more there are."""
    names = [f'"{value}"' for value in values]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest `known` name, or lists them if none is close."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(wanted.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"Choose from {quoted(by_folded.values())}."


def counted(reasons: Mapping[str, int]) -> str:
    return "; ".join(f"{reason} ({count:,})" for reason, count in reasons.items() if count)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
