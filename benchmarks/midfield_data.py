"""MIDFIELD's practice data as course records, and the tables prepared from them."""

import pandas as pd

from benchmarks.real_data import DATA
from edufair_core import read_table
from edufair_core.data.table import Table
from edufair_core.prepare.transcripts import Preparation, study_for
from edufair_core.study.transcripts import Transcripts

FOLDER = DATA / "midfield"
TERMS = Transcripts(
    student="mcid",
    term="term",
    department="field",
    credits="hours_term_attempt",
    grade="gpa_term",
    first_credits=30,
)
TOY = Transcripts(
    student="mcid",
    term="term_course",
    department="abbrev",
    credits="hours_course",
    grade="grade",
    first_credits=30,
)


def full_preparation(spec=TERMS, with_degrees=True):
    """A term is the course, and the first two digits of its programme are the department."""
    terms, degrees, students = (
        pd.read_parquet(FOLDER / f"{name}.parquet") for name in ("term", "degree", "student")
    )
    records = Table(terms.assign(field=terms["cip6"].str[:2]))
    return Preparation(records, spec, Table(degrees) if with_degrees else None, Table(students))


def prepared_midfield():
    """The prepared table of all 97,555 students, and a study of their dropout by race and sex."""
    work = full_preparation()
    study = study_for(Table(work.frame), work.settled)
    return work.frame, study.updated(groups=["race", "sex"], intersect=False)


def toy_preparation(spec=TOY, with_degrees=True):
    courses, degrees = (Table(read_table(FOLDER / f"toy_{n}.csv")) for n in ("course", "degree"))
    return Preparation(courses, spec, degrees if with_degrees else None)
