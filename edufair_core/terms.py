"""The fixed choices of a study and their names. Light enough for `edufair --help`."""

from typing import Literal

Learner = Literal[
    "logistic", "random-forest", "gradient-boosting", "xgboost", "lightgbm", "catboost"
]
Use = Literal["undecided", "support", "sanction", "opportunity"]
ColumnType = Literal["number", "category", "identifier", "text", "date"]
Validation = Literal["auto", "folds", "holdout"]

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
