"""Numbers that are no amounts: course 9254, or day 45554 of a spreadsheet's calendar."""

import re

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.data.roles.matching import plain_words, words

_CODE = words("code codes cod codigo codice kod postcode zip zipcode plz cip isco")
_KINDS = words(
    "course programme program module major degree department dept faculty campus school subject"
    " occupation profession job qualification nationality nacionality citizenship country region"
    " state county district ethnicity race religion language marital mode type category"
    " curso carrera programa escuela escola ocupacion ocupacao profesion profissao nacionalidad"
    " nacionalidade pais raza raca civil tipo modalidad modalidade"
    " filiere formation ecole nationalite pays corso scuola nazionalita"
    " studiengang kurs schule beruf nationalitat familienstand bundesland opleiding"
)
_SORTS, _MOST_SORTS = words("type mode category tipo"), 30
# These leave the meaning as it is, unlike "grade" in "Course grade".
_QUALIFIERS = words(
    "s of study student mother father parent previous prior home birth application admission entry"
    " status name postal de do da del du la le di madre padre mae pai mere pere mutter vater estado"
)
_DATE = words(
    "date dob born birthday enrolled registered started submitted timestamp"
    " fecha datum geburtsdatum data nacimiento nascimento naissance"
)
# 1950 to 2049, in days since 1900.
_FIRST_DAY, _LAST_DAY = 18_264, 54_789


def holds_days(name: str, numbers: Floats) -> bool:
    """Return whether the numbers are dates that lost their format."""
    if not plain_words(name) & _DATE or not len(known := numbers[np.isfinite(numbers)]):
        return False
    return bool(known.min() >= _FIRST_DAY and known.max() <= _LAST_DAY)


def holds_codes(name: str, numbers: Floats) -> bool:
    """Return whether the name suggests codes, and the numbers are whole and often repeated."""
    own = plain_words(name)
    named = own & _KINDS and own <= _KINDS | _QUALIFIERS
    # "Module 2" and "Code quality" hold marks.
    called_code = own & _CODE and own <= _CODE | _KINDS | _QUALIFIERS
    if not (named or called_code) or (named and re.search(r"\d", name)):
        return False
    known = numbers[np.isfinite(numbers)]
    # An essay's "Type" is its count of different words.
    most = min(len(known) / 3, _MOST_SORTS if own <= _SORTS else np.inf)
    return 2 < len(np.unique(known)) <= most and bool((known == np.round(known)).all())
