"""The base of a study and of its parts: frozen, and checked with messages for the user."""

from collections.abc import Hashable
from enum import Enum
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from edufair_core.errors import InputError, suggestion
from edufair_core.study.fields import plain
from edufair_core.study.steps import Step

Key = tuple[tuple[str, Hashable], ...]
"""Fields with their values, under which a result is kept."""


class _SettingError(InputError):
    def __init__(self, path: list[str], why: str) -> None:
        super().__init__(path, why)
        self.path, self.why = path, why

    def __str__(self) -> str:
        return f'The setting "{".".join(self.path)}" {self.why}'


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **choices: Any) -> None:
        for name in choices.keys() - type(self).model_fields.keys():
            hint = suggestion(name, type(self).model_fields)
            raise _SettingError([name], f"does not exist. {hint}")
        try:
            super().__init__(**plain(choices))
        except ValidationError as error:
            first = error.errors()[0]
            # For a field of two types, Pydantic adds the type that it tried first.
            path = [part for part in first["loc"] if isinstance(part, str) and part != "float"]
            # Pydantic wraps what the part inside has raised.
            cause = first.get("ctx", {}).get("error")
            if isinstance(cause, _SettingError):
                raise _SettingError(path + cause.path, cause.why) from None
            raise _SettingError(
                path, f"cannot be {first['input']!r}. {cause or first['msg']}."
            ) from None

    @classmethod
    def marks(cls, field: str) -> set[Enum]:
        """Return the `Step` and `Names` marks that a field is annotated with."""
        return {mark for mark in cls.model_fields[field].metadata if isinstance(mark, Enum)}

    def read_by(self, *steps: Step) -> Key:
        """Return the choices that these steps depend on, leaving out those at their defaults."""
        reading = set[Enum]().union(*(step.with_earlier() for step in steps))
        found: list[tuple[str, Hashable]] = []
        for field, value in self:
            if value == type(self).model_fields[field].default:
                continue
            if self.marks(field) & reading:
                found.append((field, value))
            elif isinstance(value, Choices) and (own := value.read_by(*steps)):
                found.append((field, own))
        return tuple(found)
