"""The options as cards: a picture, a price and one button each."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from edufair_core.analyses.options import charts, sentences
from edufair_core.analyses.options.result import Option, Options
from edufair_core.auditing.judging.judgement import Judgement
from edufair_core.auditing.sentences import change
from edufair_core.document.charts import LineChart, colour
from edufair_core.document.renderers.plotly import to_plotly
from edufair_core.ui.debias import applying
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import guarded

STYLE = Path(__file__).with_name("cards.css")
_COUNT = re.compile(r"\d[\d\\,]* (more|fewer)\b")
_PICTURE_HEIGHT = 128
# Two figures need this share of the picture's height between them to be read.
_LEAST_APART = 0.17


def cards(work: Workspace, options: Options, shown: Sequence[Option], key: str = "cards") -> None:
    pictures = charts.before_after_charts([option.judgement for option in shown])
    with st.container(key=key):
        for option, picture in zip(shown, pictures, strict=True):
            _card(work, options, option, picture)


def picture_with_legend(judgement: Judgement) -> None:
    legend(judgement, apart="  \n")
    _picture("applied", *charts.before_after_charts([judgement]))


def legend(judgement: Judgement, apart: str = " &ensp; ") -> None:
    """Say what the pictures of this gap show."""
    groups = (
        f':color[**●**]{{foreground="{colour(side.position)}"}} {text.literal(side.people)}'
        for side in judgement.sides
    )
    st.markdown(apart.join([f"{charts.figure_title(judgement.measure)}, in 100:", *groups]))


def _card(work: Workspace, options: Options, option: Option, picture: LineChart) -> None:
    remedy, judgement = option.remedy, option.judgement
    is_applied = applying.is_applied(work, remedy)
    stands_out = is_applied or (option.is_recommended and not _any_applied(work))
    with st.container(border=True, key=f"card {remedy.id} {'best' if stands_out else 'other'}"):
        hue = "blue" if option.is_recommended else "gray"
        badge = f":{hue}-badge[{sentences.status(option)}]"
        st.markdown(f":green-badge[✓ Applied] {badge}" if is_applied else badge)
        st.markdown(f"##### {text.literal(remedy.name)}", anchors=False)
        _picture(remedy.id, picture)
        st.markdown(f"**Gap {text.literal(change.gap_from_to(judgement))}**")
        st.markdown(_COUNT.sub(r"**\g<0>**", text.literal(change.price(judgement))))
        notes = remedy.about, sentences.group_note(remedy), change.also_widens(judgement)
        st.markdown(f":gray[{text.literal(' '.join(notes))}]")
        with st.container(horizontal=True, vertical_alignment="center"):
            if is_applied:
                st.button("Undo", key=f"undo {remedy.id}", on_click=applying.undo, args=[work])
            else:
                st.button(
                    "Apply",
                    key=f"apply {remedy.id}",
                    type="primary" if stands_out else "secondary",
                    on_click=guarded(lambda: applying.take(work, options, remedy)),
                )
            with st.popover("Details", type="tertiary", key=f"details {remedy.id}"):
                for sentence in sentences.in_full(option, work.study):
                    st.text(sentence)


def _any_applied(work: Workspace) -> bool:
    return bool(work.study.debias or applying.taken(work))


def _picture(name: str, chart: LineChart) -> None:
    st.plotly_chart(_small(chart), key=f"picture {name}", config={"staticPlot": True})


def _small(chart: LineChart) -> Any:
    """Strip the chart to its lines, with each end's figure beside it in place of an axis."""
    assert chart.y.range is not None
    low, high = chart.y.range
    figure, labels = to_plotly(chart), []
    for at, side in ((0, "right"), (1, "left")):
        lower, upper = sorted(chart.lines, key=lambda line: line.y[at])
        push = max(0.0, _LEAST_APART * (high - low) - (upper.y[at] - lower.y[at])) / 2
        labels += [
            {
                "x": at,
                "y": line.y[at] + shift,
                "text": f"<b>{100 * line.y[at]:.0f}</b>",
                "xanchor": side,
                "xshift": 7 if at else -7,
                "showarrow": False,
                "font": {"color": colour(line.style), "size": 14},
            }
            for line, shift in ((lower, -push), (upper, push))
        ]
    figure.update_traces(mode="lines+markers", marker_size=9, line_width=3, cliponaxis=False)
    figure.update_xaxes(range=[-0.25, 1.25], showgrid=False, zeroline=False, title=None)
    figure.update_yaxes(visible=False)
    margin = {"l": 0, "r": 0, "t": 6, "b": 0}
    return figure.update_layout(
        height=_PICTURE_HEIGHT, showlegend=False, margin=margin, annotations=labels
    )
