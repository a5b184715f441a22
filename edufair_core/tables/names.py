"""What the name of a column says about it."""

import re

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "email", "username", "login", "sid"}
_ID_WORDS |= {"upn", "uln", "matrikelnummer", "surname", "firstname", "lastname", "unnamed"}
_ID_ENDING = re.compile(r"(stu|student|user|learner|pupil|person|sch|school|mc)id$")
PERSON_WORDS = {"student", "stu", "pupil", "learner", "user", "person", "candidate", "applicant"}
PERSON_WORDS |= {"roll", "reg", "registration", "matric", "matriculation"}
# With one of these words, an identifier is not the student's own.
NOT_STUDENTS = {"unnamed", "surname", "firstname", "lastname", "school", "class", "course"}
NOT_STUDENTS |= {"section", "program", "programme", "degree", "department", "major", "term"}
_COUNTING = {"name", "number", "num", "no", "nr", "code", "key", "index", "row"}


def name_words(name: str) -> set[str]:
    """The same words from "StudentID", "student_id" and "Student id"."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def names_an_id(name: str) -> bool:
    return bool(name_words(name) & _ID_WORDS or _ID_ENDING.search(name.lower()))


def may_name_an_id(name: str) -> bool:
    """Such as "Roll No", which does if its values hardly repeat."""
    return bool(words := name_words(name)) and words <= PERSON_WORDS | _COUNTING
