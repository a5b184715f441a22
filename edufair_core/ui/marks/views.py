"""The Explain and Debias pages for predicted marks."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edufair_core.analyses.marks import explanation, sentences
from edufair_core.analyses.marks.charts import error_charts
from edufair_core.analyses.marks.remedies import MarkOptions, options_task
from edufair_core.analyses.marks.section import MarkAudit
from edufair_core.analyses.marks.steps import mark_audit
from edufair_core.auditing.result import VERDICTS
from edufair_core.auditing.sentences.findings import findings
from edufair_core.errors import InputError
from edufair_core.ui.debias.tabs import ask_group_use
from edufair_core.ui.explain.subject import choose_attribute
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import binding, display, text
from edufair_core.ui.widgets.take_home import take_marks_home


def explain_page(work: Workspace, top: DeltaGenerator) -> None:
    """`top` is the row of the page's title."""
    audit = mark_audit(work.analysis)
    with top:
        attribute = audit.attribute(choose_attribute(work, audit))
    found = work.run(explanation.explanation_task(work.analysis))
    if split := explanation.split_gap(found, audit, attribute):
        verdict, caveats = split.pair.gap.verdict, ["Before debiasing"] if work.study.debias else []
        if attribute.verdict == "gap" != verdict:
            caveats.append("The gap in accuracy is not split")
        label = f"Mean error: {VERDICTS[verdict].lower()}"
        display.headline(split.headline, verdict, caveats, explanation.NO_CAUSE, label)
        display.charts("split", split.chart, split.words_chart)
        for sentence in sentences.pull_sentences(audit, attribute):
            text.info(sentence)
    else:
        display.headline(f"The groups of {attribute.name} have too few students to compare.")
    st.subheader("What the model relies on")
    st.text(found.sentence)
    display.charts("importance", explanation.importance_chart(found))
    if found.words:
        st.text(found.words.sentence(work.study.min_group_size))


def debias_page(work: Workspace) -> None:
    options = work.run(options_task(work.analysis))
    try:
        main = MarkAudit.of(work.analysis)
    except InputError as error:
        text.error(str(error))
        st.button("Continue without debiasing", on_click=lambda: work.change(debias=()))
        st.stop()
    detail = "Each remedy is judged on students whom it was not fitted to."
    if applied := main.remedied:
        verdict = applied.after.attribute(applied.attribute).verdict
        display.headline(applied.sentence, verdict, ["Applied"], detail)
    else:
        display.headline(options.headline, detail=detail)
    ask_group_use(work)
    display.charts("remedies", options.chart, options.price_chart)
    _choices(work, options)
    if applied:
        st.subheader("After the remedy")
        display.charts("after", *error_charts(main.final, main.final.attribute(applied.attribute)))
        for finding in findings(main.final):
            display.finding(finding)
    take_marks_home(work, main)


def _choices(work: Workspace, options: MarkOptions) -> None:
    with st.container(horizontal=True):
        for own in options.tried:
            st.button(
                f"Apply: {own.name}",
                type="primary" if own is options.recommended else "secondary",
                disabled=own.remedy in work.study.debias,
                on_click=work.change,
                kwargs={"debias": [own.remedy], "debias_for": options.attribute},
            )
        if work.study.debias:
            st.button("Remove the remedy", on_click=work.change, kwargs={"debias": ()})
    if options.tried:
        display.table(options.table)
    text.caption(" ".join([*options.obstacles, "EduFair's other debiasers need two classes."]))
    st.selectbox(
        "Narrow the gap for",
        [attribute.name for attribute in options.audit.attributes],
        **binding.bound("mark target", options.attribute, lambda new: work.change(debias_for=new)),
    )
