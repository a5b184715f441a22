"""What a group is called: a short label for charts and tables, and a phrase for sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edufair_core.errors import listed

_CODE = re.compile(r".{1,2}|yes|true|false|-?\d+", re.I)
# Other values that mean nothing without their column's name.
_NEEDS_COLUMN = re.compile(r"other|none|[-<>]?\d.*|under -?\d.*", re.I)
_PEOPLE = re.compile(
    r"\b(students|pupils|learners|speakers|women|men|girls|boys|females|males|people|children"
    r"|adults|athletes|holders|those|others|\w+(ants|ents|ers))\b(?!['\u2019])",
    re.I,
)
_MOST_WORDS_BEFORE_STUDENTS = 2


def is_code(value: str) -> bool:
    """Say whether a value, such as 1 or F, needs a name before a reader can follow it."""
    return bool(_CODE.fullmatch(value))


@dataclass(frozen=True)
class GroupName:
    """One value of a sensitive column, or the name that the user has `given` it."""

    column: str
    value: str
    given: bool = False

    @property
    def label(self) -> str:
        return self.value if self._stands_alone else self._with_column

    @property
    def _stands_alone(self) -> bool:
        vague = is_code(self.value) or _NEEDS_COLUMN.fullmatch(self.value)
        return self.given or not (vague or self._is_blank)

    @property
    def _is_blank(self) -> bool:
        return self.value.casefold() == "not recorded"

    @property
    def _with_column(self) -> str:
        return f"{self.column} {self.value.lower() if self._is_blank else self.value}"

    @property
    def noun(self) -> str:
        """A noun such as "women" or "Asian students", or "" if the value makes none."""
        if not self._stands_alone:
            return ""
        if _PEOPLE.search(self.value):
            return self.value
        short = len(self.value.split()) <= _MOST_WORDS_BEFORE_STUDENTS
        return f"{self.value} students" if short else ""

    @property
    def trait(self) -> str:
        """The words that follow "students with", such as "age under 20"."""
        if self.value[:1].isalpha() and not (self._is_blank or _NEEDS_COLUMN.fullmatch(self.value)):
            return f'{self.column} "{self.value}"'
        return self._with_column


def people(names: Sequence[GroupName]) -> str:
    """Name the students who have all these values: "Asian women with age under 20"."""
    nouns = [name.noun for name in names if name.noun]
    kinds = [noun.removesuffix(" students") for noun in nouns if noun.endswith(" students")]
    first, *others = [noun for noun in nouns if not noun.endswith(" students")] or ["students"]
    phrase = " ".join([*kinds, first])
    # "Women" and "students of other races" make "women of other races".
    phrase += "".join(
        noun.removeprefix("students") for noun in others if noun.startswith("students ")
    )
    if others := [noun for noun in others if not noun.startswith("students ")]:
        phrase += f" who are {listed(others)}"
    if traits := [name.trait for name in names if not name.noun]:
        phrase += f" with {listed(traits)}"
    return phrase
