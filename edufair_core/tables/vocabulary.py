"""Comparing a column's name with lists of words in several languages."""

import unicodedata

from edufair_core.tables.names import name_words


def plain(text: str) -> str:
    """Without accents, so that "Gênero" and "Genero" are one word."""
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def plain_words(name: str) -> set[str]:
    return name_words(plain(name))


def words(listed: str) -> frozenset[str]:
    return frozenset(plain(listed).lower().split())
