"""What the name of a column says about it. A name is only a hint: the values have the last word."""

import re
import unicodedata
from enum import IntEnum

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "email", "username", "login", "sid"}
_ID_WORDS |= {"upn", "uln", "matrikelnummer", "surname", "firstname", "lastname", "unnamed", "pk"}
_ID_ENDING = re.compile(r"(stu|student|user|learner|pupil|person|sch|school|mc)id$")
_COUNTING = set(
    """name number num no nr code key index row nummer numero nom nombre nome naam codigo codice
    cod kod de del da do""".split()
)
PERSON_WORDS = set(
    """student stu pupil learner user person candidate applicant roll reg registration matric
    matriculation estudiante alumno alumna aluno estudante etudiant eleve schuler schueler
    studente alunno leerling elev uczen ogrenci opiskelija siswa mahasiswa студент ученик 学生 学号
    学籍番号 학번 학생""".split()
)
_CLUSTER_WORDS = set(
    """school sch class classroom teacher tutor instructor lecturer section campus site centre
    center institution cluster team family household escuela colegio centro clase aula docente
    profesor escola turma professor ecole etablissement lycee classe enseignant schule schul klasse
    lehrer lehrkraft scuola sezione klas docent skola skole klass koulu luokka szkola klasa trida
    iskola okul sinif sekolah kelas школа класс учитель σχολειο مدرسة
    المدرسة 学校 班级 班級 教师
    クラス 학교 학급""".split()
)
# Things that repeat in a table without being its students.
_OTHER_WORDS = set(
    """course module subject session term program programme degree department major group item
    question prompt task topic assessment assignment first last surname firstname lastname
    unnamed""".split()
)
_TRAIT = re.compile(
    r"na[ctz]ion.*|citizen.*|countr.*|cnt|pais|pays|land|eth?ni.*|ra[cz][ea]|lang.*|idioma|sprache"
    r"|relig.*|region.*|birth.*|age|edad|idade|alter"
)
_GENDER = re.compile(r"gender|sex[eo]?|genero|genre|geschlecht|geslacht|sesso|female|male")
_GLUED = re.compile(r"(?:id|cnt)?(.+?)(?:id|pk|code|name|nummer|nr|key)?")


class Names(IntEnum):
    """What a name suggests that a column tells apart. From `AN_ID` on, it may be the students."""

    A_TRAIT = 0
    SOMETHING_ELSE = 1
    A_CLUSTER = 2
    NOTHING = 3
    AN_ID = 4
    A_STUDENT = 5


def name_words(name: str) -> set[str]:
    """The same words from "StudentID", "student_id" and "Student id"."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _plain_words(name: str) -> set[str]:
    """Without accents, so that one spelling serves in the lists above."""
    letters = unicodedata.normalize("NFD", name.replace("ł", "l").replace("\u0131", "i"))
    bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    return name_words(unicodedata.normalize("NFC", bare))


def names_an_id(name: str) -> bool:
    return bool(name_words(name) & _ID_WORDS or _ID_ENDING.search(name.lower()))


def may_name_an_id(name: str) -> bool:
    """Such as "Roll No", which does if its values hardly repeat."""
    return bool(words := _plain_words(name)) and words <= PERSON_WORDS | _COUNTING


def names_gender(name: str) -> bool:
    return any(_GENDER.fullmatch(word) for word in _plain_words(name))


def what_it_names(name: str) -> Names:
    """A cluster is named by "School" and by "idschool", but not by "School size"."""
    words = _plain_words(name)
    stems = words | {found[1] for word in words if (found := _GLUED.fullmatch(word))}
    is_key = names_an_id(name) or len(words - _COUNTING - {"group"}) == 1
    if any(_TRAIT.fullmatch(word) for word in words) and not names_an_id(name):
        return Names.A_TRAIT
    if stems & PERSON_WORDS and not stems & _OTHER_WORDS and (is_key or may_name_an_id(name)):
        return Names.A_STUDENT
    if stems & _CLUSTER_WORDS and is_key:
        return Names.A_CLUSTER
    if stems & _OTHER_WORDS:
        return Names.SOMETHING_ELSE
    return Names.AN_ID if names_an_id(name) else Names.NOTHING
