"""Plant a bias, find it, fix it."""

from dataclasses import fields

from edufair_core.analyses.sources.section import diagnosis_task
from edufair_core.analyses.sources.sentences import headline
from edufair_core.analysis import Analysis
from edufair_core.auditing.result import Audit
from edufair_core.data.examples.school import Biases, simulated_school
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.lessons import school
from edufair_core.lessons.lesson import Answer, Control, Lesson
from edufair_core.runtime.memo import Memo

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


def _found(bias: str) -> tuple[Analysis, Audit, str]:
    """Plant a bias. Return the analysis, its audit and a sentence on the sources of bias."""
    students = simulated_school(Biases(**{bias: 1.0}) if bias else None)
    analysis = school.analysed(students, school.BY_LANGUAGE)
    audit = analysis.audit
    (findings,) = analysis.run(diagnosis_task(analysis, shareable=False)).values()
    sentence = headline(audit.attributes[0].name, findings)
    if sum(finding.stands_out for finding in findings) > 1:
        sentence += " One bias can leave several signs."
    return analysis, audit, sentence


def _verdicts(when: str, audit: Audit) -> str:
    return (
        f"{when}, on misses: {school.verdict(audit, 'fnr_difference')}. "
        f"On wrong flags: {school.verdict(audit, 'fpr_difference')}."
    )


def _answer(bias: str, fix: str) -> Answer:
    analysis, before, signs = _FOUND.get(bias, lambda: _found(bias))
    audits, final = {"": before}, before
    details = [_verdicts("The audit", before), signs]
    if fix:
        final = analysis.branch(before.study.updated(debias=[fix])).debiased_audit
        audits = {"Before": before, "After": final}
        details = [
            _verdicts("Before", before),
            _verdicts("After", final),
            f"The fix changed the decision for {(before.flagged != final.flagged).sum():,} of "
            f"{before.overall.n:,} students.",
        ]
    return Answer(
        f"{'After the fix: ' if fix else ''}{school.missed(final)} {school.wrongly_flagged(final)}",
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
