"""An ONNX audit with SHAP of 30,000 simulated students: python -m benchmarks.supplied_model"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from tests.support.fitted import STUDY, WITH_GENDER, exported, fitted, students

STUDENTS, FURTHER_COLUMNS = 30_000, 8
TARGET_SECONDS, TARGET_MEGABYTES = 20, 1500
LEARNERS = {
    "logistic": LogisticRegression(),
    "100 boosted trees": GradientBoostingClassifier(random_state=0),
    "forest of 100 trees": RandomForestClassifier(min_samples_leaf=5, random_state=0),
}
COMMAND = "import sys; from edufair_core.cli.main import main; sys.exit(main())"


def wide_class(n, seed):
    table, rng = students(n, seed), np.random.default_rng(seed + 10)
    tests = {
        f"test {i}": (table.mark + rng.normal(0, 15, n)).round() for i in range(FURTHER_COLUMNS)
    }
    return table.drop(columns="mark").assign(**tests), [*WITH_GENDER, *tests]


def measured(command):
    """Seconds, CPU seconds and peak megabytes of a command together with its child processes."""
    started, cpu, peak = time.perf_counter(), {}, 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(own.memory_info().rss for own in family))
            cpu |= {own.pid: sum(own.cpu_times()[:2]) for own in family}
        time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - started, sum(cpu.values()), peak / 1e6


if __name__ == "__main__":
    (table, columns), (earlier, _), missed = wide_class(STUDENTS, 0), wide_class(10_000, 1), False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "class.csv", index=False)
        (folder / "study.toml").write_text(STUDY.without("resamples", "cutoff").to_toml())
        for title, learner in LEARNERS.items():
            pipeline = fitted(learner, columns, earlier=earlier)
            (folder / "model.onnx").write_bytes(exported(pipeline, table))
            options = ["--study", folder / "study.toml", "--model-file", folder / "model.onnx"]
            options += ["--explain", "--json", folder / "result.json"]
            command = [sys.executable, "-c", COMMAND, "audit", folder / "class.csv", *options]
            seconds, cpu, megabytes = measured(command)
            print(f"{title}: {seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:,.0f} MB")
            missed |= seconds > TARGET_SECONDS or megabytes > TARGET_MEGABYTES
    sys.exit(missed)
