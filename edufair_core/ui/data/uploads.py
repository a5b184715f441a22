"""Where files come from: an upload or an example."""

from collections.abc import Callable, Sequence
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edufair_core.data.readers.reading import FILE_TYPES
from edufair_core.data.table import Table
from edufair_core.study.reading import Reading
from edufair_core.ui.data import reading_attempts
from edufair_core.ui.data.reading_attempts import Attempt
from edufair_core.ui.shell import arrival, internals, navigation
from edufair_core.ui.state import replacing
from edufair_core.ui.state.session import Upload, Workspace
from edufair_core.ui.state.shared import SHARED
from edufair_core.ui.widgets import binding, text


def uploader(
    label: str,
    types: Sequence[str],
    receive: Callable[[bytes, str], object],
    most_megabytes: int | None = None,
) -> None:
    # A fresh widget never shows a file that was refused, or one that has been forgotten.
    key = st.session_state.setdefault(f"key of {label}", uuid4().hex)

    def load() -> None:
        if (file := st.session_state.pop(key, None)) is not None:
            st.session_state.pop(f"key of {label}", None)
            internals.drop_upload(file.file_id)
            receive(file.getvalue(), file.name)

    st.file_uploader(
        label,
        type=list(types),
        key=key,
        max_upload_size=most_megabytes,
        on_change=binding.guarded(load),
        help="The file is kept in memory for this browser tab only. It is never saved or sent on.",
    )


def table_upload(label: str) -> None:
    def receive(content: bytes, name: str) -> None:
        arrival.scroll_to_top()
        reading_attempts.receive(Upload(name, content))

    uploader(label, FILE_TYPES, receive)


def read_again(work: Workspace, reading: Reading) -> Table:
    """Return the workspace's table as these choices read its files. It changes nothing."""
    if "table" not in work.files:
        return work.table
    return Attempt(work.files, reading).read(work.table)


def example_card(title: str, description: str) -> bool:
    """Return whether it was clicked. frame.css spreads the button over the whole card."""
    with st.container(border=True, height="stretch", gap=None, key=f"example {title}"):
        clicked = st.button(title, type="tertiary")
        text.caption(description)
    return clicked


def examples() -> DeltaGenerator:
    """Draw a card for each example, and return a free cell for one more."""
    cells = st.container(key="examples").columns(len(SHARED) + 1, gap="xsmall")
    for column, shared in zip(cells, SHARED, strict=False):
        with column:
            if example_card(shared.example.title, shared.example.description):
                reading_attempts.discard()
                replacing.open_instead(Workspace.of_example(shared))
                navigation.go_to("audit")
    return cells[-1]
