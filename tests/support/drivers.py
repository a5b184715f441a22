"""A simulated school for Drivers."""

import numpy as np
import pandas as pd


def school(rows=300, seed=0):
    """Hours of study add 0.5 to the grade. Ability moves both, and a lottery moves only hours."""
    rng = np.random.default_rng(seed)
    ability, lottery, noise = rng.normal(size=(3, rows))
    hours = ability + lottery + rng.normal(size=rows)
    return pd.DataFrame(
        {
            "grade": 0.5 * hours + ability + 2 * rng.normal(size=rows),
            "hours": hours,
            "ability": ability,
            "lottery": lottery,
            "noise": noise,
            "sex": rng.choice(["f", "m"], rows),
            "town": rng.choice(["a", "b", "c"], rows),
        }
    )
