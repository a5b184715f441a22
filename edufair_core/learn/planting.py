"""Plant a bias, find it, fix it."""

from dataclasses import fields

from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit
from edufair_core.debias.cards import SOURCES
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.diagnosis.diagnose import diagnose
from edufair_core.learn import school
from edufair_core.learn.lesson import Answer, Control, Lesson
from edufair_core.memo import Memo
from edufair_core.progress import Progress
from edufair_core.scoring.scores import debiased_scores
from edufair_core.tables.school import Biases, simulated_school

_BIASES = {"Nothing": ""} | {
    f"{bias.metadata['name']}: {bias.metadata['effect']}": bias.name
    for bias in fields(Biases)
    if bias.name in ("proxy", "label", "noisier_records")
}
_FIXES = {"None yet": ""} | {
    f"{CATALOGUE[method].card.name}: {does}": method
    for method, does in {
        "correlation-remover": "Evens out the groups' averages in each column.",
        "independence": "Weights students so that both groups fail equally often.",
        "group-cutoffs": "Aims to miss the same share of both groups.",
    }.items()
}
_FOUND = Memo(most=len(_BIASES))


def _found(bias: str) -> tuple[Audit, str]:
    """The audit before any fix, and what the search for sources says."""
    study = school.BY_LANGUAGE
    audit = school.audited(simulated_school(Biases(**{bias: 1.0}) if bias else None), study)
    cohort = audit.cohort
    (findings,) = diagnose(cohort, cohort.groupings, audit.scores, study, Progress()).values()
    signs = [SOURCES[finding.source].lower() for finding in findings if finding.found]
    if not signs:
        return audit, "The search for sources of bias finds no sign of any."
    caution = " One bias can leave several signs." * (len(signs) > 1)
    return audit, f"The search for sources of bias finds signs of: {', '.join(signs)}.{caution}"


def _verdicts(when: str, audit: Audit) -> str:
    return (
        f"{when}, on misses: {school.verdict(audit, 'fnr_difference')}. "
        f"On wrong flags: {school.verdict(audit, 'fpr_difference')}."
    )


def _answer(bias: str, fix: str) -> Answer:
    before, signs = _FOUND.get(bias, lambda: _found(bias))
    audits, final = {"": before}, before
    details = [_verdicts("The audit", before), signs]
    if fix:
        cohort, study, progress = before.cohort, before.study.updated(debias=[fix]), Progress()
        scores = debiased_scores(cohort, study, before.scores, progress)
        final = decide(cohort, rank(cohort, scores, study, progress), study)
        audits = {"Before": before, "After": final}
        details = [
            _verdicts("Before", before),
            _verdicts("After", final),
            f"The fix changed the decision for {(before.flagged != final.flagged).sum():,} of "
            f"{before.overall.n:,} students.",
        ]
    return Answer(
        f"{'After the fix: ' * bool(fix)}{school.missed(final)} {school.wrongly_flagged(final)}",
        tuple(details),
        tuple(
            school.share_bars(title, among, {when: (a, rate) for when, a in audits.items()})
            for title, among, rate in (
                ("Missed", "Of those who failed", "fnr"),
                ("Wrongly flagged", "Of those who passed", "fpr"),
            )
        ),
    )


LESSON = Lesson(
    "plant",
    "Plant, find, fix",
    "Can an audit find a bias, and can a method fix it?",
    "Plant a bias in a simulated school and read what the audit finds. Then try each fix, and "
    "watch both kinds of mistake.",
    (
        Control("Bias to plant", "choice", _BIASES, list(_BIASES)[1]),
        Control("Fix to try", "choice", _FIXES, "None yet"),
    ),
    _answer,
    "None of these fixes mends every bias, and closing one gap can widen another. Look for the "
    "source first, then audit again after the fix. Where the records are at fault, the remedy is "
    "better records.",
)
