"""What the name of a column says about it. A name is only a hint: the values have the last word."""

import re
from enum import IntEnum

from edufair_core.data.roles.matching import name_words, plain_words, words
from edufair_core.data.roles.words import GENDER

_ID_WORDS = words(
    "id ids uid uuid guid identifier email username login sid upn uln matrikelnummer surname"
    " firstname lastname unnamed pk"
)
_ID_ENDING = re.compile(r"(stu|student|user|learner|pupil|person|sch|school|mc)id$")
_COUNTING = words(
    "name number num no nr code key index row nummer número nom nombre nome naam código codice cod"
    " kod de del da do attended"
)
PERSON_WORDS = words(
    "student stu pupil learner user person candidate applicant roll reg registration matric"
    " matriculation estudiante alumno alumna aluno estudante étudiant élève schüler schueler"
    " studente alunno leerling elev uczeń öğrenci opiskelija siswa mahasiswa студент ученик 学生"
    " 学号 学籍番号 학번 학생"
)
_CLUSTER_WORDS = words(
    "school sch class classroom teacher tutor instructor lecturer section campus site centre center"
    " institution cluster team family household escuela colegio centro clase aula docente profesor"
    " escola turma professor école établissement lycée classe enseignant schule schul klasse lehrer"
    " lehrkraft scuola sezione klas docent skola skole klass koulu luokka szkoła klasa třída iskola"
    " homeroom advisor adviser seminar grupo gruppe lerngruppe groep form s\u0131n\u0131f"
    " okul sekolah kelas школа класс учитель σχολείο مدرسة المدرسة 学校 班级 班級 教师 クラス 학교"
)
# Things that repeat in a table without being its students.
_OTHER_WORDS = words(
    "course module subject session term program programme degree department major group item"
    " question prompt task topic assessment assignment first last surname firstname lastname"
    " unnamed curso materia asignatura disciplina cours matière kurs modul fach corso vak"
    " lehrveranstaltung studiengang carrera opleiding kierunek plan state occupation"
)
_TRAIT = re.compile(
    r"na[ctz]ion.*|citizen.*|countr.*|cnt|pais|pays|land|eth?ni.*|ra[cz][ea]|lang.*|idioma|sprache"
    r"|relig.*|region.*|birth.*|age|edad|idade|alter|education|qualification|income"
)
_GLUED = re.compile(r"(?:id|cnt)?(.+?)(?:id|pk|code|name|nummer|nr|key)?")


class Names(IntEnum):
    """What a name suggests that a column tells apart. From `AN_ID` on, it may be the students."""

    A_TRAIT = 0
    SOMETHING_ELSE = 1
    A_CLUSTER = 2
    NOTHING = 3
    AN_ID = 4
    A_STUDENT = 5


def names_an_id(name: str) -> bool:
    return bool(name_words(name) & _ID_WORDS or _ID_ENDING.search(name.lower()))


def may_name_an_id(name: str) -> bool:
    """Return whether it is a name such as "Roll No", an identifier's if values hardly repeat."""
    return bool(own := plain_words(name)) and own <= PERSON_WORDS | _COUNTING


def names_gender(name: str) -> bool:
    return bool(plain_words(name) & GENDER)


def what_it_names(name: str) -> Names:
    """Return what a column of this name tells apart.

    A cluster is named by "School" and by "idschool", but not by "School size".
    """
    own = plain_words(name)
    stems = own | {found[1] for word in own if (found := _GLUED.fullmatch(word))}
    is_key = names_an_id(name) or len(own - _COUNTING - {"group"}) == 1
    if any(_TRAIT.fullmatch(word) for word in own) and not names_an_id(name):
        return Names.A_TRAIT
    if stems & PERSON_WORDS and not stems & _OTHER_WORDS and (is_key or may_name_an_id(name)):
        return Names.A_STUDENT
    if stems & _CLUSTER_WORDS and is_key:
        return Names.A_CLUSTER
    if stems & _OTHER_WORDS:
        return Names.SOMETHING_ELSE
    return Names.AN_ID if names_an_id(name) else Names.NOTHING
