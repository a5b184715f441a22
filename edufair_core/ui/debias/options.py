"""The tab that the page opens on: the answer, the cards, and then the trade-off and the rule."""

import streamlit as st

from edufair_core.analyses.debiasing import sentences as applied
from edufair_core.analyses.options import sentences
from edufair_core.analyses.options.result import MOST_CARDS, Option, Options
from edufair_core.analyses.options.trying import attributes_with_gaps, options_task
from edufair_core.auditing.charts.overview import overview_chart
from edufair_core.auditing.result import VERDICTS, Audit
from edufair_core.auditing.sentences import change
from edufair_core.auditing.sentences.headline import caveats, headline
from edufair_core.debias.recipe import Recipe
from edufair_core.ui.debias import applying, cards, tabs
from edufair_core.ui.debias.before_after import before_after
from edufair_core.ui.debias.trade_off import trade_off
from edufair_core.ui.state import steps, subgroup_gap
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import view_choice
from edufair_core.ui.widgets.take_home import take_home


def options_tab(work: Workspace) -> None:
    taken = applying.taken(work)
    replaces_model = taken is not None and not taken.remedy.is_recipe
    further = None
    if taken and replaces_model:
        options = taken.options
    else:
        options = work.run(options_task(steps.analysis(work), work.view.get("target")))
        further = subgroup_gap.further_gap(work, work.analysis.audit) if options.why_none else None
        options = sentences.beside_further_gap(options, work.analysis.audit, further)
    offered = [own for own in options.offered(work.study) if own.judgement.sides]
    in_force = next((own for own in offered if applying.is_applied(work, own.remedy)), None)
    answer = st.container()
    if not options.why_none:
        tabs.ask_group_use(work)
    with answer:
        _headline(work, options, in_force)
    if offered:
        _cards(work, options, offered, may_switch=not replaces_model)
    elif further and further.people:
        st.markdown(text.literal(further.headline))
        display.charts("no options", further.people)
    else:
        display.charts("no options", overview_chart(steps.analysis(work).audit))
    _not_run(work, options)
    if replaces_model:
        _new_model(work, steps.analysis(work).audit)
        return
    trade_off(work, options, offered)
    if result := steps.debiased(work):
        before_after(work, result)


def _headline(work: Workspace, options: Options, in_force: Option | None) -> None:
    study = work.study
    if in_force:
        sentence = sentences.effect(in_force.remedy.name, in_force.judgement)
        display.headline(f"Applied: {sentence}")
    elif study.debias and Recipe.of(study).why_not_allowed(study):
        display.headline("The remedy that you applied uses the group further than you allow.")
        steps.debiased(work)
    elif result := steps.debiased(work):
        sentence = sentences.effect(applied.name_of(result), applied.target_of(result).judgement)
        display.headline(f"Applied: {sentence}", detail=" ".join(applied.harms(result)[:1]))
        st.button("Undo", key="undo recipe", on_click=applying.undo, args=[work])
    else:
        display.headline(
            sentences.headline(options, study),
            caveats=caveats(work.analysis.audit),
            detail=sentences.what_would_help(options, study),
        )


def _cards(work: Workspace, options: Options, offered: list[Option], may_switch: bool) -> None:
    first = offered[:MOST_CARDS]
    if later := [own for own in offered[MOST_CARDS:] if applying.is_applied(work, own.remedy)]:
        first = [*first[:-1], *later]
    with st.container(horizontal=True, vertical_alignment="center", key="legend"):
        names = attributes_with_gaps(work.analysis.audit) if may_switch else []
        if len(names) > 1 and options.attribute in names:
            choice = view_choice(work, "target", names, options.attribute)
            st.selectbox(
                "The gap for",
                names,
                format_func="Gap for {}".format,
                label_visibility="collapsed",
                width=260,
                **choice,
            )
        cards.legend(offered[0].judgement)
    cards.cards(work, options, first)
    for note in change.unit_note(offered[0].judgement):
        st.caption(note)
    if rest := [own for own in offered if own not in first]:
        more = st.expander(f"{len(rest)} more that were tried", key="more", on_change="rerun")
        with more:
            if more.open:
                cards.cards(work, options, rest, "more cards")


def _not_run(work: Workspace, options: Options) -> None:
    if not options.why_none and not options.offered(work.study):
        for remedy, reason in options.skipped(work.study).items():
            text.caption(f"{remedy.name}: {reason}")


def _new_model(work: Workspace, audit: Audit) -> None:
    st.subheader("The audit is now of this model")
    verdicts = "; ".join(f"{a.name}: {VERDICTS[a.verdict].lower()}" for a in audit.attributes)
    further = subgroup_gap.further_gap(work, audit)
    st.text(f"{further.headline if further else headline(audit)} Verdicts: {verdicts}.")
    st.button("Keep it, and look for further options", on_click=applying.keep, args=[work])
    take_home(work, audit)
