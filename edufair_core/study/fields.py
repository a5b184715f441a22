"""Field types that take what users would naturally write."""

from collections.abc import Mapping, Sequence, Sized
from typing import Annotated, Any, TypeVar

from frozendict import frozendict
from pydantic import AfterValidator, BeforeValidator, PlainSerializer


def plain(value: Any) -> Any:
    """Convert NumPy and pandas values to Python's. A Series is left for its field to read."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if not hasattr(value, "tolist") or hasattr(value, "to_dict"):
        return value
    if getattr(value, "ndim", 1):
        return [plain(item) for item in value]
    # By way of its digits, or a 0.7 in single precision would become 0.699999988.
    return float(str(value)) if value.dtype.kind == "f" else value.tolist()


def is_chosen(value: Any) -> bool:
    """Tell whether a value is a choice. None and an empty list are not; an empty mapping is."""
    value = plain(value)
    return value is not None and (
        isinstance(value, str | Mapping) or not isinstance(value, Sized) or len(value) > 0
    )


def _listed(value: Any) -> Any:
    several = hasattr(value, "__iter__") and not isinstance(value, str)
    return [plain(item) for item in value] if several else [value]


def _by_name(value: Any) -> Any:
    return plain(value.to_dict()) if hasattr(value, "to_dict") else value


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
ByName = Annotated[
    Mapping[Text, T], BeforeValidator(_by_name), AfterValidator(lambda values: frozendict(values))
]
