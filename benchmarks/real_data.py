"""The real tables that the benchmarks read, with their studies."""

import os
from pathlib import Path

from edufair_core import Study

DATA = Path(os.environ.get("EDUFAIR_DATA", Path(__file__).resolve().parents[2] / "shared/data"))

DROPOUT = (
    DATA / "uci_dropout/dropout.csv",
    Study(outcome="Target", positive=["Dropout"], groups=["Gender", "Scholarship holder"]),
)
OULAD = (
    DATA / "oulad/studentInfo.csv",
    Study(outcome="final_result", positive=["Fail", "Withdrawn"], groups=["disability", "gender"]),
)
OULAD_THREE_GAPS = (
    OULAD[0],
    OULAD[1].updated(
        groups=["gender", "disability", "age_band"],
        names={"age_band": {"35-55": "35 and over", "55<=": "35 and over"}},
        intersect=False,
    ),
)
PORTUGUESE = (
    DATA / "uci_student/student-por.csv",
    Study(outcome="G3", below=10, groups=["sex", "address"], exclude=["G1", "G2"]),
)
ESSAYS = (
    DATA / "ellipse/essays.csv",
    Study(
        outcome="Overall", at_least=3.5, groups=["gender", "SES"], intersect=False, text="full_text"
    ),
)

HSB = DATA / "hsb/math_achievement.csv"
THREE_SCORES = DATA / "oulad/three_scores.parquet"
PISA_2018 = DATA / "pisa/pisa2018_replicates.csv"
PISA_2022 = DATA / "pisa/pisa2022_sample.csv"
PISA_2003 = DATA / "pisa/pisa2003.parquet"
RECIPE = Path(__file__).resolve().parents[1] / "examples" / "pisa-resilience.toml"
