"""The base of a study and of its parts: frozen, and checked with messages for the user."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from edufair_core.errors import InputError, suggestion
from edufair_core.study.fields import plain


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
            path = [part for part in first["loc"] if isinstance(part, str)]
            # Pydantic wraps what the part inside has raised.
            cause = first.get("ctx", {}).get("error")
            if isinstance(cause, _SettingError):
                raise _SettingError(path + cause.path, cause.why) from None
            raise _SettingError(
                path, f"cannot be {first['input']!r}. {cause or first['msg']}."
            ) from None
