"""A simulated tutoring system with known skills. No real student is behind any row."""

import numpy as np
import pandas as pd
from scipy.special import expit

_SKILLS = "Fractions|Ratios|Percentages|Equations|Graphs|Angles|Areas|Probability".split("|")


def simulated_tutoring(
    students: int = 800, answers: int = 24, skills: int = len(_SKILLS), seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The students, and their log of about so many answers each.

    An answer depends on ability in that skill and on practice. Students without a computer at home
    also slip more, so their log understates them.
    """
    rng = np.random.default_rng(seed)
    ability, offline = rng.normal(size=students), rng.random(students) < 0.35
    girl, interest = rng.random(students) < 0.5, rng.normal(size=students)
    mastery = 1.1 * ability[:, None] + 0.8 * rng.normal(size=(students, skills))
    lengths = rng.integers(answers // 2, answers + answers // 2 + 1, students)
    log = pd.DataFrame({"student": np.repeat(np.arange(students), lengths)})
    step = log.groupby("student").cumcount().to_numpy()
    # A student stays with a skill for a few answers.
    run = np.cumsum((step == 0) | (rng.random(len(log)) < 0.3))
    log["skill"] = skill = rng.integers(skills, size=run[-1] + 1)[run]
    who, practice = log["student"].to_numpy(), log.groupby(["student", "skill"]).cumcount()
    knows = expit(
        mastery[who, skill] + np.linspace(-1, 0.6, skills)[skill] + 0.4 * np.log1p(practice)
    )
    slips = np.where(offline[who], 0.3, 0.04)
    ids = np.array([f"SIM-{number:05d}" for number in range(1, students + 1)])
    names = np.array([*_SKILLS, *(f"Skill {n + 1}" for n in range(len(_SKILLS), skills))])
    stem = rng.random(students) < expit(-0.9 + 1.6 * ability + 0.7 * interest - 0.4 * girl)
    table = {
        "Student id": ids,
        "Gender": np.where(girl, "girls", "boys"),
        "Computer at home": np.where(
            offline, "students without a computer", "students with a computer"
        ),
        "Interest in science (1 to 5)": np.clip(3 + interest, 1, 5).round().astype(int),
        "Career": np.where(stem, "STEM", "other"),
    }
    events = {
        "Student id": ids[who],
        "Step": step + 1,
        "Skill": names[skill],
        "Correct": (rng.random(len(log)) < knows * (1 - slips)).astype(int),
    }
    return pd.DataFrame(table), pd.DataFrame(events)
