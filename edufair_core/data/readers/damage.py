"""A damaged file makes a parser raise almost anything, from KeyError to a zlib error."""

from collections.abc import Iterator
from contextlib import contextmanager

from edufair_core.errors import InputError


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """Turn a parser's error in this block into an `InputError` with the message."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:
        raise InputError(message) from None
