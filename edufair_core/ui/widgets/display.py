"""How verdicts, charts and tables look on every page."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from mimetypes import guess_type
from pathlib import Path

import pandas as pd
import streamlit as st

from edufair_core.auditing.result import VERDICTS, Verdict
from edufair_core.auditing.sentences.findings import Finding
from edufair_core.auditing.sentences.notices import giveaway_sentence
from edufair_core.document.as_table import as_table
from edufair_core.document.charts import Beeswarm, Chart
from edufair_core.document.renderers.light.drawing import to_markup
from edufair_core.document.renderers.plotly import to_plotly
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text

_BADGES: dict[Verdict, str] = {"gap": "red", "within_tolerance": "blue", "inconclusive": "gray"}
_ROWS_WITHOUT_SCROLLING = 18
STYLE = Path(__file__).with_name("display.css")


def headline(
    sentence: str,
    verdict: Verdict | None = None,
    caveats: Sequence[str] = (),
    detail: str = "",
    label: str = "",
    key: str = "headline",
) -> None:
    """Show a page's answer in large type, under its verdict and its few words of caution.

    `detail` is a line or two under it, and `label` replaces the verdict's usual name. A second
    headline on a page needs a `key` of its own that starts with "headline".
    """
    badges = [f":orange-badge[{text.literal(caveat)}]" for caveat in caveats]
    if verdict:
        badges.insert(
            0, f":{_BADGES[verdict]}-badge[**{text.literal(label or VERDICTS[verdict])}**]"
        )
    with st.container(key=key, gap=None):
        if badges:
            st.markdown(" ".join(badges))
        st.subheader(text.literal(sentence), anchor=False)
        if detail:
            st.markdown(text.literal(detail))


def big_figures(*figures: tuple[str, str]) -> None:
    """Show a row of large figures. Each is a value, and a few words that say what it is."""
    cells = (
        f"<div><b>{escape(value)}</b><span>{escape(what)}</span></div>" for value, what in figures
    )
    st.html(f'<div class="big-figures">{"".join(cells)}</div>')


def finding(found: Finding, rest: str = "The other groups") -> None:
    with st.container(border=True, gap="xsmall"):
        badge = f":{_BADGES[found.verdict]}-badge[{VERDICTS[found.verdict]}]"
        st.markdown(f"{badge} **{text.literal(found.headline)}**")
        st.text(found.sentences[0])
        for aside in found.asides:
            text.caption(aside)
        if others := found.sentences[1:]:
            with st.expander(rest):
                for sentence in others:
                    st.text(sentence)


def chart(key: str, drawn: Chart | Beeswarm) -> None:
    """Show one chart under its title, without the table of its figures."""
    title = f"<b>{escape(drawn.title)}</b><small>{escape(drawn.subtitle)}</small>"
    markup = to_markup(drawn)
    st.html(f'<div class="chart-title">{title}</div>{markup or ""}')
    if markup is None:
        st.plotly_chart(to_plotly(drawn), key=key, config={"displayModeBar": False})


def charts(key: str, *drawn: Chart | Beeswarm | None) -> bool:
    """Show the charts side by side, and say whether any of them could be drawn."""
    present = [own for own in drawn if own is not None]
    columns = st.columns(len(present)) if present else []
    for index, (column, own) in enumerate(zip(columns, present, strict=True)):
        with column, st.container(gap="xsmall"):
            chart(f"{key} {index}", own)
    if present:
        label = "As a table" if len(present) == 1 else "As tables"
        figures = st.expander(label, type="compact", key=f"table of {key}", on_change="rerun")
        with figures:
            for own in present if figures.open else ():
                text.caption(own.title)
                table(as_table(own))
    return bool(present)


def table(frame: pd.DataFrame) -> None:
    if len(frame) <= _ROWS_WITHOUT_SCROLLING:
        st.dataframe(frame, hide_index=True, height="content")
    else:
        st.dataframe(frame, hide_index=True, height=600)


def download(
    label: str, data: bytes | str | Callable[[], bytes], name: str, primary: bool = False
) -> None:
    kind = guess_type(name)[0] or "application/octet-stream"
    st.download_button(
        label, data, name, kind, on_click="ignore", type="primary" if primary else "secondary"
    )


def giveaways(work: Workspace, found: Mapping[str, float]) -> None:
    for name, auc in found.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            text.warning(giveaway_sentence(name, auc))
            st.button(
                text.literal(f'Leave out "{name}"'),
                key=f"leave out {name}",
                on_click=work.change,
                kwargs={"exclude": [*work.study.exclude, name]},
            )
