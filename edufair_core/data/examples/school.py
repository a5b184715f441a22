"""A simulated school in which biases can be planted. No real student is behind any row."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

from edufair_core.arrays import Floats


def _strength(name: str, effect: str) -> float:
    return field(default=0.0, metadata={"name": name, "effect": effect})


@dataclass(frozen=True)
class Biases:
    """Each from 0 (absent) to 1 (strong). They concern home language, and never gender."""

    class_imbalance: float = _strength("Class imbalance", "Failing is rare.")
    representation: float = _strength("Representation", "Multilingual students are few.")
    local_stereotype: float = _strength(
        "Local stereotypical bias", "Multilingual students fail more, for reasons not on record."
    )
    global_stereotype: float = _strength(
        "Global stereotypical bias",
        "The table lacks many multilingual students who passed and native speakers who failed.",
    )
    proxy: float = _strength(
        "Proxies", "Multilingual students live further away, and tests understate their ability."
    )
    label: float = _strength(
        "Label bias", "Some multilingual students who passed are recorded as failing."
    )
    noisier_records: float = _strength(
        "Noisier records", "Marks and attendance say less about multilingual students."
    )


def simulated_school(
    biases: Biases | None = None, students: int = 2400, seed: int = 0
) -> pd.DataFrame:
    """Return a row for each simulated student, with these biases planted.

    Without biases, failing depends on ability and effort alone, and the groups are alike.
    """
    biases, rng, n = biases or Biases(), np.random.default_rng(seed), 4 * students
    multilingual = rng.random(n) < 0.5 * 0.16**biases.representation
    ability, effort = rng.normal(size=(2, n))
    risk = -0.7 - 3.6 * biases.class_imbalance + 1.8 * biases.local_stereotype * multilingual
    failed = rng.random(n) < expit(risk - 1.7 * ability - 1.2 * effort)
    collected = rng.random(n) > 0.65 * biases.global_stereotype * (failed != multilingual)
    failed |= multilingual & (rng.random(n) < 0.4 * biases.label)

    def recorded(trait: Floats, mean: float, spread: float, top: float, bias: float = 0) -> Floats:
        noise = 0.5 + 1.3 * biases.noisier_records * multilingual
        measured = (trait + noise * rng.normal(size=n)) / np.hypot(1, noise)
        shifted = measured + bias * biases.proxy * multilingual
        return np.asarray(np.clip(mean + spread * shifted, 0, top).round(1))

    travel = np.exp(2.8 + 0.35 * rng.normal(size=n) + 0.6 * biases.proxy * multilingual)
    school = pd.DataFrame(
        {
            "Gender": rng.choice(["girls", "boys"], n),
            "Home language": np.where(multilingual, "multilingual students", "native speakers"),
            "Entry test": recorded(ability, 62, 12, 100, bias=-1.2),
            "First-term mark": recorded(0.8 * ability + 0.6 * effort, 62, 12, 100, bias=-0.8),
            "Attendance (%)": recorded(effort, 84, 6, 100),
            "Homework hours a week": recorded(effort, 6, 2, 20),
            "Minutes to school": travel.round().astype(int),
            "Programme": rng.choice(["Arts", "Business", "Science"], n),
            "Result": np.where(failed, "fail", "pass"),
        }
    )
    school = school.take(np.flatnonzero(collected)[:students]).reset_index(drop=True)
    school.insert(0, "Student id", [f"SIM-{number:05d}" for number in range(1, len(school) + 1)])
    return school
