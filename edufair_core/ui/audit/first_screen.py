"""What the Audit page shows without scrolling: the answer, and the pictures of it."""

from collections.abc import Callable, Sequence

import streamlit as st

from edufair_core.analyses.catalogue import offer_for
from edufair_core.analyses.section import FurtherGap
from edufair_core.auditing.charts.overview import overview_chart, people_chart, verdict_label
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import headline as words
from edufair_core.ui.audit.naming import offer_names
from edufair_core.ui.audit.questions import questions
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display


def further_gap(work: Workspace, audit: Audit) -> tuple[FurtherGap | None, list[str]]:
    """Return any analysis's gap that should lead the page, and the caveats of unfinished ones."""
    unfinished: list[str] = []
    for search, task in offer_for(work.analysis).gap_searches(audit):
        if (result := work.if_soon(task)) is None:
            unfinished.append(search.caveat)
        elif gap := search.gap(result):
            return gap, []
    return None, unfinished


def answer(
    work: Workspace,
    audits: Sequence[Audit],
    sentence: str,
    further: FurtherGap | None = None,
    unfinished: Sequence[str] = (),
) -> None:
    """Show the headline and what it waits on. `audits` has one for each class, or just one."""
    audit = words.leading_audit(audits)
    attribute, caveats = words.leading_attribute(audit), [*words.caveats(audit), *unfinished]
    if work.study.debias:
        caveats.append("Before debiasing")
    if further:
        display.headline(further.headline, "gap", caveats, further.detail, further.label)
    else:
        detail, label = (
            f"{words.certainty(audit)} {words.next_step(audit)}",
            verdict_label(audit, attribute),
        )
        display.headline(sentence, attribute.verdict, caveats, detail, label)
    # One container whatever it holds, so that what follows keeps its place.
    with st.container():
        questions(work, audits)
        display.giveaways(work, audit.cohort.giveaways)


def pictures(control: Callable[[], Audit], further: FurtherGap | None = None) -> Audit:
    """Draw the overview, and beside it the people under the `control` that moves them.

    The control returns the audit to draw, and so does this.
    """
    left, right = st.columns([3, 2], gap="medium")
    with right, st.container(gap="xsmall"):
        audit = control()
        people = further.people if further else people_chart(audit, words.leading_attribute(audit))
        if people:
            display.chart("people", people)
    with left:
        display.charts("overview", overview_chart(audit))
    return audit


def names_on_offer(work: Workspace, audits: Sequence[Audit]) -> None:
    audit = words.leading_audit(audits)
    offer_names(work, audit, words.leading_attribute(audit))
