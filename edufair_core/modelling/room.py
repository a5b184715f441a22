"""This module checks that a model's training rows fit in memory."""

from edufair_core.modelling.encoders.columns import ColumnEncoder
from edufair_core.runtime import memory
from edufair_core.vocabulary import Learner

# The peak of a fit, in copies of its matrix, as measured on columns of categories.
_COPIES: dict[Learner, float] = {
    "logistic": 1.1,
    "random-forest": 1.6,
    "gradient-boosting": 1.3,
    "xgboost": 1.4,
    "lightgbm": 1.1,
    "catboost": 1.6,
}
_COPIES_FOR_A_DEBIASER = 3


def check_room(encoder: ColumnEncoder, rows: int, learner: Learner, debiased: bool) -> None:
    """Refuse a fit that memory cannot hold. Each category takes a column of its own."""
    width = sum(part.width for part in (*encoder.columns, *encoder.vectors))
    copies = _COPIES[learner] + (_COPIES_FOR_A_DEBIASER if debiased else 0)
    memory.check_fits(
        8 * rows * width * copies,
        f"Training on {rows:,} rows by {width:,} columns (one for each number or category)",
        "Leave out columns with many categories, or use a sample of the students.",
    )
