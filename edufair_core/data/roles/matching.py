"""Comparing a column's name with lists of words in several languages."""

import re
import unicodedata


def name_words(name: str) -> set[str]:
    """Return a name's words, which are the same for "StudentID", "student_id" and "Student id"."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def plain(text: str) -> str:
    """Return the text without accents, so that "Gênero" and "Genero" are one word."""
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def plain_words(name: str) -> set[str]:
    return name_words(plain(name))


def words(listed: str) -> frozenset[str]:
    return frozenset(plain(listed).lower().split())
