"""PISA's full size, resampled from the two real files: python -m benchmarks.pisa_scale"""

import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.real_data import PISA_2003, PISA_2022, RECIPE

ROWS = 613_744
FEATURES = ["ESCS", "PV1READ", "PV1SCIE"]
OFFICIAL = {
    "country": "CNT",
    "gender": "ST004D01T",
    "escs": "ESCS",
    "stu_wgt": "W_FSTUWT",
    "math": "PV1MATH",
    "read": "PV1READ",
    "science": "PV1SCIE",
}
EDUFAIR = [sys.executable, "-c", "import sys, edufair_core.cli.main as m; sys.exit(m.main())"]

BARE = f"""
import json, sys
import numpy as np, pandas as pd
from lightgbm import LGBMClassifier
table = pd.read_csv(sys.argv[1])
rows, settings = np.load(sys.argv[2]), json.loads(sys.argv[3])
LGBMClassifier(**settings).fit(table[{FEATURES}].iloc[rows], table["resilient"].iloc[rows])
"""


def resampled():
    """Scores get a point of noise, so that copies of a student are not exact ties."""
    older = pd.read_parquet(PISA_2003).rename(columns=OFFICIAL)
    older["ST004D01T"] = older["ST004D01T"].astype(object).map({"female": 1, "male": 2})
    both = pd.concat([pd.read_csv(PISA_2022), older])[list(OFFICIAL.values())]
    table, rng = both.sample(ROWS, replace=True, random_state=0), np.random.default_rng(0)
    for name in ("PV1MATH", "PV1READ", "PV1SCIE"):
        table[name] = (table[name] + rng.normal(size=ROWS)).round(3)
    return table.assign(CNTSTUID=np.arange(ROWS) + 1_000_000)


def measured(*command):
    """Seconds and peak megabytes of a whole process, imports included."""
    start = perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return perf_counter() - start, usage.ru_maxrss / 1024


def same_split(slim, rows_file):
    """Saves the audit's training rows, and gives its LightGBM settings."""
    from edufair_core import Study, audit, read_table

    study = Study(outcome="resilient", positive=[1], groups=["ST004D01T"], model="lightgbm")
    done = audit(read_table(slim), study).main.original
    ((split, pipeline),) = done.scores.folds
    np.save(rows_file, done.cohort.rows[split.train])
    return json.dumps(pipeline.model.estimator.get_params())


def main(folder):
    raw, slim, rows = folder / "raw.csv", folder / "slim.csv", folder / "rows.npy"
    # A child's peak memory starts from its parent's, so the large tables are made in another.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write, raw).result()
        prepare = measured(*EDUFAIR, "prepare", "resilience", raw, "--out", slim)
        settings = pool.submit(same_split, slim, rows).result()
    options = "--outcome resilient --positive 1 --group ST004D01T --model lightgbm".split()
    runs = [
        (
            measured(sys.executable, "-c", BARE, slim, rows, settings),
            measured(*EDUFAIR, "audit", slim, *options, "--json", folder / "audit.json"),
        )
        for _ in range(5)
    ]
    bare, audit = (tuple(map(median, zip(*own, strict=True))) for own in zip(*runs, strict=True))
    print(f"prepare resilience: {prepare[0]:.1f} s, {prepare[1]:,.0f} MB")
    print(f"read and fit bare LightGBM: {bare[0]:.1f} s, {bare[1]:,.0f} MB")
    print(
        f"LightGBM audit: {audit[0]:.1f} s, {audit[1]:,.0f} MB, {audit[0] / bare[0]:.2f}×",
        flush=True,
    )
    outputs = ["--explain", "--pdf", folder / "report.pdf", "--json", folder / "models.json"]
    recipe = measured(*EDUFAIR, "models", raw, "--study", RECIPE, *outputs)
    print(f"six-learner recipe with SHAP and PDF: {recipe[0]:.0f} s, {recipe[1]:,.0f} MB")
    return audit[0] > 2 * bare[0] or audit[1] > 2048 or recipe[0] > 600 or recipe[1] > 4096


def write(path):
    resampled().to_csv(path, index=False)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        sys.exit(main(Path(name)))
