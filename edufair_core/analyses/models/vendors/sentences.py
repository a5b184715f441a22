"""The recommendation, or why there is none, and what it rests on."""

from itertools import product

from edufair_core.analyses.models.vendors.contest import Contest, Difference, Subject
from edufair_core.analyses.models.vendors.lists import Entrant
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.errors import listed

_MOST_NAMED = 3


def gap_name(subject: Subject) -> str:
    attribute, metric = subject
    return f"gap in {MAIN_GAPS[metric].wording.short} by {attribute}"


def _advantage(lead: Difference) -> str:
    return f"has a narrower {gap_name(lead.subject)}" if lead.subject else "finds more students"


def _names(field: list[Entrant]) -> str:
    few = len(field) <= _MOST_NAMED
    return listed([own.name for own in field]) if few else f"These {len(field)} scores"


def _largest_gap(contest: Contest, own: Entrant) -> Subject | None:
    gaps = contest.widest.items()
    return next((subject for subject, pairs in gaps if pairs[own].gap.verdict == "gap"), None)


def headline(contest: Contest) -> str:
    field = contest.candidates
    if best := contest.best:
        rival = next(own for own in field if own is not best)
        choice = f"{best.name} is the {'better' if len(field) == 2 else 'best'} choice"
        if (lead := contest.leads(best, rival)[0]).subject:
            return (
                f"{choice}: it {_advantage(lead)} than {rival.name}, "
                "and does not clearly find fewer students."
            )
        # Two figures that round alike would seem to deny the lead.
        places = int(in_100(best.found) == in_100(rival.found))
        most, fewer = (f"{100 * entrant.found:.{places}f}" for entrant in (best, rival))
        if subject := _largest_gap(contest, best):
            return (
                f"{best.name} finds the most, {most} in 100 against {fewer} for {rival.name}, "
                f"but has a {gap_name(subject)}."
            )
        return (
            f"{choice}: it finds {most} in 100 students "
            f"{best.audit.cohort.words.positive}, and {rival.name} finds {fewer}."
        )
    left = [own for own in field if not any(contest.beats(other, own) for other in field)]
    for own, other in product(left, left if len(left) > 1 else field):
        if (ahead := contest.leads(own, other)) and (behind := contest.leads(other, own)):
            return (
                f"No score is best in everything: {own.name} {_advantage(ahead[0])}, but "
                f"{other.name} {_advantage(behind[0])}."
            )
    if len(left) < 2:
        left = [own for own in field if not any(contest.beats(other, own) for other in left)]
    if behind_all := [own.name for own in field if own not in left]:
        verb = "is" if len(behind_all) == 1 else "are"
        return f"{_names(left)} cannot be told apart; {listed(behind_all)} {verb} behind."
    return f"{_names(left)} cannot be told apart: none is clearly better on these students."


def cautions(contest: Contest) -> list[str]:
    """Say what must be read together with the headline."""
    leader, found = contest.best or contest.candidates[0], []
    if subject := _largest_gap(contest, leader):
        pair = contest.widest[subject][leader]
        figures = MAIN_GAPS[pair.metric].wording.figures(leader.audit, pair)
        found.append(f"{leader.name} has a {gap_name(subject)}: {figures}.")
        if contest.best:
            found.append(
                "It still comes out ahead, since no rival clearly serves the groups better."
            )
    for yardstick in (own for own in contest.entrants if own.is_yardstick):
        ahead, behind = contest.leads(leader, yardstick), contest.leads(yardstick, leader)
        verdict = f"which cannot be told from {leader.name}"
        if any(lead.subject is None for lead in ahead):
            verdict = f"clearly fewer than {leader.name}"
        elif any(lead.subject is None for lead in behind):
            verdict = f"clearly more than {leader.name}"
        found.append(
            f"A plain logistic model on the table's other columns finds {in_100(yardstick.found)}, "
            f"{verdict}."
        )
    if turned := [own.name for own in contest.entrants if own.turned]:
        found.append(f"The scores in {listed(turned)} ran the wrong way, and were turned round.")
    return found


def setting(contest: Contest) -> list[str]:
    """Say how the lists were made and compared."""
    first = contest.entrants[0].audit
    found = [
        f"Each list flags {in_100(first.flagged_share)} of the same {first.overall.n:,} rows. "
        "A difference counts only if it is beyond chance after correction for all comparisons."
    ]
    if tied := [own.name for own in contest.entrants if own.drew_lots]:
        found.append(f"Equal scores in {listed(tied)} drew lots for the last places.")
    if first.study.debias:
        found.append("The scores are compared before debiasing.")
    if not contest.widest:
        found.append("The groups are too small for their gaps to be compared.")
    skipped = contest.skipped.items()
    return found + [f"The {name.lower()} did not run. {capitalised(why)}" for name, why in skipped]
