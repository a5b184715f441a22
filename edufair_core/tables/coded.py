"""Whole numbers that stand for kinds, as course 9254 does. More of it is not more of anything."""

import re

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.tables.vocabulary import plain_words, words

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
# These leave the meaning as it is, unlike "grade" in "Course grade".
_QUALIFIERS = words(
    "s of study student mother father parent previous prior home birth application admission entry"
    " status name postal de do da del du la le di madre padre mae pai mere pere mutter vater estado"
)


def holds_codes(name: str, numbers: Floats) -> bool:
    """By the column's name, if its values are whole and shared by several students each."""
    own = plain_words(name)
    named = own & _KINDS and own <= _KINDS | _QUALIFIERS
    # "Module 2" and "Code quality" hold marks.
    called_code = own & _CODE and own <= _CODE | _KINDS | _QUALIFIERS
    if not (named or called_code) or (named and re.search(r"\d", name)):
        return False
    known = numbers[np.isfinite(numbers)]
    return 2 < len(np.unique(known)) <= len(known) / 3 and bool((known == np.round(known)).all())
