"""Which rate a method makes equal when it acts at a cut-off."""

import numpy as np

from edufair_core.arrays import Bools
from edufair_core.debias.base import Context, Debiaser
from edufair_core.debias.cards import Setting
from edufair_core.vocabulary import Use

RATES = {"flagging": "selection_rate", "misses": "tpr", "wrong flags": "fpr"}
EQUALISE = Setting("equalise", "Make equal", "by use", options=("by use", *RATES))

_FOR_USE: dict[Use, str] = {
    "support": "misses",
    "sanction": "wrong flags",
    "opportunity": "flagging",
    "undecided": "misses",
}


def goal_of(method: Debiaser, context: Context) -> str:
    goal = str(method.settings["equalise"])
    return _FOR_USE[context.use] if goal == "by use" else goal


def counted(goal: str, outcome: Bools) -> Bools:
    """Return the rows among which the goal's rate is measured."""
    return {"misses": outcome, "wrong flags": ~outcome}.get(goal, np.ones_like(outcome))
