"""The order in which remedies are listed."""

import numpy as np

from edufair_core.auditing.judging.judgement import Judgement, Shortfall
from edufair_core.vocabulary import GROUP_USES, GroupUse


def preference(
    judgement: Judgement, shortfall: Shortfall | None, group_use: GroupUse
) -> tuple[float, ...]:
    """Return a key by which the best remedy sorts first.

    Of those that qualify, the ones that halve the gap come first, since a gap just outside the
    tolerance is brought inside by next to nothing. Then less use of the group is preferred, and
    then fewer students lost. The others follow by how much of the gap they leave, and those that
    level down after the rest that narrow it.
    """
    if shortfall is None:
        return 0, not judgement.halves, list(GROUP_USES).index(group_use), judgement.overall.lost
    narrows = judgement.gap.verdict == "better" and not judgement.gap.overshoots
    left = float(np.nan_to_num(judgement.largest_left, nan=np.inf))
    return 1, not narrows, bool(judgement.levelled), left
