"""Which methods can share a recipe. Each rule takes two cards in the order in which they act."""

from edufair_core.debias.cards import Card, Slot

# A weighting method, and the resampler that aims at the same cell totals.
TWINS = {
    "balanced-class": "smote-class",
    "cb-demo": "smote-demo",
    "cb-joint": "smote-joint",
    "independence": "uniform-sampling",
}

_SAME_SLOT = {
    Slot.LABELS: "the first would leave the second nothing to correct",
    Slot.RESAMPLER: "the second would undo the first; smote-joint balances both at once",
    Slot.WEIGHTS: "the second would undo the first; cb-joint balances both at once",
    Slot.FITTING: "each would steer the same training its own way",
    Slot.SCORES: "each would steer the same scores its own way",
}
_KEEP_OUTCOME_RATES = (
    "balanced-demo",
    "correlation-remover",
    "debiased-bert",
    "embedding-projection",
)


def clash(first: Card, second: Card) -> str | None:
    """Return why the two methods cannot be combined, or None if they can."""
    reason = _SAME_SLOT.get(first.slot) if first.slot == second.slot else None
    if second.id.startswith("reduction") and (
        first.slot == Slot.WEIGHTS or first.id.startswith("label-debias")
    ):
        reason = "both set the students' weights"
        if twin := TWINS.get(first.id):
            reason += f". Use {twin}, which resamples instead, in place of {first.id}"
    return reason and f"{first.name} and {second.name} cannot be combined: {reason}."


def advice(first: Card, second: Card, recalibrated: bool) -> str | None:
    """Return a sentence on how the first method bears on the second, or None."""
    if (first.slot, second.slot) == (Slot.RESAMPLER, Slot.WEIGHTS):
        return f"{second.name} alone sets how much each cell counts, whatever {first.name} did."
    if first.slot == Slot.WEIGHTS and second.id.startswith(("fairbatch", "label-debias")):
        return f"{second.name} moves the weights again after {first.name} has set them."
    if first.slot == Slot.LABELS and second.id in ("independence", "uniform-sampling"):
        return f"{first.name} leaves {second.name} next to nothing to correct."
    if (
        first.edits_labels
        and ("eqopp" in second.id or "eqodds" in second.id)
        and second.stage != "post"
    ):
        return f"{second.name} will equalise errors on the outcomes as {first.name} edited them."
    if first.slot == Slot.FEATURES and second.infers_group:
        return f'{first.name} hides the group from {second.name}. Set its group to "known".'
    if second.needs_probabilities and first.id not in _KEEP_OUTCOME_RATES and not recalibrated:
        return (
            f"{second.name} assumes calibrated scores, and {first.name} shifts them. Recalibrating "
            "first (Platt scaling) mends that."
        )
    return None
