"""Finding and renaming the columns that a study's fields are marked as naming."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any, TypeVar

from edufair_core.study.choices import Choices

C = TypeVar("C", bound=Choices)


class Names(Enum):
    """Marks a field as holding names of columns or attributes. In a mapping, the keys do."""

    COLUMN = auto()
    ATTRIBUTE = auto()
    """A sensitive column, or the intersection of all of them."""


def named_columns(choices: Choices) -> list[str]:
    """Return every column that these choices and their parts name, each once."""
    found: list[str | None] = []
    for field, value in choices:
        if Names.COLUMN in choices.marks(field):
            found += _entries(value)
        for part in _entries(value):
            if isinstance(part, Choices):
                found += named_columns(part)
    return [name for name in dict.fromkeys(found) if name]


def _entries(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | tuple):
        for item in value:
            yield from _entries(item)
    else:
        yield value


def with_names(choices: C, new_names: Mapping[str, str | None]) -> C:
    """Return a copy with columns renamed. A column whose new name is None is dropped."""
    return type(choices)(**_renamed_fields(choices, new_names))


def _renamed_fields(choices: Choices, new_names: Mapping[str, str | None]) -> dict[str, Any]:
    def rename(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: own for key, own in value.items() if (name := rename(key)) is not None}
        if isinstance(value, tuple):
            return [name for name in map(rename, value) if name is not None]
        return new_names.get(value, value)

    def within_parts(value: Any) -> Any:
        if isinstance(value, tuple):
            return [within_parts(item) for item in value]
        return with_names(value, new_names) if isinstance(value, Choices) else value

    return {
        field: rename(value) if choices.marks(field) & set(Names) else within_parts(value)
        for field, value in choices
    }
