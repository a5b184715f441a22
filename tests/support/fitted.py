"""Simulated students, and scikit-learn pipelines that were fitted on an earlier class of them."""

import os

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from edufair_core import Study

NEUTRAL = ["Attendance (%)", "credits", "school type"]
WITH_GENDER = [*NEUTRAL, "gender"]
STUDY = Study(outcome="result", positive=["Fail"], groups=["gender"], cutoff=0.4137, resamples=50)


def students(n=600, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Attendance (%)": rng.normal(75, 12, n).round(1),
            "credits": rng.integers(0, 9, n) * 15,
            "school type": rng.choice(["state", "private", "college"], n),
            "gender": rng.choice(["F", "M"], n),
        }
    )
    risk = (75 - table["Attendance (%)"]) / 12 + (60 - table.credits) / 80 - 0.8
    risk += 0.5 * (table["school type"] == "college") + 0.6 * (table.gender == "M")
    return table.assign(
        result=np.where(rng.random(n) < expit(risk), "Fail", "Pass"),
        mark=(55 - 8 * risk + rng.normal(0, 6, n)).round(),
    )


def fitted(learner, columns=WITH_GENDER, target="result", earlier=None):
    earlier = students(seed=1) if earlier is None else earlier
    words = [name for name in columns if earlier[name].dtype.kind not in "if"]
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), words),
        (StandardScaler(), [name for name in columns if name not in words]),
    )
    return make_pipeline(encoder, learner).fit(earlier[columns], earlier[target])


def exported(pipeline, table=None):
    """The bytes that the three lines in a pickle's refusal give."""
    # The converter may import ONNX Runtime, which would then start its telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from skl2onnx import to_onnx

    table = students(1) if table is None else table
    return to_onnx(pipeline, table[list(pipeline.feature_names_in_)][:1]).SerializeToString()


def risk_of(pipeline, table):
    return pipeline.predict_proba(table)[:, list(pipeline.classes_).index("Fail")]


def swapped(table):
    return table.assign(gender=table.gender.map({"F": "M", "M": "F"}))
