"""Who wrongly fails or passes at a boundary: the usual audit, in which to be flagged is to fail."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edufair_core.auditing.decisions import decide
from edufair_core.auditing.disclosure.protection import Withheld, groups_to_withhold, protect
from edufair_core.auditing.measures.catalogue import FNR, FPR
from edufair_core.auditing.measures.counts import head_count, how_many
from edufair_core.auditing.measures.figure_kinds import RateFigure
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.cohort.outcomes.yes_no import OutcomeWords, YesNo
from edufair_core.data.values.numbers import spell_number
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress

TITLE = "At the pass mark"
NOTE = (
    'Here "flagged" means predicted to fail, so a miss is a wrong pass. These rates also follow '
    "from where each group's marks lie, so they do not change the verdict on the marks."
)


def audit_pass_mark(of_marks: Audit, progress: Progress) -> Audit:
    """A student fails with a mark below the study's boundary, whether real or predicted."""
    cohort, boundary = of_marks.cohort, of_marks.study.pass_mark
    assert boundary is not None
    fails = Marks.of(cohort.outcome).real < boundary
    cohort = replace(
        cohort,
        outcome=YesNo(OutcomeWords("who really fail", "who really pass"), fails),
        score_source=replace(cohort.score_source, scale=Scale("number", reversed=True)),
    )
    study = of_marks.study.without("use", "outcome_name").updated(
        cutoff=float(np.nextafter(boundary, -np.inf)), confirm_direction=True
    )
    scores = Scores(of_marks.scores.rows, -of_marks.scores.score)
    return decide(cohort, rank(cohort, scores, study, progress), study)


def protect_pass_mark(audit: Audit, hidden: Withheld) -> Audit:
    """Withhold what the audit of marks does, and also a group in which everybody fails."""
    own = groups_to_withhold(audit)
    keys = {name: keys | hidden.keys[name] for name, keys in own.keys.items()}
    return protect(audit, replace(own, keys=keys))


def _counted(group: GroupAudit, rate: RateFigure) -> str:
    if not group.figures[rate.key].defined:
        return "withheld" if group.withheld else group.figures[rate.key].reason
    count = head_count(group, rate)
    return f"{count[0]:,} of {count[1]:,}" if count else how_many(group, rate)


def pass_mark_sentence(audit: Audit) -> str:
    assert audit.study.pass_mark is not None
    opening = f"At the pass mark of {spell_number(audit.study.pass_mark)}"
    if not all(audit.overall.figures[rate.key].defined for rate in (FPR, FNR)):
        return f"{opening}, there are too few students on one side to count."
    return (
        f"{opening}, the model wrongly fails {_counted(audit.overall, FPR)} students who really "
        f"pass, and wrongly passes {_counted(audit.overall, FNR)} who really fail."
    )


def pass_mark_table(audit: Audit, attribute: AttributeAudit | None = None) -> pd.DataFrame:
    attribute = attribute or leading_attribute(audit)
    lines = [
        (group.label, _counted(group, FPR), _counted(group, FNR)) for group in attribute.groups
    ]
    header = ["Group", "Wrongly fail, of those who pass", "Wrongly pass, of those who fail"]
    return pd.DataFrame(lines, columns=header)
