"""Every debiaser. The dashboard, the command, the docs and the common tests find them here."""

from edufair_core.debias.after import (
    balanced_list,
    borderline,
    calibrated,
    group_cutoffs,
    module_cutoffs,
    projection,
)
from edufair_core.debias.base import Debiaser
from edufair_core.debias.before import (
    correlation,
    debiased_bert,
    embedding_projection,
    fair_balance,
    label_debias,
    resamplers,
    weights,
)
from edufair_core.debias.during import adversarial, fairbatch, reduction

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
    module_cutoffs.ModuleCutoffs,
    balanced_list.BalancedList,
)

CATALOGUE = {method.card.id: method for method in _METHODS}
