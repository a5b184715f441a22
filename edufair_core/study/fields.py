"""Field types that take what users would naturally write."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from frozendict import frozendict
from pydantic import AfterValidator, BeforeValidator, PlainSerializer


def _listed(value: Any) -> Any:
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


def _spelled(value: Any) -> Any:
    return value if value is None or hasattr(value, "__iter__") else str(value)


T = TypeVar("T")
Text = Annotated[str, BeforeValidator(_spelled)]
Several = Annotated[
    Sequence[T],
    BeforeValidator(_listed),
    AfterValidator(lambda values: tuple(dict.fromkeys(values))),
    PlainSerializer(list),
]
ByName = Annotated[Mapping[Text, T], AfterValidator(lambda values: frozendict(values))]
