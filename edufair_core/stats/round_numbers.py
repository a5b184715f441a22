"""Numbers that can be published because they are round, and no student's own."""

import math

import numpy as np

from edufair_core.arrays import Floats


def between(low: float, high: float) -> float:
    """The roundest number in the middle half of a gap.

    An exact midpoint would give one end's value to whoever knows the other's.
    """
    middle, room = (low + high) / 2, (high - low) / 4
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, coarsest + 17):
        if abs((rounded := round(middle, digits)) - middle) <= room and low < rounded < high:
            return rounded
    return high


def nobodys_cutoff(cutoff: float, values: Floats) -> float:
    """Return a cut-off that the same values reach, and that is none of them."""
    below, reached = values[values < cutoff], values[values >= cutoff]
    if len(below) and len(reached):
        return between(float(below.max()), float(reached.min()))
    if cutoff in values:
        return between(cutoff - max(1, abs(cutoff)), cutoff)
    return cutoff


def round_cutoff(cutoff: float, in_order: Floats) -> float:
    """Return a short number that is none of the sorted values, and that nearly the same ones reach.

    It may leave out 1 in 200 of those who reach the cut-off, and lets in nobody else.
    """
    below = int(in_order.searchsorted(cutoff))
    if below in (0, len(in_order)):
        end = float(in_order[-1] if below else in_order[0])
        beyond = end + math.copysign(max(1, abs(end)), below - 0.5)
        return between(min(end, beyond), max(end, beyond))
    exact = between(float(in_order[below - 1]), float(in_order[below]))
    for digits in range(-6, 12):
        rounded = round(math.ceil(exact * 10**digits) / 10**digits, digits)
        left_out = int(in_order.searchsorted(rounded)) - below
        if left_out == 0:
            break
        if 0 < left_out <= (len(in_order) - below) / 200 and in_order[below + left_out] != rounded:
            return float(rounded)
    return exact


def round_step(least: float) -> float:
    """Return the first of 1, 2, 5, 10, 20 and so on, or of their fractions, that is this large."""
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    return float(steps[steps >= least][0])
