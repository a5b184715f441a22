"""The fixed choices of a study and their names. Light enough for `edufair --help`."""

from typing import Literal

Learner = Literal[
    "logistic", "random-forest", "gradient-boosting", "xgboost", "lightgbm", "catboost"
]
Use = Literal["undecided", "support", "sanction", "opportunity"]
ColumnType = Literal["number", "category", "identifier", "text", "date"]
Validation = Literal["auto", "folds", "holdout"]
Tracer = Literal["dkt+", "dkt", "counts"]

LEARNERS: dict[Learner, str] = {
    "logistic": "Logistic regression",
    "random-forest": "Random forest",
    "gradient-boosting": "Gradient boosting",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
}

USES: dict[Use, str] = {
    "undecided": "Not decided yet",
    "support": "Flagged students get support",
    "sanction": "Flagged students face a sanction or barrier",
    "opportunity": "Flagged students get an opportunity",
}

TRACERS: dict[Tracer, str] = {
    "dkt+": "Deep knowledge tracing (DKT+)",
    "dkt": "Deep knowledge tracing (DKT)",
    "counts": "Per-skill counts and success rates",
}

TFIDF = "tfidf"
ENCODERS = {
    TFIDF: "Word weights (TF-IDF): quick, no download",
    "sentence-transformers/all-MiniLM-L6-v2": "all-MiniLM-L6-v2: small",
    "distilbert/distilbert-base-uncased": "DistilBERT: 3 times slower, and can be debiased",
    "google-bert/bert-base-uncased": "bert-base-uncased: 7 times slower, and can be debiased",
}
