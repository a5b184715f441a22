"""The charts and tables of one attribute, and of one of its groups against the reference."""

from dataclasses import replace

import streamlit as st

from edufair_core.auditing.charts import exact as charts
from edufair_core.auditing.charts.overview import overview_chart
from edufair_core.auditing.exports import tables
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS, MAIN_GAPS, RATE_GAPS
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.sentences.findings import by_concern
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound, view_choice


def choose_attribute(work: Workspace, audit: Audit) -> AttributeAudit:
    names = [attribute.name for attribute in audit.attributes]
    choice = view_choice(work, "attribute", names, leading_attribute(audit).name)
    return audit.attribute(st.selectbox("Attribute", names, **choice))


def choose_group(work: Workspace, attribute: AttributeAudit) -> GroupAudit:
    groups = {group.key: group for group in by_concern(attribute)}
    keys = list(groups)
    choice = view_choice(work, f"group of {attribute.name}", keys, keys[0])
    return groups[st.selectbox("Group", keys, format_func=lambda key: groups[key].label, **choice)]


def choose_pair(work: Workspace, audit: Audit) -> tuple[AttributeAudit, GroupAudit]:
    """Ask for an attribute, one of its groups, and the reference to set it against."""
    left, middle, right = st.columns(3)
    with left:
        attribute = choose_attribute(work, audit)
    with middle:
        group = choose_group(work, attribute)
    labels = {g.key: g.label for g in sorted(attribute.groups, key=lambda g: g.position)}
    right.selectbox(
        "Reference group",
        list(labels),
        format_func=labels.__getitem__,
        help="Charts and tables set every other group against this one. No verdict depends on it.",
        **bound(
            f"reference of {attribute.name}",
            attribute.reference.key,
            lambda key: work.change(references={**work.study.references, attribute.name: key}),
        ),
    )
    return attribute, group


def curves_and_ratios(audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    """Show the ROC curves with ABROCA, and the disparity ratios."""
    reference = attribute.reference
    left, right = st.columns(2, gap="medium")
    with left:
        display.charts("roc", charts.abroca_chart(group, reference))
        _explain("abroca", group)
    with right:
        display.charts("ratios", charts.ratio_chart(audit, group, reference))
        st.caption(
            "Where outcomes differ, even a perfect model flags groups unequally: compare the "
            "selection ratio with the hollow outcome ratio. The usual band of 0.8 to 1.25 comes "
            "from US employment practice, and is a screen, not a legal test."
        )
    if len(attribute.others) > 1:
        every = charts.roc_chart(audit, attribute), charts.gap_chart(audit, attribute, "abroca")
        display.charts("abroca", *every)


def tabs(work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    has_cutoff = audit.classes == 1
    views = {n: show for n, show in _TABS.items() if has_cutoff or show not in (_scores, _cutoffs)}
    opened = st.tabs(list(views), key="audit tab", on_change="rerun")
    for tab, show in zip(opened, views.values(), strict=True):
        if tab.open:
            with tab:
                show(work, audit, attribute, group)


def _explain(metric: str, group: GroupAudit) -> None:
    estimate = group.gaps[metric].estimate
    if estimate.defined:
        text.caption(f"{GAPS[metric].name}: {GAPS[metric].text(estimate)}. {GAPS[metric].help}")
    else:
        text.info(f"{GAPS[metric].name} is not available: {estimate.reason}.")


def _every_group(
    work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit
) -> None:
    metrics = [key for key, gap in MAIN_GAPS.items() if audit.overall.figures[gap.figure].defined]
    metric = st.selectbox(
        "Measure",
        metrics,
        format_func=lambda key: capitalised(MAIN_GAPS[key].wording.question),
        **view_choice(work, "overview measure", metrics, attribute.worst.metric),
    )
    rates = overview_chart(replace(audit, attributes=(attribute,)), metric, most=None)
    display.charts("every group", rates, charts.gap_chart(audit, attribute, metric))


def _scores(work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    display.charts("density", charts.density_chart(audit, group, attribute.reference))
    _explain("madd", group)


def _calibration(
    work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit
) -> None:
    display.charts("calibration", charts.calibration_chart(audit, [attribute.reference, group]))
    _explain("calibration_difference", group)
    text.caption(f"{FIGURES['calibration'].name}: {FIGURES['calibration'].help}")


def _cutoffs(work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    if audit.cohort.scale.kind == "decision":
        st.info("A yes/no decision has no cut-off to move.")
        return
    known = audit.cohort.outcome.known
    metrics = [
        key for key, gap in RATE_GAPS.items() if gap.judged and (known or not gap.of.needs_outcome)
    ]
    default = attribute.lead if attribute.lead in metrics else "fnr_difference"
    metric = st.selectbox(
        "Gap to draw",
        metrics,
        format_func=lambda name: GAPS[name].name,
        **view_choice(work, "swept gap", metrics, default),
    )
    sweep = charts.gap_sweep_chart(audit, attribute, metric)
    display.charts("sweep", charts.tradeoff_chart(audit), sweep)
    st.caption(
        "These lines have no intervals. Set a cut-off to see whether its gap is more than chance."
    )


def _tables(work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    st.markdown("**Each group**, with 95% intervals")
    display.table(tables.figures_table([*attribute.groups, audit.overall]))
    st.markdown(f"**Gaps against {text.literal(attribute.reference.label)}**")
    display.table(tables.gaps_table(attribute))
    with st.expander("What the terms mean"):
        for term, meaning in tables.glossary_table().itertuples(index=False):
            st.markdown(f"**{term}.** {meaning}")


_TABS = {
    "Score distributions": _scores,
    "Calibration": _calibration,
    "All cut-offs": _cutoffs,
    "Every group": _every_group,
    "Full table": _tables,
}
