"""A simulated university's course records, students and degrees. No real student is behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.study.transcripts import Transcripts

# Each department's share of interest, and its mean grade: the first three mark hard.
_DEPARTMENTS = {
    "Mathematics": (0.08, 2.3),
    "Chemistry": (0.08, 2.4),
    "Economics": (0.15, 2.5),
    "Computing": (0.14, 2.8),
    "Biology": (0.16, 2.8),
    "Psychology": (0.18, 3.0),
    "History": (0.09, 3.0),
    "English": (0.10, 3.1),
    "Music": (0.02, 3.4),
}
_LETTERS = {"F": 0.0, "D": 1.1, "C-": 1.6, "C": 1.9, "C+": 2.2, "B-": 2.5, "B": 2.85}
_LETTERS |= {"B+": 3.2, "A-": 3.5, "A": 3.85}
_FIRST_YEAR, _YEARS = 2012, 12
_COURSES_A_TERM, _CREDITS, _DEGREE = 5, 3, 120

COLUMNS = Transcripts(
    student="Student id",
    term="Term",
    department="Department",
    course="Course",
    credits="Credits",
    grade="Grade",
    first_credits=30,
)


@dataclass(frozen=True, eq=False)
class University:
    records: pd.DataFrame
    students: pd.DataFrame
    degrees: pd.DataFrame


def simulated_university(students: int = 3000, seed: int = 1) -> University:
    """Return simulated course records, students and degrees.

    Low grades make students leave. First-generation students also leave for want of money, which no
    transcript shows, so a model ranks them less well. Gender sways only the subject.
    """
    rng, names = np.random.default_rng(seed), np.array(list(_DEPARTMENTS))
    share, marking = np.array(list(_DEPARTMENTS.values())).T
    woman, first_generation = rng.random((2, students)) < [[0.52], [0.35]]
    ability = rng.normal(size=students)
    lean = 0.5 * ((names == "Psychology") * 1.0 - (names == "Computing"))
    liking = np.log(share) + rng.gumbel(size=(students, len(names)))
    liking += np.where(woman, 1, -1)[:, None] * lean
    settled_on = (liking + 0.6 * rng.gumbel(size=liking.shape)).argmax(axis=1)
    ids = np.array([f"SIM-{number:05d}" for number in range(1, students + 1)])
    entry = 2 * rng.integers(_YEARS, size=students)

    passed, enrolled = np.zeros(students), np.ones(students, dtype=bool)
    owed = np.full((students, 2), -1)
    terms, degrees = [], []
    for term in range(2 * _YEARS):
        label = f"{('Fall', 'Spring')[term % 2]} {_FIRST_YEAR + (term + 1) // 2}"
        who = np.flatnonzero(enrolled & (entry <= term))
        stage = term - entry[who]
        appeal = (
            0.5 * liking[who] + 2.0 * np.eye(len(names))[settled_on[who]] * (stage > 1)[:, None]
        )
        noise = rng.gumbel(size=(len(who), _COURSES_A_TERM, len(names)))
        department = (appeal[:, None] + noise).argmax(axis=2)
        number = (100 * (1 + stage // 2) + 10 * (stage % 2))[:, None] + np.arange(_COURSES_A_TERM)
        again = owed[who, 0] >= 0
        department[again, 0], number[again, 0] = owed[who[again]].T
        points = (
            marking[department] + 0.6 * ability[who, None] + 0.55 * rng.normal(size=number.shape)
        )
        grade = _grades(points, rng)
        earned = ~np.isin(grade, ["F", "W", "I", "AU"])
        owed[who] = _first_failed(~earned, department, number)
        passed[who] += _CREDITS * earned.sum(axis=1)
        terms.append(
            pd.DataFrame(
                {
                    "Student id": ids[who].repeat(_COURSES_A_TERM),
                    "Term": label,
                    "Department": names[department.ravel()],
                    "Course": number.ravel(),
                    "Credits": _CREDITS,
                    "Grade": grade.ravel(),
                }
            )
        )
        done = passed[who] >= _DEGREE
        degrees.append(pd.DataFrame({"Student id": ids[who[done]], "Awarded": label}))
        risk = expit(-3.9 - 1.9 * (points.mean(axis=1) - 2.7)) + 0.04 * first_generation[who]
        enrolled[who] = ~done & (rng.random(len(who)) > risk)

    people = {
        "Student id": ids,
        "Gender": np.where(woman, "women", "men"),
        "Family background": np.where(
            first_generation, "first-generation students", "children of graduates"
        ),
    }
    records = pd.concat(terms).sort_values("Student id", kind="stable", ignore_index=True)
    return University(records, pd.DataFrame(people), pd.concat(degrees, ignore_index=True))


def _grades(points: Floats, rng: np.random.Generator) -> NDArray[np.str_]:
    letter = np.array(list(_LETTERS))[np.digitize(points, list(_LETTERS.values())[1:])]
    luck = rng.random(points.shape)
    withdrawn = luck < 0.25 * expit(2.5 * (1.3 - points))
    cases = [withdrawn, luck > 0.997, luck > 0.994, (luck > 0.975) & (letter != "F")]
    return np.select(cases, ["W", "I", "AU", "P"], letter)


def _first_failed(failed: Bools, department: Ints, number: Ints) -> Ints:
    """The department and number of the course that each student takes again, or -1."""
    index = np.arange(len(failed)), failed.argmax(axis=1)
    return np.where(failed[index][:, None], np.c_[department[index], number[index]], -1)
