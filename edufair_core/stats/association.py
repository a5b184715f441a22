"""Measures of bias in a table of class by group (Dominguez-Catena, Paternain and Galar)."""

import numpy as np
import scipy

from edufair_core.arrays import Floats


def effective_number(totals: Floats) -> float:
    """Return how many equal parts would be as diverse as these totals."""
    return float(np.exp(scipy.stats.entropy(np.ravel(totals))))


def evenness(totals: Floats) -> float:
    return float(scipy.stats.entropy(totals) / np.log(len(totals)))


def _shares(totals: Floats) -> tuple[Floats, Floats, Floats]:
    joint = totals / totals.sum()
    return joint, joint.sum(axis=1, keepdims=True), joint.sum(axis=0, keepdims=True)


def cramers_v(totals: Floats) -> float:
    """Return Cramér's V for two classes.

    Yates' correction is left out, as it has no meaning for weights.
    """
    joint, of_class, of_group = _shares(totals)
    return float(np.sqrt(np.sum((joint - of_class * of_group) ** 2 / (of_class * of_group))))


def duchers_z(totals: Floats) -> Floats:
    """Return each cell's excess over independence, as a share of the most the margins allow."""
    joint, of_class, of_group = _shares(totals)
    expected = of_class * of_group
    room_above = np.minimum(of_class, of_group) - expected
    room_below = expected - np.maximum(0, of_class + of_group - 1)
    return np.asarray((joint - expected) / np.where(joint > expected, room_above, room_below))
