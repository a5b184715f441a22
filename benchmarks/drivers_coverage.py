"""Coverage of a planted effect, in simulation: python -m benchmarks.drivers_coverage"""

import sys

import numpy as np
import pandas as pd

from edufair_core import Study
from edufair_core.api import find_drivers

EFFECT = 0.5
ROWS, CANDIDATES = 400, 100
STUDY = Study(drivers={"outcome": "y", "factor": "d", "screen": False})


def confounded(seed):
    """Of 100 correlated candidates, five move both factor and outcome, and three each move one."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS, CANDIDATES))
    for column in range(1, CANDIDATES):
        x[:, column] = 0.5 * x[:, column - 1] + np.sqrt(0.75) * x[:, column]
    shared = x[:, :50:10]
    d = shared @ [0.8, 0.6, 0.5, 0.4, 0.6] + 0.4 * x[:, 60:75:5].sum(axis=1) + rng.normal(size=ROWS)
    noise = rng.normal(size=ROWS) * np.sqrt(0.5 + 0.5 * x[:, 0] ** 2)
    y = EFFECT * d + shared @ [0.3, 0.5, 0.6, 0.8, 0.1] + 0.4 * x[:, 80:95:5].sum(axis=1) + noise
    return pd.DataFrame(x).add_prefix("x").assign(d=d, y=y)


def coverage(runs):
    """For each fit of the ladder, the share of 95% intervals that hold the truth."""
    covered = [
        {
            fit.label: fit.factor[0].estimate.low < EFFECT < fit.factor[0].estimate.high
            for fit in find_drivers(confounded(seed), STUDY).estimation.ladder
        }
        for seed in range(runs)
    ]
    return pd.DataFrame(covered).mean()


if __name__ == "__main__":
    found = coverage(500)
    print(found.map("{:.1%}".format).to_string())
    sys.exit(bool(found["Plug-in"] < 0.9 or found["No controls"] >= 0.9))
