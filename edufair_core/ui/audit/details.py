"""The charts and tables of one attribute, a tab at a time."""

import streamlit as st

from edufair_core.auditing.charts import exact as charts
from edufair_core.auditing.exports import tables
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS, RATE_GAPS
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.sentences.findings import by_concern
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound, view_choice


def choose_attribute(work: Workspace, audit: Audit) -> AttributeAudit:
    names = [attribute.name for attribute in audit.attributes]
    return audit.attribute(
        st.selectbox("Attribute", names, **view_choice(work, "attribute", names, names[0]))
    )


def choose_group(work: Workspace, attribute: AttributeAudit) -> GroupAudit:
    groups = {group.key: group for group in by_concern(attribute)}
    keys = list(groups)
    choice = view_choice(work, f"group of {attribute.name}", keys, keys[0])
    return groups[st.selectbox("Group", keys, format_func=lambda key: groups[key].label, **choice)]


def details(work: Workspace, audit: Audit, has_cutoff: bool = True) -> None:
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
    views = {n: show for n, show in _TABS.items() if has_cutoff or show not in (_scores, _cutoffs)}
    tabs = st.tabs(list(views), key="audit tab", on_change="rerun")
    for tab, show in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                show(work, audit, attribute, group)


def _explain(metric: str, group: GroupAudit) -> None:
    estimate = group.gaps[metric].estimate
    if estimate.defined:
        text.caption(f"{GAPS[metric].name}: {GAPS[metric].text(estimate)}. {GAPS[metric].help}")
    else:
        text.info(f"{GAPS[metric].name} is not available: {estimate.reason}.")


def _roc(work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    many = len(attribute.others) > 1
    pair = charts.abroca_chart(group, attribute.reference)
    second = (
        charts.roc_chart(audit, attribute) if many else charts.gap_chart(audit, attribute, "abroca")
    )
    display.charts("roc", pair, second)
    _explain("abroca", group)
    if many:
        display.charts("abroca", charts.gap_chart(audit, attribute, "abroca"))


def _ratios(work: Workspace, audit: Audit, attribute: AttributeAudit, group: GroupAudit) -> None:
    display.charts("ratios", charts.ratio_chart(audit, group, attribute.reference))
    _explain("selection_ratio", group)
    st.caption(
        "Where outcomes differ, even a perfect model flags groups unequally: compare the "
        "selection ratio with the hollow outcome ratio. The usual band of 0.8 to 1.25 comes from "
        "US employment practice, and is a screen, not a legal test."
    )
    if len(attribute.others) > 1:
        metric = attribute.lead if attribute.lead != "abroca" else "selection_ratio"
        display.charts("all groups", charts.gap_chart(audit, attribute, metric))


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
    "ROC curves": _roc,
    "Disparity ratios": _ratios,
    "Score distributions": _scores,
    "Calibration": _calibration,
    "All cut-offs": _cutoffs,
    "Full table": _tables,
}
