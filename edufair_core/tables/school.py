"""A simulated school. No real student is behind any row."""

import numpy as np
import pandas as pd
from scipy.special import expit


def simulated_school(
    students: int = 2400, seed: int = 0, noisier_records: float = 1.0
) -> pd.DataFrame:
    """Failing depends on ability and effort alone.

    With `noisier_records` above 0, the marks and attendance of students with another home language
    say less about them, so any model ranks them less well.
    """
    rng = np.random.default_rng(seed)
    other_language = rng.random(students) < 0.35
    ability, effort = rng.normal(size=(2, students))
    failed = rng.random(students) < expit(-1.6 - 1.7 * ability - 1.2 * effort)

    def recorded(trait: np.ndarray, mean: float, spread: float, top: float) -> np.ndarray:
        noise = 0.5 + 1.3 * noisier_records * other_language
        measured = (trait + noise * rng.normal(size=students)) / np.hypot(1, noise)
        return np.asarray(np.clip(mean + spread * measured, 0, top).round(1))

    return pd.DataFrame(
        {
            "Student id": [f"SIM-{number:05d}" for number in range(1, students + 1)],
            "Gender": rng.choice(["girls", "boys"], students),
            "Home language": np.where(other_language, "multilingual students", "native speakers"),
            "Entry test": recorded(ability, 60, 12, 100),
            "First-term mark": recorded(0.8 * ability + 0.6 * effort, 62, 12, 100),
            "Attendance (%)": recorded(effort, 84, 6, 100),
            "Homework hours a week": recorded(effort, 6, 2, 20),
            "Programme": rng.choice(["Arts", "Business", "Science"], students),
            "Result": np.where(failed, "fail", "pass"),
        }
    )
