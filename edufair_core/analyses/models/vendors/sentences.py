"""The recommendation, or why there is none, and what it rests on."""

from itertools import product

from edufair_core.analyses.models.vendors.contest import Contest, Difference, Subject
from edufair_core.analyses.models.vendors.entrants import Entrant
from edufair_core.analyses.models.vendors.merits import Merit
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.errors import listed

_MOST_NAMED = 3
_MOST_ADVANTAGES = 2


def gap_name(subject: Subject) -> str:
    attribute, metric = subject
    return f"gap in {MAIN_GAPS[metric].wording.short} by {attribute}"


def _advantage(contest: Contest, lead: Difference) -> str:
    return f"has a narrower {gap_name(lead.subject)}" if lead.subject else contest.merit.ahead


def _names(field: list[Entrant]) -> str:
    few = len(field) <= _MOST_NAMED
    return listed([own.name for own in field]) if few else f"these {len(field)} scores"


def _largest_gap(contest: Contest, own: Entrant) -> Subject | None:
    gaps = contest.widest.items()
    return next(
        (at for at, pairs in gaps if own in pairs and pairs[own].gap.verdict == "gap"), None
    )


def _doubts(contest: Contest) -> list[str]:
    return [f"{own.name} {own.doubt.reason}" for own in contest.entrants if own.doubt]


def headline(contest: Contest) -> str:
    if len(contest.candidates) < 2:
        return f"Nothing can be recommended, because {_doubts(contest)[0]}."
    answer = _recommendation(contest, contest.best) if contest.best else _no_winner(contest)
    if contest.doubted:
        return f"With {_names(contest.doubted)} set aside, {answer}"
    # A column's name keeps its own spelling.
    is_name = answer.startswith(tuple(own.name for own in contest.entrants))
    return answer if is_name else capitalised(answer)


def _recommendation(contest: Contest, best: Entrant) -> str:
    """Say what the best candidate is better in than each of its rivals."""
    merit, rivals = contest.merit, [own for own in contest.candidates if own is not best]
    choice = f"{best.name} is the {'better' if len(rivals) == 1 else 'best'} choice"
    beaten: dict[str, list[Entrant]] = {}
    for rival in rivals:
        beaten.setdefault(_advantage(contest, contest.leads(best, rival)[0]), []).append(rival)
    if list(beaten) == [merit.ahead]:
        lead = _lead_in_merit(merit, best, rivals)
        if subject := _largest_gap(contest, best):
            return f"{best.name} {lead}, but has a {gap_name(subject)}."
        return f"{choice}: it {lead}."
    if len(beaten) > _MOST_ADVANTAGES:
        each = f"each of {_rival_names(rivals)}"
        return f"{choice}: it is better than {each} in something, and clearly worse in nothing."
    clauses = [f"{advantage} than {_rival_names(own)}" for advantage, own in beaten.items()]
    if len(clauses) == 1:
        clauses.append(merit.not_behind)
    return f"{choice}: it {', and '.join(clauses)}."


def _rival_names(rivals: list[Entrant]) -> str:
    return _names(rivals) if len(rivals) <= _MOST_NAMED else f"{len(rivals)} rivals"


def _lead_in_merit(merit: Merit, best: Entrant, rivals: list[Entrant]) -> str:
    """Set the best one's figure against those of its `rivals`, of which the closest is first."""
    # Two figures that round alike would seem to deny the lead.
    precise = merit.number(best, False) == merit.number(rivals[0], False)
    own, *others = (merit.number(entrant, precise) for entrant in (best, *rivals))
    against = listed([f"{n} for {rival.name}" for n, rival in zip(others, rivals, strict=True)])
    if len(rivals) > _MOST_NAMED:
        against = f"{others[0]} for {rivals[0].name}, the best of {len(rivals)} rivals"
    return f"{merit.in_full(own, best.audit)}, against {against}"


def _no_winner(contest: Contest) -> str:
    field = contest.candidates
    left = [own for own in field if not any(contest.beats(other, own) for other in field)]
    for own, other in product(left, left if len(left) > 1 else field):
        if (ahead := contest.leads(own, other)) and (behind := contest.leads(other, own)):
            return (
                f"no score is best in everything: {own.name} {_advantage(contest, ahead[0])}, but "
                f"{other.name} {_advantage(contest, behind[0])}."
            )
    if len(left) < 2:
        left = [own for own in field if not any(contest.beats(other, own) for other in left)]
    if behind_all := [own.name for own in field if own not in left]:
        verb = "is" if len(behind_all) == 1 else "are"
        return f"{_names(left)} cannot be told apart; {listed(behind_all)} {verb} behind."
    return f"{_names(left)} cannot be told apart: none is clearly better on these students."


def cautions(contest: Contest) -> list[str]:
    """Say what must be read together with the headline."""
    found = [f"{doubt}." for doubt in _doubts(contest)[len(contest.candidates) < 2 :]]
    if any(own.doubt and own.doubt.may_be_trusted for own in contest.entrants):
        found.append(
            "Such a score was probably made or updated after the outcome was known. If you are "
            "sure that it was not, say so on the Models page or with --trust-score."
        )
    if not contest.candidates:
        return found
    leader, (worse, better) = contest.best or contest.candidates[0], contest.merit.against_yardstick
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
            verdict = f"{worse} {leader.name}"
        elif any(lead.subject is None for lead in behind):
            verdict = f"{better} {leader.name}"
        found.append(
            f"A {yardstick.name.lower()} on the table's other columns "
            f"{contest.merit.told(yardstick)}, {verdict}."
        )
    if turned := [own.name for own in contest.entrants if own.turned]:
        found.append(f"The scores in {listed(turned)} ran the wrong way, and were turned round.")
    if unknown := [own for own in contest.candidates if _may_have_seen_them(own)]:
        found.append(
            f"It is not known whether {_names(unknown)} saw these students in training, which "
            "would flatter a model."
        )
    return found


def _may_have_seen_them(own: Entrant) -> bool:
    return own.audit.study.fitted is not None and own.audit.study.trained_on_these is None


def setting(contest: Contest) -> list[str]:
    """Say how the models were compared."""
    first = contest.entrants[0].audit
    found = [
        f"{contest.merit.terms(first)} "
        "A difference counts only if it is beyond chance after correction for all comparisons."
    ]
    if tied := [own.name for own in contest.entrants if own.drew_lots]:
        found.append(f"Equal scores in {listed(tied)} drew lots for the last places.")
    if first.study.debias:
        found.append("The scores are compared before debiasing.")
    if contest.candidates and not contest.widest:
        found.append("The groups are too small for their gaps to be compared.")
    skipped = contest.skipped.items()
    return found + [f"The {name.lower()} did not run. {capitalised(why)}" for name, why in skipped]
