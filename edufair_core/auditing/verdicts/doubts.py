"""Whether a guess about students or clusters decides a verdict, so that it should be asked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.auditing.pooling import decide_pooled
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.cohort.design.design import Design
from edufair_core.runtime.progress import Progress


@dataclass(frozen=True)
class Doubt:
    """A yes/no question for the user, and what is at `stake` in her answer.

    The study's `field` is to be `guess` if the answer is yes, and "" if it is no.
    `guess` is None if no single column states it, so that the study must go on looking for it.
    """

    field: str
    guess: str | None
    question: str
    stake: str


def doubt(
    audits: Sequence[Audit], progress: Progress, answered: Collection[str] = ()
) -> Doubt | None:
    """Return the first guess that decides a verdict, unless its question has been `answered`.

    The same scores are judged again without the guess. `audits` has one for each class.
    """
    cohort = audits[0].cohort
    for field in cohort.design.guessed:
        guess, question = _guess_and_question(cohort.design, field)
        if question in answered:
            continue
        design = replace(cohort.design, clustering=None)
        if field == "id":
            design = replace(cohort.design, student=np.arange(len(cohort)))
        for audit in audits:
            other = _judged_under(audit, design, progress)
            for own, theirs in zip(audit.attributes, other.attributes, strict=True):
                if own.verdict != theirs.verdict:
                    yes, no = (VERDICTS[side.verdict].lower() for side in (own, theirs))
                    stake = f'If so, the verdict on "{own.name}" is "{yes}". If not, it is "{no}".'
                    return Doubt(field, guess, question, stake)
    return None


def _judged_under(audit: Audit, design: Design, progress: Progress) -> Audit:
    draws = audit.draws or [audit]
    cohorts = [replace(draw.cohort, design=design) for draw in draws]
    rankings = [
        rank(cohort, draw.scores, audit.study, progress, audit.classes)
        for cohort, draw in zip(cohorts, draws, strict=True)
    ]
    return decide_pooled(cohorts, rankings, audit.study)


def _guess_and_question(design: Design, field: str) -> tuple[str | None, str]:
    if field == "cluster" and design.clustering:
        name = design.clustering.column
        return name, f'Does "{name}" stand for schools, classes or the like?'
    if not (names := design.joined_by):
        return None, "Are rows that are exactly alike the same student?"
    key = " and ".join(f'"{name}"' for name in names)
    return names[0] if len(names) == 1 else None, f"Are rows with the same {key} the same student?"
