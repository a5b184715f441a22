"""Every debiaser. The dashboard, the command and the common tests all find them here."""

from edufair_core.debias.base import Debiaser
from edufair_core.debias.calibrated import CalibratedEqOddsFnr
from edufair_core.debias.reduction import ReductionEqOdds
from edufair_core.debias.weights import Independence

CATALOGUE: dict[str, type[Debiaser]] = {
    method.card.id: method for method in (Independence, ReductionEqOdds, CalibratedEqOddsFnr)
}
