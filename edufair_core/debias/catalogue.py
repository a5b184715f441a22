"""Every debiaser. The dashboard, the command, the docs and the common tests find them here."""

from edufair_core.debias import (
    adversarial,
    borderline,
    calibrated,
    correlation,
    debiased_bert,
    embedding_projection,
    fair_balance,
    fairbatch,
    group_cutoffs,
    label_debias,
    projection,
    reduction,
    resamplers,
    weights,
)
from edufair_core.debias.base import Debiaser

_METHODS: tuple[type[Debiaser], ...] = (
    debiased_bert.DebiasedBert,
    embedding_projection.EmbeddingProjection,
    resamplers.SmoteClass,
    weights.BalancedClass,
    weights.ConditionalBalanceClass,
    weights.BalancedDemo,
    resamplers.UniformSampling,
    weights.Independence,
    resamplers.SmoteDemo,
    weights.ConditionalBalanceDemo,
    fair_balance.FairBalance,
    resamplers.SmoteJoint,
    weights.ConditionalBalanceJoint,
    borderline.Massaging,
    borderline.PreferentialSampling,
    label_debias.LabelDebiasDp,
    label_debias.LabelDebiasEqOpp,
    label_debias.LabelDebiasEqOdds,
    correlation.CorrelationRemover,
    reduction.ReductionDp,
    reduction.ReductionEqOdds,
    fairbatch.FairBatchDp,
    fairbatch.FairBatchEqOpp,
    fairbatch.FairBatchEqOdds,
    adversarial.AdversarialDebiasing,
    calibrated.CalibratedEqOddsFpr,
    calibrated.CalibratedEqOddsFnr,
    calibrated.CalibratedEqOddsWeighted,
    projection.FairProjection,
    group_cutoffs.GroupCutoffs,
)

CATALOGUE = {method.card.id: method for method in _METHODS}
