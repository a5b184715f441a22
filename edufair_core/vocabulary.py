"""The fixed choices of a study and their names. Light enough for `edufair --help`."""

from typing import Literal

Learner = Literal[
    "logistic", "random-forest", "gradient-boosting", "xgboost", "lightgbm", "catboost"
]
Use = Literal["undecided", "support", "sanction", "opportunity"]
GroupUse = Literal["none", "training", "decision"]
ColumnType = Literal["number", "category", "identifier", "text", "date"]
Validation = Literal["auto", "folds", "holdout"]
Paper = Literal["a4", "letter"]
Chapter = Literal[
    "data",
    "audit",
    "sources",
    "options",
    "debiasing",
    "comparison",
    "models",
    "explanations",
    "drivers",
    "earlier",
    "governance",
    "limits",
    "glossary",
    "appendix",
]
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

# From the least use of a student's group to the most.
GROUP_USES: dict[GroupUse, str] = {
    "none": "Not at all",
    "training": "To train the model",
    "decision": "Also to decide on a student",
}

# What a remedy does with a student's group, in a few words.
GROUP_NEEDS: dict[GroupUse, str] = {
    "none": "Not used",
    "training": "Used in training only",
    "decision": "Used in each decision",
}

TRACERS: dict[Tracer, str] = {
    "dkt+": "Deep knowledge tracing (DKT+)",
    "dkt": "Deep knowledge tracing (DKT)",
    "counts": "Per-skill counts and success rates",
}

# Set by whoever starts the server. No study or page can name a cluster.
SCHEDULER_VARIABLE = "EDUFAIR_SCHEDULER"

TFIDF = "tfidf"
ENCODERS = {
    TFIDF: "Word weights (TF-IDF): quick, no download",
    "sentence-transformers/all-MiniLM-L6-v2": "all-MiniLM-L6-v2: small",
    "distilbert/distilbert-base-uncased": "DistilBERT: 3 times slower, and can be debiased",
    "google-bert/bert-base-uncased": "bert-base-uncased: 7 times slower, and can be debiased",
}

CHAPTERS: dict[Chapter, str] = {
    "audit": "Audit",
    "explanations": "Why the gaps arise",
    "sources": "Bias sources",
    "options": "Options",
    "debiasing": "Debiasing",
    "comparison": "Comparison of debiasers",
    "models": "Comparison of models",
    "drivers": "Drivers",
    "earlier": "Since the earlier audit",
    "data": "Data and rows left out",
    "governance": "Governance",
    "limits": "Limits",
    "glossary": "Method and glossary",
    "appendix": "Appendix: how to repeat it",
}
